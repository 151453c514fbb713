#!/usr/bin/env bash
# Meson's options for packs: what they choose, and what they refuse. Builds nothing.
# Usage: options.sh SOURCE_FOLDER
set -euo pipefail

source=$1
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
again=()

# configure STATUS PATTERN OPTION...: Meson exits so, and prints a line that matches.
configure() {
    local status=0
    output=$(meson setup "${again[@]}" "$build" "$source" -Dtests=disabled "${@:3}" 2>&1) || status=$?
    [ "$status" != 0 ] || again=(--reconfigure)
    if [ "$status" != "$1" ] || ! grep -Eq -- "$2" <<<"$output"; then
        echo "with ${*:3}, expected status $1 and '$2', but got $status and:" >&2
        echo "$output" >&2
        exit 1
    fi
}

has_line() {
    grep -Eq -- "$1" <<<"$output"
}

# The packs that the build would install.
packs() {
    meson introspect --installed "$build" | grep -oE 'plugins-1/[^"]*\.agpack' | cut -d/ -f2 | xargs
}

configure 0 'Kernel packs' -Dhip_arch=none -Dlevelzero_arch=none
if has_line 'cuda +: none: .*NVRTC'; then
    configure 1 'cuda_arch cannot be built: .*NVRTC' -Dcuda_arch=sm_90
    echo "skipped the rest: NVRTC is not installed"
    exit 77
fi
has_line 'cuda +: sm_([0-9]+), compute_\1$'
has_line 'hip +: none$'

configure 0 'cuda +: sm_80, sm_90$' -Dcuda_arch=sm_80,sm_90,sm_80
[ "$(packs)" = "cuda-sm_80.agpack cuda-sm_90.agpack" ]
[ "$(cd "$build/core/anygpu/plugins-1" && echo ./*.agpack)" = "./cuda-sm_80.agpack ./cuda-sm_90.agpack" ]
configure 1 'cuda_arch cannot build "sm_91".* sm_80, .*sm_90, .*compute_90' -Dcuda_arch=sm_91
configure 1 'cuda.so is not built' -Dcuda=disabled
configure 1 'auto or none alone' -Dcuda_arch=none -Dhip_arch=auto,gfx90a

configure 0 'cuda +: none$' -Dcuda_arch=none -Dhip_arch=auto -Dlevelzero_arch=auto
has_line 'hip +: (none: .|.*gfx90a, .*gfx1030)'
has_line 'levelzero +: (none: .|spirv$)'
[[ $(packs) != *cuda* && ! -L $build/plugins/cuda-sm_90.agpack ]]
