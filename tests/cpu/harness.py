"""Runs expressions on the CPU device through the command, and the same text through NumPy."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
except ImportError:
    print("skipped: needs NumPy")
    sys.exit(77)

random = np.random.default_rng(1)


def sample(shape, dtype):
    """Normal numbers, or for integers small ones, so that there are ties."""
    kind = np.dtype(dtype).kind
    if kind in "biu":
        return random.integers(0, 2 if kind == "b" else 100, shape).astype(dtype)
    values = random.standard_normal(shape)
    return (values + 1j * random.standard_normal(shape) if kind == "c" else values).astype(dtype)


def run(texts, arrays, disable="", threads=3):
    """The value of each text, and the command's account of what ran."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        statements = "\n".join(f"result{i} = {text}" for i, text in enumerate(texts))
        command = [os.environ["ANYGPU_COMMAND"], "eval", "--device=cpu", "--explain", statements]
        for key, array in arrays.items():
            np.save(folder / key, array)
            command.append(f"{key}={folder / key}.npy")
        for i in range(len(texts)):
            command += ["-o", f"result{i}={folder}/result{i}.npy"]
        settings = {
            "ANYGPU_DISABLE": disable,
            "OMP_NUM_THREADS": str(threads),
            "OMP_WAIT_POLICY": "passive",  # there may be more threads than cores
        }
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        if done.returncode != 0:
            raise AssertionError(done.stderr)
        return [np.load(folder / f"result{i}.npy") for i in range(len(texts))], done.stderr


def reference(text, arrays):
    """NumPy's value, with inexact arrays widened to double precision."""
    wide = {
        key: x.astype(np.promote_types(x.dtype, "f8")) if x.dtype.kind in "fc" else x
        for key, x in arrays.items()
    }
    return np.asarray(eval(text, vars(np) | vars(np.fft) | wide))


class Case(unittest.TestCase):
    def assert_same_bits(self, texts, results, others):
        for text, result, other in zip(texts, results, others, strict=True):
            self.assertEqual(result.shape, other.shape, text)
            self.assertTrue(result.tobytes() == other.tobytes(), f"{text} changed its bits")

    def assert_right(self, texts, arrays, results, epsilons=0):
        """Errors are measured against the largest element of the result."""
        for text, result in zip(texts, results, strict=True):
            expected = reference(text, arrays)
            message = f"{text} as {result.dtype}"
            self.assertEqual(result.shape, expected.shape, message)
            if epsilons == 0 or result.dtype.kind in "biu":
                np.testing.assert_array_equal(result, expected.astype(result.dtype), message)
            else:
                limit = epsilons * np.finfo(result.dtype).eps * abs(expected).max()
                self.assertLessEqual(abs(result - expected).max(), limit, message)
