"""Code is neither kept in a folder, nor taken from one, that another user could change."""

import os
import platform
import unittest
from pathlib import Path

from harness import LARGE_FFT, PackTest

STRANGER = 54321
KERNEL = "AG_KERNEL void k(ag_position i, AG_GLOBAL float *y) { y[i] = 1; }"

as_root = unittest.skipUnless(os.geteuid() == 0, "only root can give files away")


class Paths:
    """`link/own` leads to `parent/own`, where `assert_trusted` tries to use code."""

    def setUp(self):
        super().setUp()
        for folder in "parent", "parent/own":
            os.mkdir(folder, 0o755)
        os.symlink("parent", "link")
        self.path = f"{os.getcwd()}/link/own"

    def test_a_folder_that_anyone_can_write_must_be_sticky(self):
        for folder in "parent/own", "parent", ".":
            os.chmod(folder, 0o777)
            self.assert_trusted(False)
            os.chmod(folder, 0o1777)
        self.assert_trusted(True)

    def test_the_way_to_where_a_link_leads_counts(self):
        os.symlink(f"{os.getcwd()}/parent/own", "short")
        self.path = f"{os.getcwd()}/short"
        self.assert_trusted(True)
        os.chmod("parent", 0o757)
        self.assert_trusted(False)

    @as_root
    def test_what_another_user_owns(self):
        for path in "parent/own", "parent", "link":
            os.lchown(path, STRANGER, -1)
            self.assert_trusted(False)
            os.lchown(path, 0, -1)

    @as_root
    def test_only_the_users_own_group_may_write(self):
        os.chmod("parent", 0o775)
        self.assert_trusted(True)
        os.chown("parent", -1, STRANGER)
        self.assert_trusted(False)


class Cache(Paths, PackTest):
    def setUp(self):
        super().setUp()
        self.assertTrue(self.compiles())
        self.entries = list(Path("parent/own/kernels").iterdir())

    def compiles(self, text=LARGE_FFT):
        self.eval(text, ANYGPU_CACHE_DIR=self.path)
        return bool(self.seen("compile"))

    def assert_trusted(self, is_trusted):
        self.assertEqual(self.compiles(), not is_trusted)
        report = self.command("cache", status=int(not is_trusted), ANYGPU_CACHE_DIR=self.path)
        if not is_trusted:
            self.assertIn("others can write to it, or own it", report.stderr)
            self.assertTrue(self.compiles("sin(arange(3.0))"))
            self.assertCountEqual(Path("parent/own/kernels").iterdir(), self.entries)

    def test_the_last_folder_must_be_private(self):
        for mode in 0o1777, 0o770:
            os.chmod("parent/own/kernels", mode)
            self.assert_trusted(False)

    def assert_entry_is_replaced(self):
        self.assertTrue(self.compiles())
        self.assertFalse(self.compiles())

    def test_an_entry_that_others_can_write_or_that_is_a_link(self):
        self.entries[0].chmod(0o646)
        self.assert_entry_is_replaced()
        self.entries[0].symlink_to(self.entries[0].rename("moved").absolute())
        self.assert_entry_is_replaced()

    @as_root
    def test_an_entry_that_another_user_owns(self):
        os.chown(self.entries[0], STRANGER, -1)
        self.assert_entry_is_replaced()

    def test_a_loop_of_links(self):
        os.symlink("loop", "loop")
        self.assertIn(
            "symbolic links", self.command("cache", status=1, ANYGPU_CACHE_DIR="loop").stderr
        )


class Compiler(Paths, PackTest):
    def build(self, **options):
        Path("k.c").write_text(KERNEL)
        return self.precompile(
            f"cpu:{platform.machine()}", "--jobs", "1", "--kernels", "k.c", **options
        )

    def assert_trusted(self, is_trusted):
        done = self.build(status=int(not is_trusted), TMPDIR=self.path)
        self.assertEqual("others can write to it, or own it" in done.stderr, not is_trusted)
        self.assertEqual(os.listdir("parent/own"), [])

    def test_its_own_temporary_files_go_where_ours_do(self):
        Path("cc").write_text('#!/bin/sh\necho "it has $TMPDIR."; exit 1\n')
        Path("cc").chmod(0o755)
        done = self.build(status=1, TMPDIR="relative", ANYGPU_CC=f"{os.getcwd()}/cc")
        self.assertIn("it has /tmp.", done.stderr)


unittest.main()
