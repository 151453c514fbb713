"""The command's files are old or new, and whole, wherever the disk fills or the process is killed.

strace fails each system call that can change a file, or kills the process as it makes the call.
Usage: test_writing.py COMMAND [unittest's arguments]
"""

import collections
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

COMMAND = os.path.abspath(sys.argv.pop(1))
CHANGES = (
    "/^(openat|p?writev?|pwrite64|close|f(data)?sync|rename(at2?)?|mkdir(at)?|fchmod|unlink.*)$"
)
FULL, KILL = "error=ENOSPC", "signal=KILL"
OLD = b"old"
KERNEL = "AG_KERNEL void twice(ag_position i, AG_GLOBAL float *x) { x[i] *= 2; }"
PARTIAL = ".anygpu-partial-"


class Writing(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name).resolve()
        self.place = self.root / "place"
        self.environment = os.environ | {
            "DEVICE_SELECTOR": "cpu",
            "ANYGPU_CACHE_DIR": str(self.place / "cache"),
            "TMPDIR": str(self.place / "tmp"),
            "ASAN_OPTIONS": "detect_leaks=0",  # which needs to trace the process itself
        }

    def prepare(self, old_files):
        shutil.rmtree(self.place, ignore_errors=True)
        (self.place / "tmp").mkdir(parents=True)
        for name in old_files:
            (self.place / name).write_bytes(OLD)

    def run_in_place(self, *words, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options
        return subprocess.run(
            words, cwd=self.place, env=self.environment, text=True, check=False, **options
        )

    def run_traced(self, args, *options):
        trace = ["strace", "-y", "-o", self.root / "trace", "-e", f"trace={CHANGES}", *options]
        return self.run_in_place(*trace, COMMAND, *args)

    def files(self):
        paths = (path for path in self.place.rglob("*") if path.is_file())
        return {str(path.relative_to(self.place)): path.read_bytes() for path in paths}

    def partial(self):
        return list(self.place.rglob(PARTIAL + "*"))

    def points(self, args):
        """Runs with no fault, and lists the calls that touch the place: each a name and a count."""
        done = self.run_traced(args)
        self.assertEqual(done.returncode, 0, done.stderr)
        counts, points = collections.Counter(), []
        for line in (self.root / "trace").read_text().splitlines():
            call = line.partition("(")[0]
            counts[call] += 1
            if str(self.place) in re.sub(r"AT_FDCWD<[^>]*>, \"/", "", line) or "rename" in call:
                points.append((call, counts[call]))
        self.assertGreater(len(points), 10)
        return points

    def sweep(self, args, old_files, outputs):
        self.prepare(old_files)
        before = self.files()
        points = self.points(args)
        after = self.files()
        self.assertLessEqual(set(outputs), set(after))
        print(f"{self.id()}: {len(points)} points")
        for call, count in points:
            faults = [f"{KILL}:when={count}"]
            if not call.startswith("unlink"):
                faults += [f"{FULL}:when={count}"]
            for fault in faults:
                with self.subTest(call=call, fault=fault):
                    self.prepare(old_files)
                    done = self.run_traced(args, "-e", f"inject={call}:{fault}")
                    self.assert_whole(before, after)
                    if fault.startswith(KILL):
                        self.assertEqual(done.returncode, -signal.SIGKILL)
                        self.assert_recovers(args, after)
                    else:
                        self.assert_all_or_none(done, outputs, before, after)

    def assert_whole(self, before, after):
        now = self.files()
        for name in before.keys() | after.keys():
            self.assertTrue(now.get(name) in (before.get(name), after.get(name)), name)

    def assert_all_or_none(self, done, outputs, before, after):
        now = self.files()
        self.assertIn(done.returncode, (0, 1), done.stderr)
        if done.returncode:
            self.assertRegex(done.stderr, "No space left|File too large")
        for name in outputs:
            self.assertTrue(now.get(name) == (before if done.returncode else after).get(name), name)
        self.assertLessEqual(now.keys(), before.keys() | after.keys())
        self.assertEqual(self.partial(), [])

    def assert_recovers(self, args, after):
        """Two days on, the same command does its work and removes what was left."""
        for path in self.place.rglob("*"):
            os.utime(path, (time.time() - 2 * 24 * 60 * 60,) * 2)
        done = self.run_in_place(COMMAND, *args)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertTrue(self.files() == after, sorted(self.files()))
        self.assertEqual(self.partial(), [])


class Outputs(Writing):
    def test_several_outputs(self):
        outputs = ["a.npy", "b.csv", "c.npy"]
        text = "a = arange(2000); b = a[:9] / 2; c = -a"
        args = ["eval", text, *(word for name in outputs for word in ("-o", f"{name[0]}={name}"))]
        self.sweep(args, ["a.npy", "c.npy"], outputs)

    def test_an_archive_and_a_compressed_file(self):
        outputs = ["a.npz", "b.csv.gz"]
        args = ["eval", "a = arange(2000); b = a / 7", "-o", "a=a.npz", "-o", "b=b.csv.gz"]
        self.prepare([])
        if "built without" in self.run_in_place(COMMAND, *args).stderr:
            self.skipTest("the command is built without libzip or zlib")
        self.sweep(args, outputs, outputs)

    def test_recent_and_foreign_files_stay(self):
        kept = [PARTIAL + "1-0", "anygpu-notes"]
        self.prepare(kept)
        os.utime(self.place / "anygpu-notes", (0, 0))
        (self.root / "linked").mkdir()
        (self.root / "linked" / "data").write_bytes(OLD)
        os.utime(self.root / "linked" / "data", (0, 0))
        link = self.place / (PARTIAL + "link")
        link.symlink_to(self.root / "linked")
        os.utime(link, (0, 0), follow_symlinks=False)
        self.assertEqual(self.run_in_place(COMMAND, "eval", "1", "-o", "a.npy").returncode, 0)
        self.assertEqual(sorted(self.files()), sorted([*kept, "a.npy"]))
        self.assertTrue((self.root / "linked" / "data").exists())

    def test_a_full_standard_output(self):
        self.prepare([])
        for args in (["eval", "1"], ["eval", "arange(999) / 7"], ["devices"], ["cache"], ["-h"]):
            with self.subTest(args), Path("/dev/full").open("wb") as full:
                done = self.run_in_place(COMMAND, *args, stdout=full)
                self.assertEqual(done.returncode, 1)
                self.assertIn("cannot write the output: No space left", done.stderr)


class Packs(Writing):
    def precompile_arguments(self):
        source = self.root / "twice.kernel"
        source.write_text(KERNEL)
        return ["precompile", "--kernels", source, "--jobs", "1", "-o", "made.agpack"]

    def test_a_pack_with_its_compiler_and_cache(self):
        self.sweep(self.precompile_arguments(), ["made.agpack"], ["made.agpack"])

    def test_short_writes(self):
        args = self.precompile_arguments()
        self.prepare(["made.agpack"])
        before = self.files()
        self.assertEqual(self.run_in_place(COMMAND, *args).returncode, 0)
        after = self.files()
        size = len(after["made.agpack"])
        for limit in (0, 1, size // 2, size - 1):

            def limit_files(limit=limit):
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

            (self.place / "made.agpack").write_bytes(OLD)
            done = self.run_in_place(COMMAND, *args, preexec_fn=limit_files)
            self.assertEqual(done.returncode, 1)
            self.assert_all_or_none(done, ["made.agpack"], before, after)


if not shutil.which("strace") or subprocess.run(["strace", "-o/dev/null", "true"]).returncode:
    print("strace is not installed, or may not trace")
    sys.exit(77)
unittest.main()
