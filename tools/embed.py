#!/usr/bin/env python3
"""Write kernel files as a C table of names and texts. Usage: embed.py OUTPUT FILE..."""

import sys
from pathlib import Path


def c_array(index: int, path: Path) -> str:
    numbers = ",".join(str(byte) for byte in path.read_bytes() + b"\0")
    return f"static const unsigned char text{index}[] = {{{numbers}}};\n"


def main(output: Path, paths: list[Path]) -> None:
    names = [path.name for path in paths]
    if len(set(names)) != len(names):
        sys.exit("embed.py: kernel files are found by their base names, so these must differ")
    arrays = "".join(c_array(i, path) for i, path in enumerate(paths))
    rows = "".join(f'    {{"{name}", (const char *)text{i}}},\n' for i, name in enumerate(names))
    output.write_text(
        '#include "plugins/portable/source.h"\n'
        f"{arrays}const kernel_file kernel_files[] = {{\n{rows}    {{0}},\n}};\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])
