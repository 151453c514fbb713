#!/usr/bin/env python3
"""Print "N passed, N failed, N skipped" for Meson's test logs."""

import argparse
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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slowest", type=int, default=0, metavar="N", help="list N tests first")
    parser.add_argument("logs", type=Path, nargs="+", help="BUILD/meson-logs/testlog.json")
    arguments = parser.parse_args()

    total: Counter[str] = Counter()
    times: list[tuple[float, str]] = []
    missing = [log for log in arguments.logs if not log.exists()]
    for log in arguments.logs:
        if log in missing:
            print(f"{log} is missing, so its tests did not run")
            continue
        for line in log.read_text().splitlines():
            record = json.loads(line)
            total += outcomes(record["result"], record.get("stdout") or "")
            times.append((record["duration"], f"{log.parent.parent}: {record['name']}"))
    if arguments.slowest:
        print("==== The slowest tests")
    for seconds, name in sorted(times, reverse=True)[: arguments.slowest]:
        print(f"{seconds:6.0f} s  {name}")
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
