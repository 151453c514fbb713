"""FFTW's cosine and sine transforms of 0, 1 ... n - 1, from the folder in ANYGPU_TEST_DATA."""

import unittest

from harness import CommandTest, data_folder, np

REFERENCE = np.load(data_folder() / "fft" / "fftw_double_ref.npz")
CASES = [(f, t, n) for f in ("dct", "dst") for t in (1, 2, 3, 4) for n in REFERENCE["sizes"]]


class Fftw(CommandTest):
    def agree(self, dtype):
        texts = [f"{f}(arange({n}, dtype={dtype}), {t})" for f, t, n in CASES]
        texts += [f"i{f}({text}, {t})" for text, (f, t, _) in zip(texts, CASES, strict=True)]
        wanted = [REFERENCE[f"{f}_{t}_{n}"] for f, t, n in CASES]
        wanted += [np.arange(n) for _, _, n in CASES]
        joined = self.computed(f"concatenate([{', '.join(texts)}])")
        self.assertEqual(joined.dtype, dtype)
        results = np.split(joined, np.cumsum([len(w) for w in wanted])[:-1])
        for text, got, expected in zip(texts, results, wanted, strict=True):
            with self.subTest(text):
                error = np.linalg.norm(got - expected) / np.linalg.norm(expected)
                self.assertLess(error, 8 * np.finfo(dtype).eps)

    def test_float64(self):
        self.agree("float64")

    def test_float32(self):
        self.agree("float32")


unittest.main()
