#!/bin/sh
# oclgrind finds no race and no stray access in the fused kernels of seeded groups.
# usage: fused_on_oclgrind.sh TEST_FUSED
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export ANYGPU_CACHE_DIR="$work/cache" CK_FORK=no CK_RUN_CASE=shaped

# Inlining leaves an intrinsic that oclgrind lacks.
oclgrind --data-races --check-api --max-errors 100 --log "$work/log" --build-options -fno-inline "$1"
head -n 60 "$work/log"
[ ! -s "$work/log" ]
