"""Values are printed as NumPy prints them."""

import unittest

from harness import CommandTest, np

random = np.random.default_rng(1)


class Printing(CommandTest):
    def assert_as_printed(self, x):
        np.save("x.npy", x)
        self.assertEqual(self.printed("x", "x=x.npy"), str(x))

    def test_single_values(self):
        for text, shown in [
            ("int8(-128)", "-128"),
            ("uint16(65535)", "65535"),
            ("1 < 2", "True"),
            ("-0.0", "-0.0"),
            ("float32(0.1)", "0.1"),
            ("float32(2e6)", "2e+06"),
            ("float16(65504)", "6.55e+04"),
            ("bfloat16(pi)", "3.14"),
            ("complex64(0.1 - 1e-7j)", "(0.1-1e-07j)"),
            ("2j", "2j"),
            ("1 + 0j", "(1+0j)"),
            ("zeros((0, 3), int8)", "[]"),
        ]:
            self.assertEqual(self.printed(text), shown)

    def test_a_single_value_has_the_fewest_digits_that_read_back(self):
        for dtype in np.float16, np.float32, np.float64:
            info = np.finfo(dtype)
            exponents = np.linspace(info.minexp - info.nmant, info.maxexp - 1, 25).round()
            values = [np.frombuffer(random.bytes(80), dtype), 2.0**exponents, [info.max]]
            for x in np.concatenate(values, dtype=dtype):
                np.save("x.npy", x)
                shown = float(self.printed("x", "x=x.npy"))
                np.testing.assert_equal(shown, float(np.format_float_scientific(x)))

    def test_floats_share_a_layout(self):
        for dtype in "f2", "f4", "f8", "c8", "c16":
            for values in [
                [1, 2, 30],
                [0.5, -0.25, 100, 0],
                [1 / 3, 2 / 3, -0.0],
                [1e-5, 0.25, 3],
                [0.5, 900],
                [np.nan, 1.5, -np.inf],
                [np.nan, np.inf],
                [np.inf, 2**-14],
            ]:
                x = np.array(values, dtype)
                if x.dtype.kind == "c":
                    x.imag = x.real[::-1]
                with self.subTest(x=x):
                    self.assert_as_printed(x)
        self.assert_as_printed(np.array([1e-300, 1.5, -2e10]))
        self.assert_as_printed(np.array([0.999999999999, 123.456]))

    def test_rows_wrap_and_large_arrays_are_shortened(self):
        for shape in (40,), (3, 30), (2, 2, 3), (2, 1, 2, 25), (1001,), (600, 2), (11, 12, 13):
            x = random.normal(size=shape)
            for values in x, x.round(2), x > 0, (x * 100).astype("i2"), x + 1j * x.round(1):
                with self.subTest(shape=shape, dtype=values.dtype):
                    self.assert_as_printed(values)


unittest.main()
