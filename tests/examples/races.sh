#!/bin/sh
# oclgrind finds no race in a program's kernels, and finds one once their barriers are taken out.
# usage: races.sh PROGRAM
set -eu

program=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export DEVICE_SELECTOR=opencl ANYGPU_CACHE_DIR="$work/cache"

grind() {
    rm -rf "$work/log" "$ANYGPU_CACHE_DIR" # its keys know nothing of oclgrind's options
    oclgrind --quick --data-races --max-errors 5 --log "$work/log" "$@" "$program"
}

# --quick runs only two groups, so the program finds its result wrong, and the log alone counts.
grind | grep 'the error is'
if [ -s "$work/log" ]; then
    cat "$work/log"
    exit 1
fi
grind --build-options '-Dbarrier(fence)=' | grep 'the error is'
grep 'data race at local memory' "$work/log"
