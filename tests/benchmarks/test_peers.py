"""tools/peers.py, on the CPU at tiny sizes. Arguments: the command, and the one with faults."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

if not importlib.util.find_spec("numpy"):
    print("needs NumPy")
    sys.exit(77)

ROOT = Path(__file__).resolve().parents[2]
ANYGPU, FAULTY = (os.path.abspath(path) for path in sys.argv[1:3])
SMALL = ("--anygpu", ANYGPU, "--device=cpu", "--table=gpu", "--quick", "--portable=none")
SWEEP = r"--sweep=^reduce: var\(a\) |^sort: argsort.*int32|cholesky.*12x12|^growth: sum"
VAR, ARGSORT = "reduce: var(a) float32 2^26", "sort: argsort(a) int32 2^24"
HANGING_PEER = """
import time
__version__ = "0"
get_num_threads = lambda: 1
def evaluate(text, names, out):
    return names["a"] + names["b"] if text == "a + b" else time.sleep(600)
"""

sys.path.insert(0, str(ROOT / "tools"))
import numpy as np  # noqa: E402
from peers_lib import programs, sweeps, verify  # noqa: E402


def peers(*words, **environment):
    words = [sys.executable, "-B", ROOT / "tools/peers.py", *words]
    return subprocess.run(words, env={**os.environ, **environment}, capture_output=True, text=True)


class SavedRun(unittest.TestCase):
    """Its tests share one run of the chosen cases."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.saved = cls.folder / "run.json"
        cls.done = peers(*SMALL, *cls.chosen, "--peers=numpy", "--json", cls.saved)

    def figures(self):
        return json.loads(self.saved.read_text())

    def changed(self, figures):
        path = self.folder / "changed.json"
        path.write_text(json.dumps(figures))
        return path


class Tool(SavedRun):
    chosen = ("--case=add,qr", SWEEP)

    def test_every_case_gets_a_ratio(self):
        self.assertEqual(self.done.returncode, 0, self.done.stderr)
        comparisons = self.figures()["comparisons"]
        self.assertEqual(len(comparisons), 5)
        for c in comparisons:
            self.assertEqual(c["other"], "NumPy")
            self.assertAlmostEqual(c["ratio"], c["other_ms"] / c["ms"])

    def test_a_wrong_result_gets_no_time(self):
        figures, again = self.figures(), self.folder / "again.json"
        figures["peers"][VAR]["NumPy"]["samples"][0] *= 1.001
        against = ("--against", self.changed(figures), "--json", again)
        done = peers(*SMALL, SWEEP, *against)
        ours = json.loads(again.read_text())["anygpu"]
        self.assertEqual(done.returncode, 1)
        self.assertIn(f"anygpu failed on {VAR}: the result differs", done.stdout)
        self.assertIsNone(ours[VAR]["ms"])
        self.assertGreater(ours[ARGSORT]["ms"], 0)

    def test_a_crash_loses_one_case(self):
        path = self.folder / "crashed.json"
        options = ("--device=cpu", "--quick", "--case=add-into,sum", "--peers=numpy")
        done = peers("--anygpu", FAULTY, "--json", path, *options, PLANTED_FAULT="crash")
        lost, kept = json.loads(path.read_text())["comparisons"]
        self.assertEqual(done.returncode, 1)
        self.assertIn("anygpu failed on add-into", done.stdout)
        self.assertEqual(lost["verdict"], "not measured")
        self.assertGreater(kept["ratio"], 0)

    def test_the_page_changes_only_in_the_runs_regions(self):
        figures = self.figures()
        for case, peer_ms in ("add", 1), ("qr", 4), (VAR, 1.5), (ARGSORT, 2):
            figures["anygpu"][case]["ms"], figures["peers"][case]["NumPy"]["ms"] = 2, peer_ms
        page = Path(shutil.copy(ROOT / "docs/performance.md", self.folder))
        before = page.read_text(encoding="utf-8")
        for _ in range(2):
            done = peers("--write", self.changed(figures), "--page", page)
            self.assertEqual(done.returncode, 0, done.stderr)
        after = page.read_text(encoding="utf-8")
        self.assertEqual(after.count("| 2.00 | 1.00 NumPy | **0.500** | loss | 0.98 |"), 1)
        self.assertIn("wins: 1, ties: 0, losses: 1", after)
        self.assertIn("| `var(a)`, 35 | 2.00 | 1.50 NumPy | 0.750 |", after)
        self.assertNotIn("| `argsort(a)`, 33", after)
        self.assertEqual(after.split("<!-- gpu-table")[0], before.split("<!-- gpu-table")[0])
        self.assertEqual(after.split("\n## CPU")[1], before.split("\n## CPU")[1])
        chart = ElementTree.parse(page.with_suffix(".svg"))
        self.assertEqual(len(chart.findall("{*}circle")), 3)
        self.assertIn("0.500", [text.text for text in chart.findall("{*}text")])

    def test_a_hung_peer_loses_one_case(self):
        (self.folder / "numexpr.py").write_text(HANGING_PEER)
        path = self.folder / "hung.json"
        options = ("--anygpu", ANYGPU, "--device=cpu", "--quick", "--case=add-into,fused")
        chosen = ("--peers=numexpr,numpy", "--limit=3", "--json", path)
        done = peers(*options, *chosen, PYTHONPATH=str(self.folder))
        times = json.loads(path.read_text())["peers"]
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("numexpr failed on fused: no answer in 3 s", done.stdout)
        self.assertGreater(times["fused"]["NumPy"]["ms"], 0)
        self.assertGreater(times["add-into"]["numexpr"]["ms"], 0)

    def test_two_builds_are_compared(self):
        path = self.folder / "builds.json"
        options = ("--case=add,sum", "--baseline", FAULTY, "--json", path)
        done = peers(*SMALL, *options, PLANTED_FAULT="lost terms")
        figures = json.loads(path.read_text())
        self.assertIn("the baseline failed on sum", done.stdout)
        self.assertGreater(figures["baseline"]["add"]["ms"], 0)
        figures["anygpu"]["add"]["ms"] = 1.04 * figures["baseline"]["add"]["ms"]
        self.assertIn("than the baseline: add.", peers("--show", self.changed(figures)).stdout)

    def test_bad_arguments_are_named(self):
        (self.folder / "bare.md").write_text("# No regions\n")
        for words, message in [
            ((*SMALL, "--sweep=("), "not a regular expression"),
            ((*SMALL, "--sweep=no such"), "no case is chosen"),
            ((*SMALL, "--program=cg,nope"), "no program is named 'nope'"),
            ((*SMALL, "--idiom=24-26"), "no idiom is named 26"),
            ((*SMALL, "--expression", "a + 1", "a=[2,]"), "is not an input such as"),
            ((*SMALL, "--expression", "a +", "a=[2]"), "is not an expression"),
            ((*SMALL, "--baseline", self.folder / "absent"), "No such file"),
            (("--write", self.saved, "--section=gpu-idioms"), "no figures for gpu-idioms"),
            (("--write", self.changed([])), "is not a file that --json wrote"),
            (("--write", self.saved, "--page", self.folder / "bare.md"), "lacks the lines"),
        ]:
            done = peers(*words)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, done.stderr)


@unittest.skipUnless(importlib.util.find_spec("scipy"), "needs SciPy")
class Programs(SavedRun):
    expression = ("y = x * w; sum(y[i], axis=1)", "x=[1K,7]", "w=[7]", "i=int32[9]:indices")
    chosen = ("--program", "--idiom", "--expression", *expression)

    def test_every_result_agrees_with_numpys(self):
        self.assertEqual(self.done.returncode, 0, self.done.stdout)
        self.assertEqual(len(self.figures()["comparisons"]), 18 + 27 + 1)
        for c in self.figures()["comparisons"]:
            with self.subTest(c["case"]):
                self.assertEqual(c["other"], "NumPy", self.figures()["peers"][c["case"]])
                self.assertGreater(self.figures()["anygpu"][c["case"]]["steps"], 0)

    def test_each_checksum_is_numpys(self):
        for name in programs.PROGRAMS:
            with self.subTest(name):
                (ours,) = self.figures()["anygpu"][f"{name} tiny"]["samples"]
                (numpys,) = self.figures()["peers"][f"{name} tiny"]["NumPy"]["samples"]
                limit = {"montecarlo": 2e-2, "mlp16": 2e-3}.get(name, 1e-5)
                self.assertLess(abs(ours / numpys - 1), limit)

    def test_a_wrong_checksum_gets_no_time(self):
        figures = self.figures()
        figures["peers"]["cg tiny"]["NumPy"]["samples"][0] *= 1.001
        done = peers(*SMALL, "--program=cg,heat", "--against", self.changed(figures))
        self.assertEqual(done.returncode, 1)
        self.assertIn("anygpu failed on cg tiny: the result differs", done.stdout)
        self.assertIn("| all | 1 of 2 |", done.stdout)

    def test_one_section_is_written_with_its_geometric_mean(self):
        figures = self.figures()
        for number, name in enumerate(programs.PROGRAMS):
            figures["anygpu"][f"{name} tiny"]["ms"] = 1
            figures["peers"][f"{name} tiny"]["NumPy"]["ms"] = 8 if number % 2 else 0.5
        page = Path(shutil.copy(ROOT / "docs/performance.md", self.folder))
        before = page.read_text(encoding="utf-8").split("<!-- end of gpu-programs")
        peers("--write", self.changed(figures), "--section=gpu-programs", "--page", page)
        after = page.read_text(encoding="utf-8").split("<!-- end of gpu-programs")
        self.assertIn("| all | 18 of 18 | 2.00 | 0.500 |", after[0])
        self.assertEqual(after[1], before[1])
        self.assertFalse(page.with_suffix(".svg").exists())


class UserKernels(unittest.TestCase):
    def test_they_agree_with_openmp(self):
        options = ("--anygpu", ANYGPU, "--device=cpu", "--quick", "--peers=none")
        done = peers(*options, "--sweep=^kernels")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual(done.stdout.count("% | OpenMP |"), 5, done.stdout)


class Checks(unittest.TestCase):
    def test_the_odd_one_out_loses_its_time(self):
        right = replace(verify.sampled(np.float32([1, 2, 3])), ms=1)
        wrong = [np.float32([1, 2, 3.01]), np.float32([1, 2, np.nan]), np.float64([1, 2, 3])]
        for values in wrong:
            odd = replace(verify.sampled(values), ms=1)
            self.assertIsNone(verify.confirmed(odd, {"one": right, "other": right}).ms)
            self.assertEqual(verify.confirmed(right, {"one": odd, "other": right}).ms, 1)

    def test_a_loose_factorisation_is_refused(self):
        a = np.random.default_rng(1).random((8, 8), np.float32)
        q, r = np.linalg.qr(a)
        verify.factorisation("qr", [a], [q, r])
        with self.assertRaises(verify.WrongResult):
            verify.factorisation("qr", [a], [q, r * 1.001])

    def test_no_two_cases_share_a_name(self):
        for table in "gpu", "cpu":
            names = [case.name for case in sweeps.chosen(table, "", False)]
            self.assertEqual(len(set(names)), len(names))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
