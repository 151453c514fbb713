"""Output files appear whole and together, or not at all."""

import os
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from harness import COMMAND, DEVICE, CommandTest, np


class Outputs(CommandTest):
    def setUp(self):
        super().setUp()
        np.save("old.npy", np.arange(3))

    def test_named_and_last_values(self):
        args = "-o", "a=a.npy", "-o", "./b=c.npy", "-o", "x=old.npy"
        done = self.eval("a = x * 2; x = x[::-1]; sum(a)", "x=old.npy", *args)
        self.assertEqual(done.stdout, "")
        self.assertEqual(sorted(os.listdir()), ["a.npy", "b=c.npy", "old.npy"])
        self.assert_same(np.load("a.npy"), np.array([0, 2, 4]))
        self.assert_same(np.load("b=c.npy"), np.array(6))
        self.assert_same(np.load("old.npy"), np.array([2, 1, 0]))

    def test_links_and_permissions_are_kept(self):
        os.chmod("old.npy", 0o604)
        os.symlink("old.npy", "link.npy")
        self.eval("5", "-o", "link.npy", "-o", "new.npy", umask=0o027)
        self.assertEqual(np.load("old.npy"), 5)
        self.assertTrue(Path("link.npy").is_symlink())
        self.assertEqual(os.stat("old.npy").st_mode & 0o777, 0o604)
        self.assertEqual(os.stat("new.npy").st_mode & 0o777, 0o640)

    def test_one_failure_writes_nothing(self):
        os.mkdir("folder.npy")
        good = "a = 1; h = bfloat16(1); a", "-o", "old.npy", "-o", "a=new.npy", "-o"
        self.assert_refused("no form for bfloat16", *good, "h=h.npy")
        self.assert_refused("`b` is not a name", *good, "b=b.npy")
        self.assert_refused("cannot write absent/a.npy: No such file", *good, "absent/a.npy")
        self.assert_refused("not a regular file", *good, "folder.npy")
        self.assert_refused("two outputs go to", *good, "./new.npy", status=2)

    def test_a_write_that_fails_halfway_leaves_the_old_file(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 23, 1 << 23))

        self.assert_refused(
            "File too large", "zeros(2**21)", "-o", "old.npy", preexec_fn=limit_files
        )

    def start_waiting(self, *args):
        """Gives eval, and the pipe that it is waiting to read x from with its outputs open."""
        os.mkfifo("pipe.npy")
        process = subprocess.Popen(
            [COMMAND, "eval", "--device", DEVICE, "x", "x=pipe.npy", *args], stderr=subprocess.PIPE
        )
        return process, Path("pipe.npy").open("wb")

    def test_a_signal_leaves_no_temporary(self):
        process, pipe = self.start_waiting("-o", "new.npy")
        with process, pipe:
            self.assertEqual(len(os.listdir()), 3)
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(sorted(os.listdir()), ["old.npy", "pipe.npy"])

    def test_a_failed_rename_takes_the_others_back(self):
        process, pipe = self.start_waiting("-o", "new.npy", "-o", "late.npy")
        with process, pipe:
            os.mkdir("late.npy")
            pipe.write(Path("old.npy").read_bytes())
            pipe.close()
            self.assertIn(b"cannot write late.npy", process.stderr.read())
        self.assertEqual(process.returncode, 1)
        self.assertEqual(sorted(os.listdir()), ["late.npy", "old.npy", "pipe.npy"])


unittest.main()
