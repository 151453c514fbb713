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
# The newer simulated GPUs have no size until they are given one.
[ "$gpu" = tgllp ] || export OverrideMaxWorkgroupSize=1024 HardwareInfoOverride=2x4x16

if ! ocloc query OCL_DRIVER_VERSION >/dev/null || ! grep -q '^22\.43' OCL_DRIVER_VERSION; then
    echo "these debug keys are known to work only with Intel's driver 22.43"
    exit 77
fi
"$anygpu" devices | grep 'Intel(R)'

lacked='^$'
[ "$gpu" = pvc ] || lacked='float64\|complex128'
grep -v -e '^#' -e '^$' -e "$lacked" "$expressions" | while read -r expression; do
    echo "$expression"
    "$anygpu" eval "${expression%#*}" -o result.npy
    rm ./*.aub # fails if nothing was recorded
done
