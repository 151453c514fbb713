#!/usr/bin/env bash
# An installation works after it is moved, and the README's program builds against it and runs.
# Usage: installed.sh BUILD_FOLDER README
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
meson install -C "$1" --no-rebuild --quiet --destdir "$work/staged"
mv "$(dirname "$(find "$work/staged" -type d -name bin)")" "$work/moved"
libraries=$(dirname "$(find "$work/moved" -name libanygpu.so)")
cd /
export DEVICE_SELECTOR=cpu
unset LD_LIBRARY_PATH

[ "$("$work/moved/bin/anygpu" eval 'sum(arange(5))')" = 10 ]
if find "$work/moved" -iname '*stand*in*' -o -iname '*mock*' | grep .; then
    echo "test code was installed" >&2
    exit 1
fi

for header in "$work"/moved/include/anygpu/*.h; do
    echo "#include \"$header\"
          typedef int not_empty;" | cc -std=c11 -Wall -Wextra -pedantic -Werror -fsyntax-only -xc -
done

awk '/^```$/ {inside = 0} inside; /^```c$/ {inside = 1}' "$2" >"$work/first.c"
cc -Wall -Werror "$work/first.c" -o "$work/first" -I"$work/moved/include" -L"$libraries" \
    -Wl,-rpath,"$libraries" -lanygpu -lm
[ "$("$work/first")" = "cpu:0 found the tone in bin 50" ]

rm "$libraries"/anygpu/plugins-1/*.so
if "$work/moved/bin/anygpu" eval 1 2>"$work/message"; then
    exit 1
fi
grep -F "there is no plugin in" "$work/message" | grep -qF "$work/moved"
