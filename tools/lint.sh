#!/usr/bin/env bash
# Runs the linters and Python's type checks. Run tools/test.sh first: clang-tidy reads its build.
#
#   tools/lint.sh [--deep]      with --deep, the static analyser follows many more paths
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup.sh
source tools/setup.sh

case "$*" in
'') analysis=(--extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=30000}) ;;
--deep) analysis=() ;;
*)
    echo "usage: tools/lint.sh [--deep]" >&2
    exit 2
    ;;
esac

install_packages git clang-format clang-tidy 'libomp-dev?' shellcheck python3-venv
install_python_packages ruff==0.17.8 mypy==2.5.0 numpy

status=0
# lint COMMAND... -- PATTERN...: runs the command on the project's files that match.
lint() {
    local command=()
    while [ "$1" != -- ]; do
        command+=("$1")
        shift
    done
    echo "== ${command[*]}"
    git ls-files -z --cached --others --exclude-standard "$@" | xargs -0 "${command[@]}" || status=1
}

lint clang-format --dry-run -Werror -- '*.c' '*.h' '*.cpp' '*.hpp'
lint shellcheck -x -- '*.sh' .ci/run
lint "$python_folder/bin/ruff" check -q -- '*.py'
lint "$python_folder/bin/ruff" format -q --check -- '*.py'
MYPYPATH=tools lint "$python_folder/bin/mypy" --strict --ignore-missing-imports -- 'tools/*.py'

echo "== clang-tidy"
tools/compile_database.py build build-tools/tidy |
    xargs -P "$(nproc)" -n 4 clang-tidy -p build-tools/tidy --quiet "${analysis[@]}" 2>&1 |
    { grep -v ' warnings\? generated\.$' || true; } || status=1
exit "$status"
