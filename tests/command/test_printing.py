"""How values are printed."""

import unittest

from harness import CommandTest, np


class Printing(CommandTest):
    def test_single_values(self):
        for text, shown in [
            ("int8(-128)", "-128"),
            ("uint16(65535)", "65535"),
            ("1 < 2", "True"),
            ("-0.0", "-0.0"),
            ("[nan, -inf]", "[ nan, -inf]"),
            ("float32(0.1)", "0.1"),
            ("float16(65504)", "65500.0"),
            ("bfloat16(pi)", "3.14"),
            ("complex64(0.1 - 1e-7j)", "0.1-1e-07j"),
            ("[]", "[]"),
            ("zeros((0, 3), int8)", "[]\nshape (0, 3), int8"),
        ]:
            self.assertEqual(self.printed(text), shown)

    def test_digits_are_the_fewest_that_read_back(self):
        random = np.random.default_rng(1)
        for dtype in np.float16, np.float32, np.float64:
            info = np.finfo(dtype)
            powers = 2.0 ** np.arange(info.minexp - info.nmant, info.maxexp)
            x = np.concatenate(
                [np.frombuffer(random.bytes(4000), dtype), powers, [1e-4, 1.5e-5, 120, info.max]],
                dtype=dtype,
            )
            for part in np.array_split(x[np.isfinite(x)], 3):
                np.save("x.npy", part)
                shown = [item.strip() for item in self.printed("x", "x=x.npy")[1:-1].split(",")]
                self.assertEqual(shown, [repr(float(np.format_float_scientific(v))) for v in part])

    def test_columns_align_and_rows_wrap(self):
        self.assertEqual(
            self.printed("arange(8).reshape(2, 2, 2) * 3"),
            "[[[ 0,  3],\n  [ 6,  9]],\n\n [[12, 15],\n  [18, 21]]]",
        )
        shown = self.printed("arange(1000).reshape(2, 500)")
        self.assertEqual(eval(shown), np.arange(1000).reshape(2, 500).tolist())
        self.assertLessEqual(max(map(len, shown.splitlines())), 80)

    def test_large_arrays_are_summarised(self):
        self.assertEqual(
            self.printed("arange(1001)"),
            "[   0,    1,    2, ...,  998,  999, 1000]\nshape (1001,), int64",
        )
        self.assertEqual(
            self.printed("uint8(arange(1200) % 10).reshape(600, 2)"),
            "[[0, 1],\n [2, 3],\n [4, 5],\n ...,\n [4, 5],\n [6, 7],\n [8, 9]]\n"
            "shape (600, 2), uint8",
        )


unittest.main()
