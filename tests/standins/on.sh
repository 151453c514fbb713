#!/bin/sh
# Runs a command on a stand-in. The build copies this beside the stand-ins' folders.
# Usage: on.sh cuda|rocm5|rocm6|rocm7 TARGET[,TARGET]... COMMAND...
# Exits with 77, which Meson takes as a skip, where the stand-in or its compiler is absent.
set -eu

skip() {
    echo "skipped: $1" >&2
    exit 77
}

if [ $# -lt 3 ]; then
    echo "usage: $0 cuda|rocm5|rocm6|rocm7 TARGET[,TARGET]... COMMAND..." >&2
    exit 2
fi
standin=$1 targets=$2
shift 2

folder=$(cd "$(dirname "$0")" && pwd)/$standin
[ -d "$folder" ] || skip "the $standin stand-in was not built: see tests/standins/README.md"
case $standin:$targets in
rocm[67]:*gfx942* | rocm[67]:*gfx1100*)
    [ -e "${ANYGPU_TEST_ROCM:-/nonexistent}/lib/libhiprtc.so.6" ] ||
        skip "$targets needs ANYGPU_TEST_ROCM to name a ROCm 6"
    ;;
esac

[ "$standin" = cuda ] && backend=cuda || backend=hip
export LD_LIBRARY_PATH="$folder" ANYGPU_STANDIN_TARGETS="$targets" DEVICE_SELECTOR="$backend"
exec "$@"
