#!/usr/bin/env python3
"""Holds the headers and the library to abi.txt, the record of the binary interface.

check     fails if anything differs from abi.txt, or is not in it
pin       adds what is new, and refuses to change or drop a line
freeze    writes abi.txt and abi-1/ afresh: only for an interface that was never released
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
PINS = HERE / "abi.txt"
FROZEN = HERE / "abi-1" / "anygpu"
INCLUDES = "".join(f'#include "{header}"\n' for header in sorted(INCLUDE.glob("anygpu/*.h")))
MACROS = ["AG_DECLINED", "AG_MAX_DIMS", "AG_OPEN"]
GROWING_CONSTANTS = {"AG_OP_COUNT"}
SKIPPED = 77


def output_of(*words, given=None):
    return subprocess.run(words, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout


def without_parameter_names(declaration):
    return (
        re.sub(r"(?<=[ *])\w+(?=[,)](?!\())", "", declaration).replace(" ,", ",").replace(" )", ")")
    )


def fields_of(body):
    """Each field's name, and its type."""
    for declaration in filter(None, map(str.strip, body.split(";"))):
        if ":" in declaration:  # unnamed padding
            continue
        if pointer := re.search(r"\(\*(\w+)\)", declaration):
            yield pointer[1], without_parameter_names(declaration.replace(pointer[0], "(*)"))
            continue
        base, declarators = re.fullmatch(r"((?:const |struct )*\w+) (.*)", declaration).groups()
        for declarator in declarators.split(", "):
            stars, name, extent = re.fullmatch(r"(.*?)(\w+)(\[.*\])?", declarator).groups("")
            yield name, f"{base} {stars}".strip() + ("[]" if extent else "")


def layout_lines(text):
    """As printf's arguments. A struct that begins with its size may grow."""
    for struct, body in re.findall(r"(?:struct|union) (ag_\w+) \{(.*?)\}", text):
        fields = list(fields_of(body))
        if fields[0][0] != "size":
            yield f'"{struct}: %zu bytes\\n", sizeof({struct})'
        for name, kind in fields:
            place = f"offsetof({struct}, {name}), sizeof((({struct} *)0)->{name})"
            yield f'"{struct}.{name}: at %zu, %zu bytes, {kind}\\n", {place}'
    items = ",".join(re.findall(r"enum (?:\w+ )?\{(.*?)\}", text))
    for name in MACROS + re.findall(r"(?:^|,) ?(AG_\w+)", items):
        if name not in GROWING_CONSTANTS:
            yield f'"{name}: %lld\\n", (long long){name}'


def measured(lines):
    source = INCLUDES + "#include <stdio.h>\nint main(void) {\n"
    source += "".join(f"printf({line});\n" for line in lines) + "}\n"
    with tempfile.TemporaryDirectory() as folder:
        output_of("cc", "-xc", "-", "-o", f"{folder}/layout", given=source)
        return output_of(f"{folder}/layout").splitlines()


def function_lines(text, library):
    declared = {
        name: without_parameter_names(result + parameters)
        for result, name, parameters in re.findall(r"([\w *]+?)\b(ag_\w+)(\([^(){};]*\));", text)
    }
    for name in sorted(name for name in declared if name.endswith("_fn")):
        yield f"{name}: {declared[name].strip()}"
    for line in output_of("nm", "-D", "--defined-only", "--format=posix", library).splitlines():
        symbol = line.split()[0]
        if symbol.startswith("ag_"):
            name = symbol.split("@")[0]
            yield f"{symbol}: {declared.get(name, 'exported, but not declared').strip()}"


def interface(library):
    text = " ".join(output_of("cc", "-std=c11", "-E", "-P", "-xc", "-", given=INCLUDES).split())
    return measured(layout_lines(text)) + sorted(function_lines(text, library))


def fields_in_padding(pinned, now):
    """An older caller's `size` covers its struct's padding, which may hold anything."""
    ends = {}
    for line in pinned + [line for line in now if line not in pinned]:
        if field := re.match(r"(\w+)\.\w+: at (\d+), (\d+) bytes", line):
            struct, offset, size = field[1], int(field[2]), int(field[3])
            if line in pinned:
                ends[struct] = -(-(offset + size) // 8) * 8
            elif offset < ends.get(struct, 0):
                yield f"in what was padding: {line}"


def functions_in_old_versions(pinned, now):
    """The loader could not then tell that an older library lacks them."""
    released = set(re.findall(r"@@\S+", "\n".join(pinned)))
    for line in now:
        if line not in pinned and released & set(re.findall(r"@@\S+", line)):
            yield f"needs a new node in libanygpu.map: {line}"


def freeze_headers():
    shutil.rmtree(FROZEN, ignore_errors=True)
    FROZEN.mkdir(parents=True)
    for word in output_of("cc", "-MM", INCLUDE / "anygpu" / "plugin.h").split():
        if word.endswith(".h"):
            shutil.copy(word, FROZEN)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["check", "pin", "freeze"])
    parser.add_argument("library", help="libanygpu.so")
    arguments = parser.parse_args()
    now = interface(arguments.library)
    if not any(line.startswith("ag_plugin.size: at 0, 8 bytes") for line in now):
        print("skipped: the pins are for 64-bit machines")
        return SKIPPED

    pinned = [] if arguments.action == "freeze" else PINS.read_text().splitlines()
    problems = [f"changed or gone: {line}" for line in pinned if line not in now]
    problems += fields_in_padding(pinned, now)
    problems += functions_in_old_versions(pinned, now)
    if arguments.action == "check":
        problems += [f"not pinned: {line}" for line in now if line not in pinned]
    if problems:
        print(*problems, "The interface may only grow; `abi.py pin` records that.", sep="\n")
        return 1
    if arguments.action != "check":
        PINS.write_text("\n".join(now) + "\n")
    if arguments.action == "freeze":
        freeze_headers()
    return 0


if __name__ == "__main__":
    sys.exit(main())
