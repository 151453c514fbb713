"""Names, paths and a driver's words are never obeyed by a terminal, a compiler or a JSON reader."""

import json
import os
import platform
import shutil
import unicodedata
import unittest
from pathlib import Path

from harness import LARGE_FFT, TOY_FOLDER, PackTest

# Quotes, what a shell or printf would expand, a terminal's commands, and broken UTF-8 of each kind.
PLAIN = "é'\"\\ $(touch made)`touch made`%n%s"
CONTROLS = "\x1b[2J\r\x07\x7f\x9b"
BROKEN = b"\xff\xc0\xaf\xe0\x80\x80\xed\xa0\x80\xf4\x90\x80\x80\xe2\x82"
NAME = PLAIN + CONTROLS + os.fsdecode(BROKEN)
SHOWN = PLAIN + "?[2J" + "?" * (5 + len(BROKEN))
IN_JSON = PLAIN + CONTROLS + "\ufffd" * len(BROKEN)

KERNEL = "AG_KERNEL void k(ag_position i, AG_GLOBAL float *y) { y[i] = 1; }"


class Names(PackTest):
    def command(self, *args, **options):
        """The harness has already decoded the output, which fails on broken UTF-8."""
        done = super().command(*args, **options)
        controls = {c for c in done.stdout + done.stderr if unicodedata.category(c) == "Cc"}
        self.assertLessEqual(controls, {"\n", "\t"})
        self.assertFalse(Path("made").exists())
        return done

    def assert_shown(self, *args, **options):
        done = self.command(*args, **options)
        self.assertIn(SHOWN, done.stdout + done.stderr)

    def test_a_drivers_name_for_its_device(self):
        driver = {"TOY_NAME": NAME}
        self.assert_shown("devices", **driver)
        self.assert_shown("eval", "--explain", "1", **driver)
        device = json.loads(self.command("devices", "--json", **driver).stdout)["devices"][0]
        self.assertEqual(device["name"], IN_JSON)

    def test_a_plugins_file_name(self):
        shutil.copy(TOY_FOLDER.parent.parent / "plugins/cpu.so", f"{NAME}.so")
        Path(f"broken {NAME}.so").touch()
        others = {"DEVICE_SELECTOR": "!cpu,!toy,!cuda,!hip,!levelzero,!opencl"}
        self.assert_shown("devices", ANYGPU_LOG="debug", **others)
        listing = json.loads(self.command("devices", "--json", **others).stdout)
        self.assertEqual(listing["devices"][0]["id"], f"{IN_JSON}:0")
        self.assertIn(f"broken {IN_JSON}", [plugin["name"] for plugin in listing["plugins"]])
        # Both report failures, as no selector can name this device.
        for args in (
            ("check", "--quick", "--group", "views"),
            ("bench", "--quick", "--case", "copy"),
        ):
            self.assert_shown(*args, status=1, **others)
            report = json.loads(self.command(*args, "--json", status=1, **others).stdout)
            self.assertEqual(report["device"]["id"], f"{IN_JSON}:0")

    def test_a_packs_path_and_notes(self):
        Path(f"{NAME}.c").write_bytes(os.fsencode(f"{KERNEL} // {NAME}"))
        for work in ("-e", f"{LARGE_FFT} # {NAME}"), ("--kernels", f"{NAME}.c"):
            self.precompile("--no-generic", *work, "-o", f"{NAME}.agpack")
            self.assert_shown("precompile", "--show", f"{NAME}.agpack")
        self.assert_shown("devices", ANYGPU_LOG="debug")
        device = json.loads(self.command("devices", "--json").stdout)["devices"][0]
        self.assertEqual(device["packs"][0]["path"], f"{os.getcwd()}/{IN_JSON}.agpack")

    def test_the_words_of_the_command_line(self):
        self.assert_shown(NAME, status=2)
        self.assert_shown("devices", "--device", NAME, status=2)
        self.assert_shown("eval", "x", f"x={NAME}.npy", status=1)
        self.assert_shown("eval", "1", "-o", f"{NAME}/x.npy", status=1)
        self.assert_shown("precompile", f"toy:{NAME}", status=1)
        self.assert_shown("cache", ANYGPU_CACHE_DIR=f"{os.getcwd()}/{NAME}")
        self.command("eval", f"1 + {NAME}", status=1, ANYGPU_LOG="error")

    def test_the_contents_of_files(self):
        for name, start in ("x.csv", "1\n2\n"), ("x.mtx", "%%MatrixMarket "):
            Path(name).write_bytes(f"{start}a\x1b[2J".encode() + BROKEN)
            self.assertIn("`a?[2J???", self.eval("x", f"x={name}", status=1).stderr)

    def test_names_and_numbers_never_reach_a_kernels_source(self):
        """The cache is keyed by the whole source, so another source would be compiled."""
        cache = {"ANYGPU_CACHE_DIR": f"{os.getcwd()}/cache"}
        self.eval("sum(arange(9.0) * x)", "x=3", **cache)
        self.assertTrue(self.seen("compile"))
        self.eval(f"void = arange(9.0); sum(void * asm) # */ {NAME}", "asm=5", **cache)
        self.assertEqual(self.seen("compile"), [])

    def test_the_cpus_compiler_gets_its_words_whole_and_no_shell(self):
        os.mkdir(NAME)
        os.symlink(shutil.which("cc"), f"{NAME}/cc")
        Path("k.c").write_text(KERNEL)
        folder = f"{os.getcwd()}/{NAME}"
        target = f"cpu:{platform.machine()}"
        self.precompile(target, "--kernels", "k.c", TMPDIR=folder, ANYGPU_CC=f"{folder}/cc")
        self.assertEqual(os.listdir(NAME), ["cc"])
        refused = self.precompile(f"{target}: -o made", "--kernels", "k.c", status=1)
        self.assertIn("is not a CPU target", refused.stderr)


unittest.main()
