#!/usr/bin/env python3
"""Print the line coverage of an instrumented build. Usage: coverage.py BUILD_FOLDER

It fails if a part is below its floor. BUILD_FOLDER/coverage.txt lists the lines that never ran.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
FLOORS = {"core": 90, "plugins": 85}

# Whether each line of each file ran, in any of the objects that it is compiled into.
Lines = dict[Path, dict[int, bool]]


def gcov_report(notes: Path) -> Any:
    """An object that never ran has notes too, so its lines count."""
    words = ["gcov", "--json-format", "--stdout", str(notes)]
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)


def read_lines(build: Path) -> Lines:
    files: Lines = defaultdict(dict)
    for notes in build.rglob("*.gcno"):
        for source in gcov_report(notes)["files"]:
            lines = files[(build / source["file"]).resolve()]
            for line in source["lines"]:
                number = line["line_number"]
                lines[number] = lines.get(number, False) or line["count"] != 0
    return files


def share(files: Lines, folder: Path) -> float:
    """Print and return the percentage of the folder's lines that ran."""
    ran = [hit for path in files if path.is_relative_to(folder) for hit in files[path].values()]
    percent = 100 * sum(ran) / max(len(ran), 1)
    print(f"{folder.relative_to(ROOT)!s:20} {percent:5.1f}% of {len(ran)} lines")
    return percent


def main(build: Path) -> int:
    files = read_lines(build)
    with (build / "coverage.txt").open("w") as report:
        for path, lines in sorted(files.items()):
            missed = sorted(number for number in lines if not lines[number])
            if missed and any(path.is_relative_to(ROOT / part) for part in FLOORS):
                print(f"{path.relative_to(ROOT)}:", *missed, file=report)
    for plugin in sorted(path for path in (ROOT / "plugins").iterdir() if path.is_dir()):
        share(files, plugin)
    low = [part for part, floor in FLOORS.items() if share(files, ROOT / part) <= floor]
    for part in low:
        print(f"{part} must be over {FLOORS[part]}%", file=sys.stderr)
    return 1 if low else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
