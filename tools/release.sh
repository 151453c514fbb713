#!/usr/bin/env bash
# What a release needs beyond .ci/run: the slow rehearsals, a deep static analysis, and optimised
# Debian packages with their kernel packs. Needs no GPU.
#
#   tools/release.sh [MESON_OPTION]...      for the packages, as in tools/package.sh
set -euo pipefail
cd "$(dirname "$0")/.."

ANYGPU_WERROR=true tools/test.sh --release
tools/lint.sh --deep
tools/package.sh "$@"
