#!/usr/bin/env python3
"""Print "N passed, N failed, N skipped" for Meson's test logs. Usage: count_tests.py LOG..."""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def outcomes(result: str, output: str) -> Counter[str]:
    """Count a program's TAP lines, or else the program itself."""
    counts: Counter[str] = Counter()
    if re.search(r"^1\.\.\d+", output, re.MULTILINE):
        for line in re.findall(r"^(?:not )?ok\b.*", output, re.MULTILINE):
            is_skip = "# skip" in line.lower()
            counts["failed" if line.startswith("not") else "skipped" if is_skip else "passed"] += 1
    whole = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}.get(result, "failed")
    counts[whole] = max(counts[whole], 1)
    return counts


def main(logs: list[Path]) -> None:
    total: Counter[str] = Counter()
    for log in logs:
        for line in log.read_text().splitlines():
            record = json.loads(line)
            total += outcomes(record["result"], record.get("stdout") or "")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
