# shellcheck shell=bash
# What the tests of other people's builds share: a scratch folder, and the README's program in it.

tests=$(realpath "$(dirname "$0")")
sources=$(realpath "$tests/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export DEVICE_SELECTOR=cpu
unset LD_LIBRARY_PATH

# block LANGUAGE PAGE: the page's first block of code in that language.
block() {
    awk -v fence="\`\`\`$1" 'inside && /^```$/ {exit} inside; $0 == fence {inside = 1}' "$2"
}

block c "$sources/README.md" >"$work/first.c"

assert_finds_the_tone() {
    [ "$("$@")" = "cpu:0 found the tone in bin 50" ]
}
