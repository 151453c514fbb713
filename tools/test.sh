#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Needs no GPU and no vendor's SDK.
#
#   tools/test.sh              the quick tests
#   tools/test.sh --full       also the whole matrix of back ends, stand-ins and compilers
#   tools/test.sh --sanitize   the quick tests under ASan and UBSan
#
# Tests that lack an optional tool, or the data that ANYGPU_TEST_DATA names, count as skipped.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup.sh
source tools/setup.sh

folder=build
options=(-Dtests=enabled "-Dwerror=${ANYGPU_WERROR:-false}" "${no_packs[@]}")
suites=(--no-suite full)
packages=(g++ check python3-numpy locales libfftw3-dev 'pocl-opencl-icd?' 'ocl-icd-opencl-dev?')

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
--full)
    suites=()
    packages+=('libamdhip64-dev?' 'libamd-comgr-dev?' 'intel-opencl-icd?' 'llvm-spirv-15?' 'oclgrind?'
        'openmpi-bin?' 'libopenmpi-dev?')
    conda_prefix ANYGPU_TEST_ROCM hip-runtime-amd=6.3.3
    conda_prefix ANYGPU_TEST_LEVELZERO_PREFIX level-zero
    ;;
--sanitize)
    folder=build-sanitize
    options+=("-Db_sanitize=address,undefined" -Db_lundef=false -Doptimization=1 -Ddebug=true)
    export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
    ;;
*)
    echo "usage: tools/test.sh [--full | --sanitize]" >&2
    exit 2
    ;;
esac

install_packages "${build_packages[@]}" "${packages[@]}"
# The distribution's Python is the one that has NumPy now.
python3 -c 'import numpy' 2>/dev/null || PATH=/usr/bin:$PATH
configure "$folder" "${options[@]}"
ninja -C "$folder"

status=0
meson test -C "$folder" --no-rebuild --print-errorlogs "${suites[@]}" || status=$?
tools/count_tests.py "$folder/meson-logs/testlog.json"
exit "$status"
