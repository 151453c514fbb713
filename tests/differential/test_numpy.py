#!/usr/bin/env python3
"""Random expressions, types, shapes, strides, axes and overlapping outputs, against NumPy."""

import argparse
import collections
import os
import sys
import warnings
from random import Random

os.environ["NPY_PROMOTION_STATE"] = "weak"  # NumPy 2's rules, in 1.24 and later
try:
    import numpy as np
except ImportError:
    print("skipped: needs NumPy")
    sys.exit(77)

import device
from binding import Queue
from endings import EXACT, finish
from layouts import TYPES, random_data, random_shape, random_window
from terms import Builder, Input, Undefined


def choose_output(build, value, is_exact):
    """None for a new array; else a window onto a new buffer, or onto one that is read."""
    random = build.random
    choice = random.random()
    if choice < 0.35:
        return "new", None, None
    window = random_window(random, value.shape)
    dtypes = [value.dtype] + [t for t in TYPES if is_exact and np.can_cast(value.dtype, t)]
    for name, x in build.inputs.items():
        if x.buffer.dtype not in dtypes or choice < 0.5:
            continue
        if x.window.of(x.buffer).shape == value.shape and random.random() < 0.7:
            shift = random.choice([0, min(1, len(x.buffer) - x.window.run.stop)])
            return "shifted" if shift else "in place", name, x.window.shifted(shift)
        if window.run.stop <= len(x.buffer):
            return "overlapping", name, window
    dtype = random.choice(dtypes[:1] * 8 + dtypes)
    build.inputs["out"] = Input(random_data(random, dtype, window.run.stop + 8), window)
    return "view", "out", window


def assert_close(got, wanted, error):
    """Zeros of either sign are equal: NumPy's own sign for a tie depends on the processor."""
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), (
        f"{got.dtype} {got.shape} for {wanted.dtype} {wanted.shape}"
    )
    right = got == wanted
    if got.dtype.kind in "fc":
        right |= np.isnan(got) & np.isnan(wanted)
    if error is not EXACT:
        wide = np.promote_types(got.dtype, "f8")
        right |= abs(got.astype(wide) - wanted.astype(wide)) <= error
    if not right.all():
        at = tuple(int(i) for i in np.argwhere(~right)[0])
        raise AssertionError(f"{got[at]} for {wanted[at]} at {at}, and {(~right).sum()} in all")


def evaluate(queue, build, text, target=None, window=None):
    """The result, and every buffer afterwards."""
    buffers = {name: device.upload(queue, x.buffer) for name, x in build.inputs.items()}
    views = {name: device.view(buffers[name], x.window) for name, x in build.inputs.items()}
    views.pop("out", None)
    out = window and device.view(buffers[target], window)
    result = device.download(queue.eval(text, out, **views))
    return result, {name: device.download(buffer) for name, buffer in buffers.items()}


def run_case(queue, build, notes):
    """Returns what kind of case it was."""
    try:
        body = build.term(random_shape(build.random), build.random.choice([0, 1, 1, 2, 3, 4]))
        ending, term, error = finish(build, body)
    except Undefined as refusal:
        notes.append(str(refusal))
        try:
            evaluate(queue, build, str(refusal))
        except RuntimeError:
            return ["refusal"]
        raise AssertionError("NumPy refuses this") from None

    placement, target, window = choose_output(build, term.value, error is EXACT)
    notes += [term.text, f"output: {placement} {target} {window}"]
    result, buffers = evaluate(queue, build, term.text, target, window)
    assert_close(result, term.value.astype(buffers[target].dtype) if window else term.value, error)
    for name, x in build.inputs.items():
        wanted = x.buffer.copy()
        if name == target:
            window.of(wanted)[...] = result
        assert buffers[name].tobytes() == wanted.tobytes(), f"{name} changed outside the output"
    return [ending, placement]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0, help="of the first case; each has its own")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    queue = Queue(arguments.device)
    tally = collections.Counter()
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        build, notes = Builder(Random(seed)), []
        try:
            tally.update(run_case(queue, build, notes))
        except (AssertionError, RuntimeError) as failure:
            tally["FAILED"] += 1
            notes += [f"{name}: {x.buffer.dtype} {x.window}" for name, x in build.inputs.items()]
            print(f"seed {seed}: {failure}", *notes, sep="\n    ")
    print(", ".join(f"{count} {kind}" for kind, count in sorted(tally.items())))
    return 1 if tally["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
