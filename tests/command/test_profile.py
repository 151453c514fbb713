"""ANYGPU_PROFILE, which any program obeys."""

import fcntl
import json
import os
import unittest
from pathlib import Path

from harness import CommandTest

TEXT = "m = ones((40, 40)); sum(m @ m)"


class Profile(CommandTest):
    def profile(self, path, **options):
        return self.eval(TEXT, env=os.environ | {"ANYGPU_PROFILE": path}, **options)

    def test_it_has_each_step_as_a_trace_event(self):
        Path("p.json").write_text("an older and much longer file " * 1000)
        self.profile("p.json")
        track, *steps = json.loads(Path("p.json").read_text())
        self.assertEqual((track["ph"], track["name"]), ("M", "thread_name"))
        self.assertRegex(track["args"]["name"], r"^\w+:\d+ \(.+\)$")
        names = [step["name"].split()[0] for step in steps]
        self.assertEqual(names, ["elementwise", "matmul", "reduction", "download"])
        self.assertEqual([step["args"]["bytes"] for step in steps], [12800, 38400, 12808, 8])
        for step, later in zip(steps, steps[1:], strict=False):
            self.assertEqual((step["ph"], step["tid"]), ("X", track["tid"]))
            self.assertTrue(step["args"]["implementation"])
            self.assertLess(step["ts"], step["ts"] + step["dur"])
            self.assertLess(step["ts"], later["ts"])

    def test_a_file_that_another_process_writes_is_left_alone(self):
        with open("p.json", "w") as theirs:
            fcntl.flock(theirs, fcntl.LOCK_EX)
            print("theirs", file=theirs, flush=True)
            self.profile("p.json")
        self.assertEqual(Path("p.json").read_text(), "theirs\n")
        (own,) = Path().glob("p.json.*")
        self.assertEqual(len(json.loads(own.read_text())), 5)

    def test_a_file_that_cannot_be_written_is_an_error(self):
        done = self.profile("absent/p.json", status=1)
        self.assertRegex(done.stderr, "ANYGPU_PROFILE names 'absent/p.json'.*No such file")


if __name__ == "__main__":
    unittest.main()
