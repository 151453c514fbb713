"""`anygpu precompile` and `anygpu cache`."""

import os
import unittest
from pathlib import Path

from harness import COMMAND, NO_COMPILER, SMALL_FFT, PackTest


class Precompile(PackTest):
    def test_it_starts_no_driver(self):
        self.assertEqual(self.precompile("toy:t3", MOCK_toy="").stdout, "toy-t3.agpack\n")
        self.assertEqual(self.seen("start"), [])

    def test_processes_share_the_work_and_give_the_same_file(self):
        self.precompile("toy:t2", "--jobs", "1", "-o", "one")
        compiled = len(self.seen("compile"))
        self.assertIn(f"modules     {compiled}\n", self.precompile("--show", "one").stdout)
        os.mkdir("tmp")
        self.precompile("toy:t2", "--jobs", "3", "-o", "three", ANYGPU_CACHE_DIR="", TMPDIR="tmp")
        self.assertEqual(len(self.seen("compile")), compiled)
        self.assertEqual(len({process for _, _, process in self.events}), 4)
        self.assertEqual(Path("one").read_bytes(), Path("three").read_bytes())
        self.assertEqual(os.listdir("tmp"), [])

    def test_a_cache_spares_the_compiles_but_is_not_needed(self):
        for _ in range(2):
            self.precompile("toy:t2", "-o", "cached", ANYGPU_CACHE_DIR="shared")
        self.assertEqual(self.seen("compile"), [])
        self.precompile("toy:t2", "-o", "uncached", ANYGPU_CACHE_DIR="/dev/null")
        self.assertEqual(Path("cached").read_bytes(), Path("uncached").read_bytes())

    def test_a_target_without_float64_gets_no_such_modules(self):
        for name in "F64", "C128":
            uses = f"#define AG_USES_{name} 1\n/*"  # just before the dialect
            self.precompile("toy:t1", TOY_FAILS=uses)
            self.precompile("toy:t2", TOY_FAILS=uses, status=1)

    def test_the_default_target_is_the_devices_even_if_the_compiler_does_not_list_it(self):
        self.assertEqual(self.precompile(TOY_TARGET="t7").stdout, "toy-t7.agpack\n")
        self.eval(SMALL_FFT, TOY_TARGET="t7", **NO_COMPILER)

    def test_a_users_expressions_run_specialised_with_no_compiler(self):
        work = {
            "sum(sin(a) * k + b, axis=0)": "a=float32[3000,20] b=int8[20] k=2",
            "a + b": "a=float16[300,300] b=float16[300,300].T",
            "a @ b": "a=float32[1024,512] b=float32[512,2048]",
            "tanh((a + 1) @ b + b[0])": "a=float32[100,40] b=float32[40,24]",
            "abs(rfft(a)) * s": "a=float64[512,2018] s=float32[]",
            "eigvalsh(inv(a))": "a=float64[100,100]",
        }
        words = [word for text, args in work.items() for word in ["-e", text, *args.split()]]
        self.precompile("toy:t2", "--no-generic", *words)
        for text in [
            "sum(sin(empty((3000, 20), float32)) * 7 + empty(20, int8), axis=0)",
            "empty((300, 300), float16) + empty((300, 300), float16).T",
            "empty((1024, 512), float32) @ empty((512, 2048), float32)",
            "b = empty((40, 24), float32); tanh((empty((100, 40), float32) + 1) @ b + b[0])",
            "abs(rfft(empty((512, 2018)))) * empty((), float32)",
            "eigvalsh(inv(empty((100, 100))))",
        ]:
            with self.subTest(text=text):
                self.eval(text, **NO_COMPILER)
        self.eval("cos(empty(8))", status=1, **NO_COMPILER)

    def test_arrays_larger_than_the_host_can_be_described(self):
        self.precompile("toy:t2", "--no-generic", "-e", "x + 1", "x=float32[1<<40]")

    def test_rebuilding_for_another_target_leaves_the_old_pack(self):
        self.precompile("toy:t2", "--no-generic", "-e", SMALL_FFT)
        self.precompile("--rebuild", "toy-t2.agpack", "toy:t3")
        for target in "t2", "t3":
            shown = self.precompile("--show", f"toy-{target}.agpack").stdout
            self.assertIn(f"toy:{target}\n", shown)
            self.assertIn(f"generic     no\nexpression  {SMALL_FFT}\n", shown)

    def test_a_failure_names_its_cause_and_leaves_the_old_file(self):
        Path("old").write_text("old")
        os.mkfifo("pipe")
        for words, args, variables in [
            ["toy cannot build for 't'; its targets are t1 t2 t3", ["toy:t"], {}],
            ["vulkan.so is not installed", ["vulkan:t2"], {}],
            ["install toycc", ["toy:t2"], NO_COMPILER],
            ["toycc cannot compile this", ["toy:t2"], {"TOY_FAILS": "fft_generic"}],
            ["expression 2 of the pack: line 1", ["toy:t2", "-e", "1", "-e", "sin(y)"], {}],
            ["cannot read absent", ["toy:t2", "--kernels", "absent"], {}],
            ["it is empty, or is not text", ["toy:t2", "--kernels", COMMAND], {}],
            ["no device matches", ["--device", "toy:5"], {}],
            ["cannot write absent/a", ["toy:t2", "-o", "absent/a"], {}],
            ["not a regular file", ["toy:t2", "-o", "pipe"], {}],
            ["old is not a pack", ["--rebuild", "old"], {}],
            ["cannot open absent", ["--rebuild", "absent"], {}],
        ]:
            with self.subTest(words=words):
                done = self.precompile("-o", "old", *args, status=1, **variables)
                self.assertEqual(done.stderr.count(words), 1, done.stderr)
                self.assertEqual([path.read_text() for path in Path().glob("old*")], ["old"])

    def test_wrong_usage_is_status_2(self):
        for words, *args in [
            ["a target is written cuda:sm_90", "sm_90"],
            ["does not take `--fast`", "--fast"],
            ["one target", "toy:t1", "toy:t2"],
            ["-o needs a file", "toy:t1", "-o"],
            ["-e needs an expression", "toy:t1", "-e"],
            ["--jobs needs a whole number", "toy:t1", "--jobs", "0"],
            ["must follow -e", "toy:t1", "x=1"],
            ["would be empty", "toy:t1", "--no-generic"],
            ["not both", "toy:t1", "--device", "toy"],
            ["toy:0:0", "--device", "toy:0:0"],
            ["takes the contents from the pack", "--rebuild", "a", "-e", "1"],
            ["--show builds nothing", "--show", "a", "-o", "b"],
        ]:
            with self.subTest(args=args):
                self.assertIn(words, self.precompile(*args, status=2).stderr)


class Cache(PackTest):
    def cache(self, *args, **options):
        return self.command("cache", *args, ANYGPU_CACHE_DIR="shared", **options)

    def test_it_shows_and_clears_only_its_own_files(self):
        self.assertEqual(
            self.cache("--clear").stdout, "shared/kernels: 0 modules, 0.0 of 256 MiB\n"
        )
        self.assertFalse(Path("shared").exists())
        self.eval(SMALL_FFT, ANYGPU_CACHE_DIR="shared")
        Path("shared/kernels/notes").touch()
        self.assertIn(": 1 modules", self.cache().stdout)
        self.assertIn(": 0 modules", self.cache("--clear").stdout)
        self.assertEqual(os.listdir("shared/kernels"), ["notes"])

    def test_it_says_why_a_cache_is_not_used(self):
        os.makedirs("shared/kernels")
        os.chmod("shared/kernels", 0o777)
        self.assertIn("others can write to it", self.cache(status=1).stderr)
        nowhere = {"ANYGPU_CACHE_DIR": "", "XDG_CACHE_HOME": "", "HOME": ""}
        self.assertIn("set ANYGPU_CACHE_DIR", self.command("cache", status=1, **nowhere).stderr)
        self.assertIn("does not take `all`", self.cache("all", status=2).stderr)


unittest.main()
