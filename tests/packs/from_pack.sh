#!/usr/bin/env bash
# Builds a pack, and runs `anygpu check` from it alone: no compiler, no maths library, no cache.
# With ALSO_WITH set to VARIABLE=VALUE, runs it once more with that setting, as a pack takes long to
# build.
# Usage: from_pack.sh ANYGPU BACKEND:TARGET [ARGUMENT OF CHECK]...
set -euo pipefail

anygpu=$1 target=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Not from the cache: a stand-in loads only code that is still in its own store.
ANYGPU_CACHE_DIR='' "$anygpu" precompile "$target" -o "$work/generic.agpack"
bytes=$(stat -c %s "$work/generic.agpack")
echo "the pack for $target has $bytes bytes"
[ "$bytes" -lt 10000000 ]

export ANYGPU_PLUGIN_PATH=$work ANYGPU_CACHE_DIR=$work/cache
export ANYGPU_DISABLE=libraries,nvrtc,nvidia-opencl,hiprtc,ocloc
LD_DEBUG=files LD_DEBUG_OUTPUT=$work/loaded "$anygpu" check "$@" &
wait $!

grep -q "calling init: .*/${target%%:*}.so" "$work/loaded.$!"
if grep -E 'calling init: .*/lib(nvrtc|nvidia-opencl|nvJitLink|cudart|ocloc|(cu|hip)(blas|fft|solver))' "$work/loaded.$!"; then
    echo "a toolkit's library was loaded" >&2
    exit 1
fi

[ -z "${ALSO_WITH:-}" ] || env "$ALSO_WITH" "$anygpu" check "$@"

if [[ $target == cuda:* && $(ANYGPU_DISABLE=nvrtc "$anygpu" devices) == *"NVIDIA driver "*-cl-std* ]]; then
    "$(dirname "$0")/with_driver_compiler.sh" "$anygpu" "$target"
fi
