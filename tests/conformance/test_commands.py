"""Usage: test_commands.py ANYGPU ANYGPU_FAULTY"""

import contextlib
import json
import os
import pty
import subprocess
import sys
import unittest

ANYGPU, FAULTY = (os.path.abspath(path) for path in sys.argv[1:3])
QUICK = ("check", "--device", "cpu", "--quick")
SMALL = ("bench", "--device", "cpu", "--quick")


def run(*words, fault=""):
    environment = {**os.environ, "PLANTED_FAULT": fault}
    return subprocess.run(words, env=environment, capture_output=True, text=True)


class Check(unittest.TestCase):
    def test_each_planted_fault_is_found(self):
        faults = {
            "unwritten": ("layouts", "2051 of 2051 are wrong"),
            "overrun": ("layouts", "wrote outside the output, 2051 elements from its first"),
            "changed input": ("layouts", "changed an input"),
            "inexact": ("reals", "cbrt(x)"),
            "zero's sign": ("reals", "gives 0, not -0"),
            "lost terms": ("reductions", "sum of dense"),
            "tf32": ("matmul", "limit 16"),
            "twiddles": ("fft", "fft of dense"),
            "loose solve": ("solve", "|b - A x|"),
            "silent info": ("solve", "inv of [[0]] and [[2]]"),
            "wrong triangle": ("cholesky", "info is -1, not 0"),
            "long columns": ("qr", "|I - Q^H Q|"),
            "other signs": ("qr", "R's signs"),
            "falling": ("eigh", "do not rise"),
            "squared": ("svd", "a value's error"),
            "one eigenvalue": ("eig", "|sum(w) - trace(A)|"),
            "units": ("lstsq", "(badly scaled): the rank is", "32 lstsq of .3.6x4"),
            "overflow": ("norms", "is inf, not", "32 vector_norm .2."),
            "lost carry": ("scan", "cumsum of dense (2, 9001)"),
            "lost element": ("sort", "sort of tied"),
            "unstable": ("sort", "argsort: "),
            "silent index": ("indexing", "gave status 0"),
            "short seed": ("random", "uniform (3, 1001)"),
        }
        for fault, (group, words, *case) in faults.items():
            with self.subTest(fault):
                cases = ("--case", *case) if case else ("--quick",)
                command = (FAULTY, "check", "--device=cpu", "--jobs=1", "--group", group, *cases)
                self.assertEqual(run(*command).returncode, 0)
                done = run(*command, fault=fault)
                failures = [line for line in done.stdout.splitlines() if "FAILED" in line]
                self.assertEqual(done.returncode, 1)
                self.assertIn(words, "\n".join(failures))
                self.assertRegex(
                    done.stdout, rf"\n\d+ passed, {len(failures)} failed, 0 skipped\n$"
                )

    def test_failures_in_json(self):
        done = run(FAULTY, *QUICK, "--jobs=1", "--group=layouts", "--json", fault="unwritten")
        report = json.loads(done.stdout)
        self.assertGreater(report["failed"], 0)
        self.assertEqual(len(report["groups"][0]["failures"]), report["failed"])

    def test_seed_alone_decides_the_report(self):
        def groups(*words):
            report = json.loads(run(ANYGPU, *QUICK, "--json", *words).stdout)
            return [{**group, "seconds": 0} for group in report["groups"]]

        serial = groups("--jobs", "1")
        self.assertEqual(serial, groups("--jobs", "5"))
        self.assertNotEqual(serial, groups("--seed", "2"))
        listed = run(ANYGPU, "check", "--list").stdout.splitlines()
        by_default = [line.split()[0] for line in listed if "(--long)" not in line]
        self.assertEqual([group["name"] for group in serial], by_default)

    def test_cases_are_chosen_by_name(self):
        faulty = (FAULTY, *QUICK, "--jobs=1", "--group=solve", "--case")
        self.assertEqual(run(*faulty, "^float32 solve of", fault="loose solve").returncode, 1)
        self.assertEqual(run(*faulty, "inv|det", fault="loose solve").returncode, 0)
        done = run(*faulty, "no such case")
        self.assertEqual(done.returncode, 1)
        self.assertIn("no case matches", done.stderr)

    def test_wrong_usage(self):
        for words in (
            ["--group", "fft,nope"],
            ["--case", "("],
            ["--jobs", "0"],
            ["--seed", "-1"],
            ["--device"],
            ["x"],
        ):
            with self.subTest(words):
                self.assertEqual(run(ANYGPU, "check", *words).returncode, 2)
        self.assertEqual(run(ANYGPU, "check", "--device", "nope").returncode, 1)

    def test_help(self):
        for command in ("check", "bench"):
            done = run(ANYGPU, command, "--help")
            self.assertEqual(done.returncode, 0)
            self.assertIn("--json", done.stdout)


class Bench(unittest.TestCase):
    def test_every_case_runs(self):
        for table in ("gpu", "cpu"):
            done = run(ANYGPU, *SMALL, "--table", table, "--json")
            self.assertEqual(done.returncode, 0, done.stdout)
            cases = json.loads(done.stdout)["cases"]
            self.assertGreater(len(cases), 5)
            self.assertTrue(all(case["ms"] > 0 for case in cases))

    def test_a_wrong_result_has_no_time(self):
        for fault, name in (
            ("wrong sum", "add"),
            ("tf32", "matmul-f32"),
            ("lost terms", "sum"),
            ("wrong sum", "add-bytecode"),
            ("loose solve", "solve"),
            ("long columns", "qr"),
            ("lost carry", "cumsum"),
            ("lost element", "sort"),
        ):
            with self.subTest(fault):
                done = run(FAULTY, *SMALL, "--table=gpu", "--case", name, "--json", fault=fault)
                case = json.loads(done.stdout)["cases"][-1]
                self.assertEqual(done.returncode, 1)
                self.assertRegex(case["failed"], "element|residual")
                self.assertNotIn("ms", case)

    def test_wrong_usage(self):
        for words in (["--case", "sum,nope"], ["--table", "tpu"], ["--case"], ["x"]):
            with self.subTest(words):
                self.assertEqual(run(ANYGPU, *SMALL, *words).returncode, 2)


class Progress(unittest.TestCase):
    RUNS = (
        ((*QUICK, "--group=qr,eig", "--json"), "qr, case 2: float32 qr"),
        ((*SMALL, "--case=sum", "--json"), "measuring sum"),
    )

    def test_a_terminal_sees_it_and_it_is_wiped(self):
        for words, progress in self.RUNS:
            with self.subTest(words):
                screen, terminal = pty.openpty()
                with subprocess.Popen([ANYGPU, *words], stdout=terminal, stderr=terminal):
                    os.close(terminal)
                    shown = b""
                    with contextlib.suppress(OSError):  # as the terminal's end is reported
                        while more := os.read(screen, 4096):
                            shown += more
                os.close(screen)
                self.assertIn(progress, shown.decode())
                lines = [line.split("\r\033[K")[-1] for line in shown.decode().split("\r\n")]
                self.assertIn("device", json.loads("".join(lines)))

    def test_a_pipe_does_not(self):
        for words, _ in self.RUNS:
            self.assertEqual(run(ANYGPU, *words).stderr, "")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
