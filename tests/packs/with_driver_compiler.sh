#!/usr/bin/env bash
# Beside a pack from NVRTC, NVIDIA's driver specialises only the work that it rounds alike, and the
# disk cache keeps the two compilers' code apart.
# Usage: with_driver_compiler.sh ANYGPU cuda:TARGET, with the pack in ANYGPU_PLUGIN_PATH
set -euo pipefail

anygpu=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export ANYGPU_CACHE_DIR=$work ANYGPU_COMPILE=eager ANYGPU_LOG=debug

# expect COMPILES DISABLED EXPRESSION
expect() {
    local log compiles=no
    log=$(ANYGPU_DISABLE=$2 "$anygpu" eval "x = float32([0.25, 0.5]); $3" 2>&1)
    [[ $log != *"compiling "* ]] || compiles=yes
    if [ "$compiles" != "$1" ]; then
        echo "without $2, whether $3 compiles should be '$1':" >&2
        echo "$log" >&2
        exit 1
    fi
}

expect yes nvrtc 'exp(x) + x'
expect no nvrtc 'exp(x) + x'
expect yes libraries 'exp(x) + x'
expect no nvrtc 'arcsin(x) + x'
expect no nvrtc 'sum(arcsin(x) * roll(x, 1))'
expect yes libraries 'arcsin(x) + x'
expect yes nvrtc,packs 'arcsin(x) + x'

# Nor does `auto` take from the cache what the run without packs has left there.
for function in exp arcsin; do
    ANYGPU_COMPILE=auto ANYGPU_DISABLE=nvrtc "$anygpu" eval --explain \
        "x = float32([0.25, 0.5]); $function(x) + x" >"$work/$function.txt" 2>&1
done
[[ $(<"$work/exp.txt") != *bytecode* && $(<"$work/arcsin.txt") == *bytecode* ]]

# The driver builds packs too, for the card that is present.
export ANYGPU_DISABLE=nvrtc ANYGPU_LOG=
"$anygpu" precompile "$2" --no-generic -e 'exp(x)' 'x=float32[8]' -o "$work/own.agpack"
[[ $("$anygpu" precompile --show "$work/own.agpack") == *"NVIDIA driver"* ]]
