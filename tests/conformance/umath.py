#!/usr/bin/env python3
"""Holds a device to NumPy's accuracy sets, which are in $ANYGPU_TEST_DATA/umath."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77

try:
    import numpy as np
except ImportError:
    print("needs NumPy")
    sys.exit(SKIPPED)


def read_sets(folder):
    """Yields each function's name, inputs and right results, for each type."""
    for path in sorted(folder.glob("umath-validation-set-*.csv")):
        rows = [line.split(",") for line in path.read_text().splitlines()]
        for width in (32, 64):
            bits = [
                [int(word, 16) for word in row[1:3]] for row in rows if row[0] == f"np.float{width}"
            ]
            if bits:
                columns = np.array(bits, f"uint{width}").view(f"float{width}")
                yield path.stem.rpartition("-")[2], columns[:, 0].copy(), columns[:, 1]


def evaluate(command, sets):
    """All in one process, so that the device is opened once."""
    with tempfile.TemporaryDirectory() as folder:
        words = ["; ".join(f"y{i} = {name}(x{i})" for i, (name, _, _) in enumerate(sets))]
        for i, (_, inputs, _) in enumerate(sets):
            np.save(f"{folder}/x{i}.npy", inputs)
            words += [f"x{i}={folder}/x{i}.npy", "-o", f"y{i}={folder}/y{i}.npy"]
        subprocess.run([*command, *words], check=True)
        return [np.load(f"{folder}/y{i}.npy") for i in range(len(sets))]


def ordinals(x):
    magnitudes = np.abs(x).view(f"u{x.itemsize}").tolist()
    return [-m if negative else m for m, negative in zip(magnitudes, np.signbit(x), strict=True)]


def ulp_errors(got, wanted):
    if got.dtype != wanted.dtype:
        return np.full(len(wanted), np.inf)
    steps = [float(abs(a - b)) for a, b in zip(ordinals(got), ordinals(wanted), strict=True)]
    return np.where(np.isnan(got) != np.isnan(wanted), np.inf, np.where(np.isnan(got), 0, steps))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("anygpu", help="the path of the command")
    parser.add_argument("--device", metavar="SELECTOR")
    parser.add_argument("--ulps", type=int, default=4, help="the limit (default: 4)")
    arguments = parser.parse_args()
    data = os.environ.get("ANYGPU_TEST_DATA")
    if not data:
        print("needs ANYGPU_TEST_DATA")
        return SKIPPED
    sets = list(read_sets(Path(data, "umath")))
    if not sets:
        sys.exit(f"{data}/umath holds no accuracy sets")

    device = ["--device", arguments.device] if arguments.device else []
    results = evaluate([arguments.anygpu, "eval", *device], sets)
    rows = failed = 0
    for (name, inputs, wanted), got in zip(sets, results, strict=True):
        errors = ulp_errors(got, wanted)
        worst = errors.argmax()
        rows += len(errors)
        failed += np.count_nonzero(errors > arguments.ulps)
        print(
            f"{name:8} {inputs.dtype} {len(errors):4} rows, at worst {errors[worst]:g} ULP", end=""
        )
        print(f": {inputs[worst]!r} gives {got[worst]!r}" if errors[worst] > arguments.ulps else "")
    print(f"{rows - failed} rows within {arguments.ulps} ULP, {failed} not")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
