#!/bin/sh
# Intel's real driver, with a simulated GPU that records commands and runs none, compiles every
# family of kernels to native code and accepts their launches. No result is computed.
# usage: capture.sh ANYGPU EXPRESSIONS tgllp|dg2|pvc
set -eu

anygpu=$(realpath "$1") expressions=$(realpath "$2") gpu=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" # the driver writes its recording here

# Only receiver 1 writes to a file and needs no simulator.
export NEOReadDebugKeys=1 SetCommandStreamReceiver=1 ProductFamilyOverride="$gpu"
# A real card's PCI id, which is what a pack of native code is matched by.
case $gpu in
tgllp) export ForceDeviceId=9a49 ;;
dg2) export ForceDeviceId=56a0 ;;
esac
# The newer simulated GPUs have no size until they are given one.
[ "$gpu" = tgllp ] || export OverrideMaxWorkgroupSize=1024 HardwareInfoOverride=2x4x16

if ! ocloc query OCL_DRIVER_VERSION >/dev/null || ! grep -q '^22\.43' OCL_DRIVER_VERSION; then
    echo "these debug keys are known to work only with Intel's driver 22.43"
    exit 77
fi
"$anygpu" devices | grep 'Intel(R)'

lacked='^$'
[ "$gpu" = pvc ] || lacked='float64\|complex128'
grep -v -e '^#' -e '^$' -e '# reads' -e "$lacked" "$expressions" | while read -r expression; do
    echo "$expression"
    "$anygpu" eval "${expression%#*}" -o result.npy
    rm ./*.aub # fails if nothing was recorded
done

# With no compiler, it takes a pack of this family's native code.
expression='sqrt(arange(100, dtype=float32)) / 3'
"$anygpu" precompile "levelzero:$gpu" --no-generic -e "$expression"
ANYGPU_PLUGIN_PATH=$work ANYGPU_CACHE_DIR=$work/cache ANYGPU_DISABLE=ocloc \
    "$anygpu" eval "$expression" -o result.npy
rm ./*.aub
