#!/usr/bin/env bash
# A Meson project that follows the manual fetches anygpu from a git URL, builds it, and runs.
set -euo pipefail
# shellcheck source=tests/consumers/common.sh
source "$(dirname "$0")/common.sh"

git -C "$sources" rev-parse 2>/dev/null || { echo "skipped: needs a git clone"; exit 77; }
git init -q -b main "$work/upstream"
git -C "$sources" ls-files -z --cached --others --exclude-standard |
    tar -C "$sources" -c --null -T - | tar -x -C "$work/upstream"
git -C "$work/upstream" add -A
git -C "$work/upstream" -c user.name=test -c user.email=test@localhost commit -qm Sources

cd "$work"
mkdir subprojects
block meson "$sources/docs/building.md" >meson.build
block ini "$sources/docs/building.md" | sed "s|^url = .*|url = file://$work/upstream|" \
    >subprojects/anygpu.wrap
meson setup build --buildtype=plain --force-fallback-for=anygpu
ninja -C build first
assert_finds_the_tone build/first
