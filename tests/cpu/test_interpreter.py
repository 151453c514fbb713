#!/usr/bin/env python3
"""The interpreter's tiles, threads and instruction sets."""

import itertools
import unittest
from pathlib import Path

from harness import Case, np, random, run, sample

VARIANTS = ["", "avx2", "libmvec", "avx2,libmvec"]
LIBRARY_CALLS = [
    *(f"{name}(X)" for name in ["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt"]),
    *(f"{name}(X)" for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos"]),
    *(f"{name}(X)" for name in ["arctan", "arcsinh", "arctanh"]),
    *(f"{name}(X, 1 - X)" for name in ["power", "hypot", "arctan2"]),
    "arccosh(2 + X)",
]

# Around the sizes of blocks and tiles, with tiny and huge extents on every side.
SHAPES = [(1,), (1025,), (300007,), (3, 70001), (70001, 3), (517, 129), (67, 4099), (1300, 33)]
SHAPES += [(5, 3001, 3), (9001, 2, 3), (37, 41, 43), (3, 2, 5, 7, 67)]


def library_calls(argument):
    return [text.replace("X", argument) for text in LIBRARY_CALLS]


def reductions(name, ndim):
    """The reduction of x over every choice of axes."""
    if name.startswith("arg"):
        return [f"{name}(x, axis={axis})" for axis in [None, *range(ndim)]] + [f"{name}(x.T)"]
    choices = (itertools.combinations(range(ndim), n + 1) for n in range(ndim))
    return [f"{name}(x, axis={axes})" for axes in itertools.chain(*choices)]


class Tiles(Case):
    def test_every_layout_is_read_and_written(self):
        texts = ["x + y.T", "y.T", "flip(x)", "x[..., ::2] * x[..., :1]", "x + x[0]"]
        texts += ["concatenate([x, y.T], axis=-1)", "x.T + arange(x.shape[0])"]
        dtypes = itertools.cycle(["u1", "i2", "f4", "f8", "c16"])
        for shape, dtype in zip(SHAPES * 5, dtypes, strict=False):
            with self.subTest(shape=shape, dtype=dtype):
                whole = {"x": sample(shape, "u1"), "y": sample(shape[::-1], "u1")}
                arrays = {key: x.astype(dtype) for key, x in whole.items()}
                self.assert_right(texts, arrays, run(texts, arrays)[0])

    def test_every_choice_of_axes_is_reduced(self):
        for shape, dtype in itertools.product(SHAPES, ["i1", "f4", "c16"]):
            with self.subTest(shape=shape, dtype=dtype):
                arrays = {"x": sample(shape, "u1").astype(dtype) - 120}
                names = ["argmin", "argmax", "amax"] + (["sum"] if dtype != "f4" else [])
                texts = [text for name in names for text in reductions(name, len(shape))]
                self.assert_right(texts, arrays, run(texts, arrays)[0])

    def test_the_first_nan_wins(self):
        x = sample((301, 1001), "f4")
        x[random.random(x.shape) < 0.001] = np.nan
        texts = [text for name in ["argmin", "argmax", "amin"] for text in reductions(name, 2)]
        self.assert_right(texts, {"x": x}, run(texts, {"x": x})[0])

    def test_long_sums_keep_their_accuracy(self):
        """Added one by one, these would be off by thousands of epsilons."""
        arrays = {"x": np.full(3 << 20, 0.1, "f4")}
        texts = ["sum(x)", "sum(x.reshape(-1, 3), axis=0)", "sum(x.reshape(-1, 1024), axis=0)"]
        self.assert_right(texts, arrays, run(texts, arrays)[0], epsilons=4)

    def test_many_live_values_keep_their_own_blocks(self):
        text = "x"
        for i in range(40):
            text = f"(x * {i + 2} + y) * y - ({text})"
        arrays = {"x": sample(5000, "i8"), "y": sample(5000, "i8")}
        self.assert_right([text], arrays, run([text], arrays)[0])


class SameBits(Case):
    def test_on_any_number_of_threads(self):
        for shape in [(1000003,), (7, 150001), (150001, 7), (101, 103, 107)]:
            arrays = {"x": sample(shape, "f4")}
            texts = ["exp(x) * x", "var(x)", *reductions("sum", len(shape))]
            serial = run(texts, arrays, threads=1)[0]
            for threads in [2, 7]:
                self.assert_same_bits(texts, serial, run(texts, arrays, threads=threads)[0])

    def test_strided_or_contiguous_or_in_a_tail(self):
        for dtype, disable in itertools.product(["f4", "f8"], VARIANTS):
            arrays = {"x": random.uniform(0.1, 0.9, (61, 67)).astype(dtype)}
            whole = run(library_calls("x"), arrays, disable)[0]
            for view in ["x.T", "x[::-1, 1::3]", "x[5, 2:5]"]:
                texts = library_calls(view)
                expected = [eval(view, {"x": result}) for result in whole]
                self.assert_same_bits(texts, run(texts, arrays, disable)[0], expected)

    def test_on_each_instruction_set(self):
        texts = ["x * y + x", "x / y", "sqrt(x)", "maximum(x, y)", "where(x < y, x, y)", "sum(x)"]
        texts += ["argmax(x)", "real(x).astype(float16)", "real(x * 99).astype(int8)", "exp(x)"]
        for dtype in ["f2", "f4", "f8", "c8", "c16"]:
            arrays = {"x": abs(sample(3001, dtype)) + sample(3001, dtype) / 64 + 1}
            arrays["y"] = sample(3001, dtype)
            best = run(texts, arrays, "libmvec")[0]
            self.assert_same_bits(texts, best, run(texts, arrays, "libmvec,avx2")[0])


class Variants(Case):
    def test_each_is_accurate(self):
        texts = library_calls("x")
        for dtype, disable in itertools.product(["f4", "f8"], VARIANTS):
            with self.subTest(dtype=dtype, disable=disable):
                arrays = {"x": (random.integers(100, 900, 1003) / 1024).astype(dtype)}
                self.assert_right(texts, arrays, run(texts, arrays, disable)[0], epsilons=4)

    def test_avx2_is_used_where_the_processor_has_it(self):
        has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
        arrays = {"x": sample(3, "f4")}
        self.assertEqual("AVX2" in run(["x + x"], arrays)[1], has_avx2)
        self.assertNotIn("AVX2", run(["x + x"], arrays, "avx2")[1])


if __name__ == "__main__":
    unittest.main()
