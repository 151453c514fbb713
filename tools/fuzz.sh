#!/usr/bin/env bash
# Installs what is missing, builds the fuzzers with ASan and UBSan, and runs them one by one.
#
#   tools/fuzz.sh SECONDS [TARGET]...    each target for so long; by default all in tests/fuzz/corpus/
#
# build-fuzz/runs/TARGET/ keeps the log, the inputs that a run learned from, and any that failed.
# Give one of those to build-fuzz/tests/fuzz/fuzz_TARGET to see it fail again.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup.sh
source tools/setup.sh

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: tools/fuzz.sh SECONDS [TARGET]..." >&2
    exit 2
fi
seconds=$1
shift
[ $# -gt 0 ] || set -- tests/fuzz/corpus/*
targets=("${@##*/}")
folder=build-fuzz

build() {
    local checks="-gline-tables-only -fsanitize=fuzzer-no-link"
    checks+=" -fsanitize-coverage-allowlist=$PWD/tests/fuzz/guided.txt -fno-sanitize-recover=all"
    install_packages "${build_packages[@]}" check clang libclang-rt-dev 'llvm?'
    CC=${CC:-clang} configure "$folder" "${no_packs[@]}" -D{cuda,hip,levelzero,opencl}=disabled \
        -Dtests=enabled -Doptimization=1 -Db_sanitize=address,undefined -Db_lundef=false \
        -Dc_args="$checks"
    ninja --quiet -C "$folder" plugins/{cpu,portable}.so "${targets[@]/#/tests/fuzz/fuzz_}"
}

# The words that a target's inputs are made of. An expression's include those in the functions'
# tables, which are their names and parameters.
dictionary() {
    cat "tests/fuzz/words/$1"
    [ "$1" != expression ] || grep -rohE '[{(]"[a-zA-Z0-9_|?* (]+' core/ops |
        grep -oE '\w{2,}' | sort -u | sed 's/.*/"&"/'
    [ "$1" != expression ] || sed -nE 's/^ *X\([A-Z0-9_]+, (\w+),.*/"\1("/p' include/anygpu/operations.h
}

fuzz() {
    local run=$folder/runs/$1 status=0 TIMEFORMAT="$1: %0R s, of which %0U + %0S s on the CPU"
    mkdir -p "$run/learned"
    dictionary "$1" >"$run/dictionary"
    time "$folder/tests/fuzz/fuzz_$1" -max_total_time="$seconds" -max_len=1024 -timeout=60 \
        -dict="$run/dictionary" -artifact_prefix="$run/" "$run/learned" "tests/fuzz/corpus/$1" \
        2>"$run/log" || status=$?
    grep -E 'DONE|SUMMARY|: expected |Test unit written' "$run/log" || tail "$run/log"
    return "$status"
}

build
# A request for much memory fails, as it would on a small machine. Files stay in memory.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=64:quarantine_size_mb=32
export UBSAN_OPTIONS=print_stacktrace=1 TMPDIR=/dev/shm DEVICE_SELECTOR=cpu
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
failures=0
for target in "${targets[@]}"; do
    fuzz "$target" || failures=$((failures + 1))
done
[ "$failures" = 0 ]
