#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Needs no GPU and no vendor's SDK.
#
#   tools/test.sh              the quick tests
#   tools/test.sh --full       also the matrix of back ends, stand-ins and compilers
#   tools/test.sh --release    the slow rehearsals, which --full leaves out
#   tools/test.sh --sanitize   the quick tests under ASan and UBSan
#   tools/test.sh --threads    the races under ThreadSanitizer
#   tools/test.sh --coverage   the quick tests, and the share of the lines that they run
#
# Tests that lack an optional tool, or the data that ANYGPU_TEST_DATA names, count as skipped.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup.sh
source tools/setup.sh

folder=build
options=(-Dtests=enabled "-Dwerror=${ANYGPU_WERROR:-false}" "${no_packs[@]}")
suites=(--no-suite full --no-suite release)
targets=()
packages=(g++ check python3-numpy python3-scipy locales libfftw3-dev strace
    'pocl-opencl-icd?' 'ocl-icd-opencl-dev?')

# conda_prefix VARIABLE PACKAGE: a newer release than Debian's, where micromamba can fetch it.
conda_prefix() {
    local prefix=$PWD/build-tools/${2%%=*}
    if [ -z "${!1:-}" ] && command -v micromamba >/dev/null &&
        { [ -d "$prefix/lib" ] || micromamba create -q -y -p "$prefix" -c conda-forge "$2"; }; then
        export "$1=$prefix"
    fi
}

case "$*" in
'') ;;
--full | --release)
    suites=(--no-suite release)
    [ "$*" = --full ] || suites=(--suite release)
    packages+=('libamdhip64-dev?' 'libamd-comgr-dev?' 'intel-opencl-icd?' 'llvm-spirv-15?' 'oclgrind?'
        'openmpi-bin?' 'libopenmpi-dev?' cmake git python3-venv)
    conda_prefix ANYGPU_TEST_ROCM hip-runtime-amd=6.3.3
    conda_prefix ANYGPU_TEST_LEVELZERO_PREFIX level-zero
    ;;
--sanitize)
    folder=build-sanitize
    options+=("-Db_sanitize=address,undefined" -Db_lundef=false -Doptimization=1 -Dc_args=-g1)
    export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
    ;;
--threads)
    folder=build-threads
    options+=(-Db_sanitize=thread -Db_lundef=false -Doptimization=0 -Dc_args=-g1)
    targets=(races)
    suites=(--suite threads)
    ;;
--coverage)
    folder=build-coverage
    # Atomic counters would make threads crawl. A count that is lost still leaves its line run.
    options+=(-Db_coverage=true -Doptimization=g -Dc_args=-fprofile-update=single)
    packages+=('libamdhip64-dev?' 'libamd-comgr-dev?' 'intel-opencl-icd?' 'llvm-spirv-15?')
    [ ! -d "$folder" ] || find "$folder" -name '*.gcda' -delete
    ;;
*)
    echo "usage: tools/test.sh [--full | --release | --sanitize | --threads | --coverage]" >&2
    exit 2
    ;;
esac

install_packages "${build_packages[@]}" "${packages[@]}"
if [[ $* == --full || $* == --release ]]; then
    install_python_packages numpy pandas scipy
    PATH=$python_folder/bin:$PATH
elif ! python3 -c 'import numpy' 2>/dev/null; then
    PATH=/usr/bin:$PATH # the distribution's Python is the one that has NumPy now
fi
configure "$folder" "${options[@]}"
ninja -C "$folder" "${targets[@]}"

# The stand-ins and PoCL keep compiled kernels by content, so the other builds borrow these caches.
for cache in tests/standins/store tests/opencl/pocl-cache; do
    mkdir -p "build/$cache"
    [ -e "$folder/$cache" ] || ln -sfn "$PWD/build/$cache" "$folder/$cache"
done

status=0
meson test -C "$folder" --no-rebuild --print-errorlogs "${suites[@]}" || status=$?
[ "$*" != --coverage ] || tools/coverage.py "$folder" || status=1
tools/count_tests.py "$folder/meson-logs/testlog.json"
exit "$status"
