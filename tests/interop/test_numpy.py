#!/usr/bin/env python3
"""Arrays go to NumPy and back by DLPack, on the CPU."""

import ctypes
import sys
import unittest
import weakref

try:
    import numpy as np

    np.zeros(1).__dlpack__(max_version=(1, 0))
except (ImportError, TypeError):
    print("skipped: needs NumPy 2.1, which has DLPack 1")
    sys.exit(77)

from binding import Queue

queue = Queue("cpu")


class Exchange(unittest.TestCase):
    def test_every_type_keeps_its_meaning(self):
        for code in "?bhilBHILefdFD":
            source = np.arange(-2, 3).astype(code)
            doubled = np.from_dlpack(queue.eval("x + x", x=queue.from_dlpack(source)))
            np.testing.assert_array_equal(doubled, source + source, strict=True)

    def test_views_are_shared_and_not_copied(self):
        whole = np.arange(60.0).reshape(3, 4, 5)
        for source in whole, whole[::-1, 1:, ::2].T, whole[1, 2, 3, ...], whole[:, :0]:
            back = np.from_dlpack(queue.from_dlpack(source))
            np.testing.assert_array_equal(back, source, strict=True)
            self.assertEqual(np.shares_memory(back, whole), source.size > 0)

    def test_a_flipped_and_transposed_view(self):
        flipped = queue.eval("arange(12).reshape(3, 4)").view("ag_flip", 1, (ctypes.c_int * 1)(1))
        view = np.from_dlpack(flipped.view("ag_matrix_transpose"))
        self.assertEqual(view.strides, (-1 * 8, 4 * 8))
        np.testing.assert_array_equal(view, np.arange(12).reshape(3, 4)[:, ::-1].T)

    def test_overlapping_views_are_written_as_if_copied_first(self):
        whole = np.arange(100_000)
        queue.eval("-x", x=queue.from_dlpack(whole[:-7]), out=queue.from_dlpack(whole[7:]))
        np.testing.assert_array_equal(whole[7:], -np.arange(100_000 - 7))

    def test_read_only_stays_so(self):
        windows = np.lib.stride_tricks.sliding_window_view(np.arange(9.0), 3)
        x = queue.from_dlpack(windows)
        np.testing.assert_array_equal(
            np.from_dlpack(queue.eval("x.T @ x", x=x)), windows.T @ windows
        )
        self.assertFalse(np.from_dlpack(x).flags.writeable)
        with self.assertRaisesRegex(RuntimeError, "read-only"):
            queue.eval("x + 1", x=x, out=x)

    def test_the_source_lives_as_long_as_it_is_used(self):
        source = np.ones(4)
        watch = weakref.ref(source)
        back = np.from_dlpack(queue.from_dlpack(source))
        del source
        self.assertIsNotNone(watch())
        del back
        self.assertIsNone(watch())


unittest.main()
