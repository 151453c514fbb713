"""Runs lines of text both here and in NumPy or SciPy, on the same arrays, and compares them."""

import sys
import unittest
import warnings

try:
    import numpy as np
except ImportError:
    print("NumPy is not installed")
    sys.exit(77)

from binding import Queue
from device import download, upload

if np.lib.NumpyVersion(np.__version__) < "2.1.0":
    print("NumPy is older than 2.1")
    sys.exit(77)

QUEUE = Queue(sys.argv.pop(1))
RANDOM = np.random.default_rng(19)
NAMES = vars(np) | {"np": np, "abs": np.abs, "min": np.min, "max": np.max}


def lines(text):
    """A new line or ` | ` stands between cases, and `;` between the statements of one."""
    return [
        case.strip() for line in text.splitlines() for case in line.split(" | ") if case.strip()
    ]


def sample(dtype, *shape):
    """Small values, so that many repeat."""
    kind = np.dtype(dtype).kind
    x = RANDOM.integers(0 if kind in "ub" else -9, 2 if kind == "b" else 10, shape)
    return (x + 1j * RANDOM.integers(-2, 3, shape) if kind == "c" else x).astype(dtype)


def ours(text, **arrays):
    uploaded = {name: upload(QUEUE, np.array(x, order="C")) for name, x in arrays.items()}
    return download(QUEUE.eval(text, **uploaded))


def theirs(text, **arrays):
    names = NAMES | {name: np.copy(x) for name, x in arrays.items()}
    statements, _, last = text.rpartition(";")
    with warnings.catch_warnings(action="ignore"):
        exec(statements, names)
        return eval(last.strip(), names)


class Calls(unittest.TestCase):
    def assert_close(self, got, expected, epsilons):
        expected = np.asarray(expected)
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        if got.dtype.kind not in "fc" or not epsilons:
            np.testing.assert_array_equal(got, expected)
            return
        error = epsilons * float(np.finfo(got.dtype).eps)
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        np.testing.assert_allclose(got, expected, error, error * scale)

    def agree(self, text, epsilons=0, **arrays):
        """After ` <=> `, a case may give NumPy's way to say it. Errors scale with the largest."""
        for case in lines(text):
            with self.subTest(
                case, types=" ".join(str(np.asarray(x).dtype) for x in arrays.values())
            ):
                own, _, other = case.partition(" <=> ")
                expected = theirs(other or own, **arrays)
                if not isinstance(expected, tuple | list):
                    self.assert_close(ours(own, **arrays), expected, epsilons)
                    continue
                statements, _, last = own.rpartition(";")
                names = "".join(f"r{k}, " for k in range(len(expected)))
                for k, item in enumerate(expected):
                    got = ours(f"{statements}\n{names} = {last}; r{k}", **arrays)
                    self.assert_close(got, item, epsilons)

    def refuse(self, cases, **arrays):
        for text, words in cases.items():
            with self.subTest(text), self.assertRaises(RuntimeError) as raised:
                ours(text, **arrays)
            self.assertIn(words, str(getattr(raised, "exception", "")), text)
