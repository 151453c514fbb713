"""Follows docs/plugins.md as a plugin's author would, with anygpu in a fresh prefix.

Usage: test_guide.py BUILD_FOLDER [TEST]...
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = os.path.abspath(sys.argv[1])
DOCS = Path(__file__).resolve().parents[2] / "docs"
GUIDE = (DOCS / "plugins.md").read_text()
SOURCES = {"simple": "plugin-device/simple.c", "precise": "plugin-matmul/precise.c"}

# (what to replace in simple.c, with what, the words that must point to it)
SLOT_FAULTS = [
    ("AG_PLUGIN_ABI < abi_min || ", "", "ag_plugin_entry: gives NULL"),
    (
        "info->max_group_size = 1;",
        "info->max_group_size = 64;",
        "device_describe: gives the target",
    ),
    (
        "ALIGNMENT = 64",
        "ALIGNMENT = 8",
        "buffer_alloc: gives a different buffer each time, aligned",
    ),
    ("free(buffer);", "free((char *)buffer + 1);", "buffer_free: frees them: it crashed"),
    ("memcpy(to, pointer_to(from)", "memcpy(to, from->buffer", "download: reads from the address"),
    ("memcpy(pointer_to(to), from,", "memcpy(to->buffer, from,", "upload: writes from the address"),
    (
        "pointer_to(to), pointer_to(from), bytes",
        "pointer_to(to), pointer_to(from), bytes & ~3",
        "copy: copies",
    ),
    (
        "host->fail(AG_ERR_COMPILE, log)",
        "AG_ERR_COMPILE",
        "compile gave status 8 without calling host->fail",
    ),
    ("AG_ERR_COMPILE, log)", 'AG_ERR_COMPILE, "failed")', "the message lacks the log"),
    ("for (group = 0;", "for (group = 1;", "launch: runs every group once"),
    (
        ".launch = launch,",
        ".launch = launch, .event_record = queue_open, .event_wait = (void *)queue_wait,"
        ".event_query = (void *)queue_wait, .event_free = (void *)queue_close,",
        "event_query: says that such an event is done",
    ),
]


class Kit(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.work = Path(folder.name)
        staged, prefix = cls.work / "staged", cls.work / "prefix"
        install = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", staged]
        subprocess.run(install, check=True)
        next(staged.rglob("bin")).parent.rename(prefix)
        kit = next(prefix.rglob("anygpu-plugin.pc"))

        shutil.copytree(DOCS / "examples", cls.work / "docs" / "examples")
        cls.environment = {
            **os.environ,
            "PATH": f"{prefix}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(kit.parent),
            "LD_LIBRARY_PATH": "",
        }

    def shell(self, commands, status=0):
        done = subprocess.run(
            ["bash", "-ec", commands],
            cwd=self.work,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def follow_guide(self, name):
        (commands,) = (c for c in re.findall("```sh\n(.*?)```", GUIDE, re.DOTALL) if name in c)
        printed = self.shell(commands)
        self.assertRegex(printed, rf"(?s)\n{name}:0, .*\n\d{{4}} passed, 0 failed, 0 skipped\n$")
        return printed

    def failures_with(self, name, right, wrong, group):
        source = (DOCS / "examples" / SOURCES[name]).read_text()
        self.assertEqual(source.count(right), 1)
        faulty = Path(tempfile.mkdtemp(dir=self.work))
        (faulty / "plugin.c").write_text(source.replace(right, wrong))
        printed = self.shell(
            f"""cd {faulty}
            cc -shared -fPIC plugin.c -o {name}.so \\
                $(pkg-config --cflags --libs anygpu-plugin libffi) \\
                -DCPU_PLUGIN=\\"$(pkg-config --variable=plugindir anygpu-plugin)/cpu.so\\"
            ANYGPU_PLUGIN_PATH=$PWD DEVICE_SELECTOR={name} anygpu check --quick --group {group}""",
            status=1,
        )
        return "\n".join(line.strip() for line in printed.splitlines() if "FAILED" in line)

    def test_a_whole_device(self):
        printed = self.follow_guide("simple")
        self.assertIn("\n1120.", printed)
        self.assertIn("elementwise: portable; matmul: portable; fft: portable", printed)
        self.assertLess((DOCS / "examples" / SOURCES["simple"]).read_text().count("\n"), 300)

    def test_one_maths_slot(self):
        self.assertIn("precise:0 [precise] matmul", self.follow_guide("precise"))

    def test_a_broken_rule_is_named(self):
        for right, wrong, words in SLOT_FAULTS:
            with self.subTest(words):
                failure = self.failures_with("simple", right, wrong, "slots")
                self.assertIn(words, failure)
                if words.startswith("download"):
                    self.assertIn(failure, GUIDE)

    def test_wrong_maths_is_traced_to_its_slot(self):
        failures = self.failures_with("precise", "k < job->k", "k < job->k - 1", "matmul")
        self.assertRegex(failures, r"float32 .* @ .* are wrong.*\[run by precise\]")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
