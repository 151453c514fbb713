#!/usr/bin/env bash
# An installation works after it is moved, and programs build against it by pkg-config and CMake.
# Usage: installed.sh BUILD_FOLDER pkg-config|cmake
set -euo pipefail
# shellcheck source=tests/consumers/common.sh
source "$(dirname "$0")/common.sh"

command -v "$2" >/dev/null || { echo "skipped: needs $2"; exit 77; }
meson install -C "$1" --no-rebuild --quiet --destdir "$work/staged"
prefix=$work/moved
mv "$(dirname "$(find "$work/staged" -type d -name bin)")" "$prefix"
libraries=$(dirname "$(find "$prefix" -name libanygpu.so)")
cd /

if [ "$2" = cmake ]; then
    block cmake "$sources/docs/building.md" >"$work/CMakeLists.txt"
    cmake -S "$work" -B "$work/build" -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build "$work/build"
    assert_finds_the_tone "$work/build/first"
    sed -i 's/anygpu 1.0/anygpu 99/' "$work/CMakeLists.txt"
    cmake "$work/build" 2>&1 | tee "$work/message" && exit 1
    grep -q 'requested version "99"' <(tr -s ' \n' ' ' <"$work/message")
    exit
fi

[ "$("$prefix/bin/anygpu" eval 'sum(arange(5))')" = 10 ]
if find "$prefix" -iname '*stand*in*' -o -iname '*mock*' | grep .; then
    echo "test code was installed" >&2
    exit 1
fi

for header in "$prefix"/include/anygpu/*.h; do
    echo "#include \"$header\"
          typedef int not_empty;" | cc -std=c11 -Wall -Wextra -pedantic -Werror -fsyntax-only -xc -
done

export PKG_CONFIG_PATH=$libraries/pkgconfig
read -ra flags < <(pkg-config --cflags --libs anygpu)
build() {
    cc -Wall -Werror "$work/$1.c" -o "$work/$1" "${flags[@]}" -Wl,-rpath,"$libraries" -lm
}
build first
assert_finds_the_tone "$work/first"

sed -n '/^\.EX/,/^\.EE/ {/^\./d; s/\\&//; s/\\e/\\/; p}' "$prefix/share/man/man3/anygpu.3" >"$work/man.c"
build man
[ "$("$work/man")" = 285 ]

version=$(pkg-config --modversion anygpu)
[ "$("$prefix/bin/anygpu" --version)" = "anygpu $version" ]
numbers=$(echo AG_VERSION_{MAJOR,MINOR,PATCH} | cc -E -P -include "$prefix/include/anygpu/base.h" -)
[ "${numbers##*$'\n'}" = "${version//./ }" ]

rm "$libraries"/anygpu/plugins-1/*.so
if "$prefix/bin/anygpu" eval 1 2>"$work/message"; then
    exit 1
fi
grep -F "there is no plugin in" "$work/message" | grep -qF "$prefix"
