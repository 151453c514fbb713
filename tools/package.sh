#!/usr/bin/env bash
# Builds the Debian packages into build-packages/, and checks them with lintian. Needs no vendor's
# SDK: it makes the packs whose compilers it finds.
#
#   tools/package.sh [MESON_OPTION]...      such as -Dcuda_arch=sm_80,sm_90 -Dhip_arch=none
#
# The maintainer is DEBFULLNAME and DEBEMAIL, or else the author of the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup.sh
source tools/setup.sh

install_packages build-essential git lintian debhelper libffi-dev libpng-dev libze-dev meson \
    libsndfile1-dev libzip-dev opencl-c-headers pkg-config zlib1g-dev

version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" meson.build)
maintainer="${DEBFULLNAME:-$(git log -1 --format=%an)} <${DEBEMAIL:-$(git log -1 --format=%ae)}>"
output=$PWD/build-packages
source=$output/anygpu-$version
rm -rf "$output"
mkdir -p "$source"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$source"

cp -r tools/debian "$source"
control=$(<tools/debian/control)
echo "${control/@MAINTAINER@/"$maintainer"}" >"$source/debian/control"
cp LICENSE "$source/debian/copyright"
cat >"$source/debian/changelog" <<END
anygpu ($version) unstable; urgency=medium

  * Release $version.

 -- $maintainer  $(git log -1 --format=%cD)
END

echo "Building; the log is $output/build.log"
(cd "$source" && ANYGPU_MESON_OPTIONS="$*" dpkg-buildpackage --build=binary --no-sign) \
    >"$output/build.log" 2>&1 || { tail -n 40 "$output/build.log"; exit 1; }
rm -rf "$source"

lintian --allow-root --fail-on error "$output"/*.changes
ls "$output"/*.deb
