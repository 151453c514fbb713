#!/usr/bin/env bash
# Installs what is missing, builds, lists the devices, and finds faint tones in noise on the best.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup.sh
source tools/setup.sh

install_packages "${build_packages[@]}"
echo "Building..."
configure build -Dtests=disabled "${no_packs[@]}"
ninja -C build >build/ninja.log || { cat build/ninja.log; exit 1; }

echo
build/tools/anygpu devices
echo
build/tools/demo/anygpu-demo
