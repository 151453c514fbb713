#!/bin/sh
# usage: core_size.sh LIBRARY true|false. The stripped core is under 768 KB, at the default -O2.
set -eu
[ "$2" = true ] || { echo "needs -O2, with no sanitizer or coverage"; exit 77; }
command -v strip >/dev/null || { echo "needs strip"; exit 77; }
stripped=$(mktemp)
trap 'rm -f "$stripped"' EXIT
strip -o "$stripped" "$1"
bytes=$(wc -c <"$stripped")
echo "the stripped core has $bytes bytes"
[ "$bytes" -lt 768000 ]
