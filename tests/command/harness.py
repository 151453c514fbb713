"""What the tests of the command share. Each runs as

    python3 test_NAME.py COMMAND [unittest's arguments]

on the device that ANYGPU_TEST_DEVICE selects, by default the CPU.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


def skip_all(reason):
    print(reason)
    sys.exit(77)


try:
    import numpy as np
except ImportError:
    skip_all("NumPy is not installed")

COMMAND = os.path.abspath(sys.argv.pop(1))
DEVICE = os.environ.get("ANYGPU_TEST_DEVICE") or "cpu"


def cases(text):
    return [case.strip() for line in text.splitlines() for case in line.split(";") if case.strip()]


def data_folder():
    if not os.environ.get("ANYGPU_TEST_DATA"):
        skip_all("ANYGPU_TEST_DATA is not set")
    return Path(os.environ["ANYGPU_TEST_DATA"]).absolute()


def is_built(feature):
    """Whether the command has this optional format. FORMATS lists them, and unset means all."""
    return feature in os.environ.get("FORMATS", feature).split()


def needs(feature):
    return unittest.skipUnless(is_built(feature), f"the command is built without {feature}")


class CommandTest(unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def command(self, *args, status=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([COMMAND, *args], stderr=subprocess.PIPE, text=True, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def eval(self, *args, **options):
        return self.command("eval", "--device", DEVICE, *args, **options)

    def printed(self, *args):
        return self.eval(*args).stdout.removesuffix("\n")

    def computed(self, *args):
        self.eval(*args, "-o", "result.npy")
        return np.load("result.npy")

    def assert_refused(self, words, *args, status=1, **options):
        """eval fails with these words, prints no value, and changes no file."""
        before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
        done = self.eval(*args, status=status, **options)
        self.assertIn(words, done.stderr)
        self.assertEqual(done.stdout, "")
        after = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
        self.assertEqual(after, before)

    def assert_same(self, got, expected):
        self.assertEqual(got.dtype, expected.dtype.newbyteorder("="))
        self.assertEqual(got.shape, expected.shape)
        np.testing.assert_array_equal(got, expected)

    def assert_as_numpy(self, texts, arrays, synonyms=None, epsilons=32):
        """Runs them all as the statements of one text, and NumPy each, or its synonym."""
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        self.eval(
            "\n".join(f"r{k} = {text}" for k, text in enumerate(texts)),
            *(f"{name}={name}.npy" for name in arrays),
            *(word for k in range(len(texts)) for word in ("-o", f"r{k}=r{k}.npy")),
        )
        names = vars(np) | arrays | {"np": np, "fft": np.fft, "abs": np.abs, "round": np.round}
        names |= {"min": np.min, "max": np.max}
        for k, text in enumerate(texts):
            with self.subTest(text):
                got = np.load(f"r{k}.npy")
                expected = np.asarray(eval((synonyms or {}).get(text, text), names))
                self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
                if got.dtype.kind in "fc":
                    error = epsilons * np.finfo(got.dtype).eps
                    np.testing.assert_allclose(got, expected, error, error * 4)
                else:
                    np.testing.assert_array_equal(got, expected)


class TableTest(CommandTest):
    def read(self, text, *options, name="t.csv", warns=""):
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        done = self.eval("t", f"t={name}", "-o", "t.npy", *options)
        self.assertIn(warns, done.stderr)
        self.assertEqual(bool(done.stderr), bool(warns), done.stderr)
        return np.load("t.npy")

    def assert_reads(self, text, expected, *options, **how):
        with self.subTest(text, options=options):
            self.assert_same(self.read(text, *options, **how), np.array(expected, float))

    def assert_unread(self, text, words, *options, status=1):
        with self.subTest(text, options=options):
            Path("t.csv").write_text(text)
            self.assert_refused(words, "t", "t=t.csv", *options, status=status)
