#!/bin/sh
# oclgrind finds planted faults, and none in the portable kernels. Its exit status tells nothing, so
# its log is the result.
# usage: oclgrind.sh ANYGPU PLANTED_FAULTS EXPRESSIONS
set -eu

anygpu=$1 planted_faults=$2 expressions=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export ANYGPU_CACHE_DIR="$work/cache" # its keys know nothing of oclgrind's options
export ANYGPU_DISABLE=parallel-compiles # its compiler crashes on two threads

grind() {
    rm -rf "$work/log" "$ANYGPU_CACHE_DIR"
    oclgrind --data-races --check-api --compute-units 2 --max-errors 100 --log "$work/log" "$@"
}

grind "$planted_faults"
grep -q 'data race at local memory' "$work/log"
grep -q 'Invalid write' "$work/log"
grind "$anygpu" devices | grep Oclgrind

# Inlining a function with restricted pointers leaves an intrinsic that oclgrind lacks.
uninlined='-fno-inline -D__restrict='
grep -v -e '^#' -e '^$' "$expressions" | while read -r expression; do
    echo "$expression"
    case $expression in
    *unoptimised) set -- --quick --build-options '-cl-opt-disable -Dalways_inline=unused' ;;
    *large) set -- --quick --build-options "$uninlined" ;;
    *) set -- --build-options "$uninlined" ;;
    esac
    grind "$@" "$anygpu" eval "${expression%#*}" -o "$work/result.npy"
    if [ -s "$work/log" ]; then
        head -n 60 "$work/log"
        exit 1
    fi
done
