#!/usr/bin/env python3
"""Copy a build's compile commands for clang-tidy, and print the files that they cover.

Usage: compile_database.py BUILD_FOLDER OUTPUT_FOLDER
Generated files are left out, and a file that is built several times is kept once.
"""

import json
import re
import sys
from pathlib import Path

DATABASE = "compile_commands.json"
GCC_ONLY = re.compile(r" (--param=\S+|-fno-align-\S+|-Werror)(?= )")


def main(build: Path, output: Path) -> None:
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((build / DATABASE).read_text()):
        source = (build / entry["file"]).resolve()
        if build.resolve() not in source.parents:
            commands.setdefault(source, {**entry, "command": GCC_ONLY.sub("", entry["command"])})
    output.mkdir(parents=True, exist_ok=True)
    (output / DATABASE).write_text(json.dumps(list(commands.values())))
    for source in commands:
        print(source.relative_to(Path.cwd()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
