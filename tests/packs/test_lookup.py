"""Where code comes from, under each compile policy."""

import json
import os
import shutil
import unittest
from pathlib import Path

from harness import COMMAND, LARGE_FFT, NO_COMPILER, SMALL_FFT, TOY_FOLDER, PackTest

EVERY_DOMAIN = [
    SMALL_FFT,
    "irfft(empty(1009, complex128))",
    "rfft(empty((3, 1 << 18), float32))",
    "sum(sin(empty((300, 5))) * empty(5, int8), axis=0)",
    "empty((1024, 512), float16) @ empty((512, 2048), float16)",
    "inv(empty((100000, 3, 3), float32))",
    "solve(empty((300, 300), complex128), empty((300, 2)))",
    "eigvalsh(empty((100, 100)))",
    "svdvals(empty((4, 30, 20), complex64))",
]


class Lookup(PackTest):
    def test_a_pack_serves_without_the_compiler_being_opened(self):
        self.precompile("toy:t2")
        for text in EVERY_DOMAIN:
            for policy in "auto", "never":
                with self.subTest(text=text, policy=policy):
                    self.eval(text, ANYGPU_COMPILE=policy, **NO_COMPILER)
        self.eval(f"abs({SMALL_FFT}) * 2")
        self.assertEqual(self.seen("load"), ["t2/generic-fft", "t2/other"])
        self.assertEqual(self.seen("compiler"), [])

    def test_with_neither_the_error_names_both_remedies(self):
        message = self.eval(SMALL_FFT, status=1, **NO_COMPILER).stderr
        self.assertRegex(message, "install a pack for t2 .*anygpu precompile.* install toycc")
        message = self.eval(SMALL_FFT, status=1, ANYGPU_COMPILE="never").stderr
        self.assertRegex(message, "install a pack for t2 .* ANYGPU_COMPILE, is `never`")
        self.assertEqual(self.seen("compile"), [])

    def test_the_best_pack_that_fits_is_used(self):
        for target in "t1", "t2", "t3":
            self.precompile(f"toy:{target}", "--no-generic", "-e", SMALL_FFT, "--jobs", "1")
        for device, code in {"t1": "t1", "t2": "t2", "t9": "t3"}.items():
            self.eval(SMALL_FFT, TOY_TARGET=device, **NO_COMPILER)
            self.assertEqual(self.seen("load"), [f"{code}/generic-fft"])
        self.eval(SMALL_FFT, TOY_TARGET="t0")
        self.assertEqual(self.seen("load"), ["t0/generic-fft"])

        device = json.loads(self.command("devices", "--json").stdout)["devices"][0]
        self.assertEqual([pack["target"] for pack in device["packs"]], ["t2", "t1"])
        self.assertEqual(device["compiler"], "toycc 1")
        shown = self.command("devices", **NO_COMPILER).stdout
        self.assertRegex(shown, r"packs +/\S*/toy-t2.agpack \(t2, 1 modules\)\n +/\S*/toy-t1")
        self.assertRegex(shown, "compiler +none: install toycc")

    def test_code_that_the_driver_refuses_is_a_miss(self):
        self.precompile("toy:t2", "--no-generic", "-e", SMALL_FFT)
        log = self.eval(SMALL_FFT, TOY_TARGET="t3", TOY_REFUSES="t2", ANYGPU_LOG="error").stderr
        self.assertRegex(log, "refuses code from .*toy-t2.agpack: the toy driver is too old")
        self.assertEqual(self.seen("load"), ["t3/generic-fft"])
        self.precompile("toy:t1", "--no-generic", "-e", SMALL_FFT)
        self.eval(SMALL_FFT, TOY_REFUSES="t2", **NO_COMPILER)
        self.assertEqual(self.seen("load"), ["t1/generic-fft"])

    def test_a_device_that_needs_other_source_does_not_get_the_packs(self):
        self.precompile("toy:t2", "--no-generic", "-e", SMALL_FFT)
        self.eval(SMALL_FFT, TOY_GROUP_SIZE="128")
        self.assertEqual(self.seen("compile"), ["generic-fft"])

    def test_packs_can_be_disabled_and_the_current_folder_is_not_searched(self):
        self.precompile("toy:t2", "--no-generic", "-e", SMALL_FFT)
        self.eval(SMALL_FFT, ANYGPU_DISABLE="packs")
        self.assertEqual(self.seen("compile"), ["generic-fft"])
        self.eval(SMALL_FFT, ANYGPU_PLUGIN_PATH=f".:{TOY_FOLDER}")
        self.assertEqual(self.seen("compile"), ["generic-fft"])

    def test_packs_are_found_beside_the_plugins_of_a_moved_library(self):
        built, plugins = Path(COMMAND).parents[1], Path("lib/anygpu/plugins-1")
        plugins.mkdir(parents=True)
        shutil.copy(built / "core/libanygpu.so.1", "lib")
        shutil.copy(built / "plugins/portable.so", plugins)
        shutil.copy(TOY_FOLDER / "toy.so", plugins)
        self.precompile("toy:t2", "-o", plugins / "toy-t2.agpack")
        os.rename("lib", "moved")
        moved = {"LD_LIBRARY_PATH": os.path.abspath("moved"), "ANYGPU_PLUGIN_PATH": ""}
        self.eval(SMALL_FFT, **moved, **NO_COMPILER)


class Policies(PackTest):
    def form_of_large_fft(self, **variables):
        self.eval(LARGE_FFT, **variables)
        (code,) = self.seen("load")
        return code.split("/")[1]

    def test_a_tuned_kernel_gives_way_to_the_generic_one(self):
        self.precompile("toy:t2")
        self.assertEqual(self.form_of_large_fft(), "tuned-fft")
        self.assertEqual(self.form_of_large_fft(**NO_COMPILER), "generic-fft")
        self.assertEqual(self.form_of_large_fft(ANYGPU_COMPILE="never"), "generic-fft")
        self.assertEqual(self.seen("compiler"), [])

    def test_a_users_pack_has_the_tuned_one_unless_the_driver_refuses_it(self):
        self.precompile("toy:t1")
        self.precompile("toy:t2", "--no-generic", "-e", LARGE_FFT)
        self.assertEqual(self.form_of_large_fft(ANYGPU_COMPILE="never"), "tuned-fft")
        self.assertEqual(self.form_of_large_fft(**NO_COMPILER), "tuned-fft")
        self.assertEqual(self.form_of_large_fft(TOY_REFUSES="t2", **NO_COMPILER), "generic-fft")

    def test_never_uses_the_disk_cache_where_there_is_no_pack(self):
        cache = {"ANYGPU_CACHE_DIR": os.path.abspath("shared")}
        self.eval(LARGE_FFT, **cache)
        self.eval(SMALL_FFT, **cache)
        self.assertEqual(self.form_of_large_fft(ANYGPU_COMPILE="never", **cache), "tuned-fft")
        self.eval(SMALL_FFT, ANYGPU_COMPILE="never", **cache)
        self.assertEqual(self.seen("compile"), [])
        self.precompile("toy:t2")
        self.assertEqual(self.form_of_large_fft(ANYGPU_COMPILE="never", **cache), "generic-fft")

    def test_an_unknown_policy_is_refused(self):
        message = self.eval("1", status=1, ANYGPU_COMPILE="lazy").stderr
        self.assertIn("auto, eager or never", message)


unittest.main()
