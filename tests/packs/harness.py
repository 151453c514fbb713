"""What the tests of packs share. Each runs as

python3 test_NAME.py COMMAND TOY_PLUGIN [unittest's arguments]
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

COMMAND = os.path.abspath(sys.argv.pop(1))
TOY_FOLDER = Path(sys.argv.pop(1)).absolute().parent

SMALL_FFT = "fft(empty(64, complex64))"
LARGE_FFT = "fft(empty((1024, 1024), complex64))"
NO_COMPILER = {"ANYGPU_DISABLE": "toycc"}


class PackTest(unittest.TestCase):
    """Each test runs in a folder of its own, where packs are looked for."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.runs = 0

    def command(self, *args, status=0, **variables):
        """Runs with an empty cache, and notes in `events` what the toy plugin was asked."""
        self.runs += 1
        diary = Path(f"diary{self.runs}").absolute()
        diary.touch()
        settings = {
            "ANYGPU_PLUGIN_PATH": f"{os.getcwd()}:{TOY_FOLDER}",
            "ANYGPU_CACHE_DIR": f"{os.getcwd()}/cache{self.runs}",
            "ANYGPU_COMPILE": "",
            "DEVICE_SELECTOR": "toy",
            "MOCK_toy": "gpu",
            "TOY_DIARY": str(diary),
        }
        done = subprocess.run(
            [COMMAND, *args], capture_output=True, text=True, env=os.environ | settings | variables
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.events = [line.split() for line in diary.read_text().splitlines()]
        return done

    def seen(self, kind):
        return [detail for event, detail, _ in self.events if event == kind]

    def precompile(self, *args, **options):
        return self.command("precompile", *args, **options)

    def eval(self, text, *args, **options):
        return self.command("eval", text, *args, **options)
