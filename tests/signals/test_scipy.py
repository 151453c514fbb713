"""SciPy's parameters, defaults and results."""

import unittest

from harness import CommandTest, cases, np, skip_all

try:
    import scipy.fft
    import scipy.signal
except ImportError:
    skip_all("SciPy is not installed")

RANDOM = np.random.default_rng(1)
SHAPES = {"u": 9, "v": 4, "w": 3, "a": (6, 7), "b": (2, 3), "c": (3, 4, 5), "d": (2, 1, 4)}
ARRAYS = {name: RANDOM.normal(size=shape) for name, shape in SHAPES.items()}
ARRAYS |= {"z": ARRAYS["a"] * (1 + 2j) + 1j, "i": np.arange(12).reshape(3, 4)}


class Scipy(CommandTest):
    def assert_as_scipy(self, texts):
        synonyms = {text: "__import__('scipy')." + text for text in texts}
        self.assert_as_numpy(texts, ARRAYS, synonyms, epsilons=512)

    def test_cosines_and_sines(self):
        forms = """
            (a, {}); (z, {}, 5, 0); (i, {}, norm='forward'); (a, type={}, n=10, norm='ortho')
            (a, {}, norm='ortho', orthogonalize=False); (a, {}, orthogonalize=True)
            n(c, {}); n(c, {}, (6, 3), norm='ortho'); n(c, {}, s=(-1, 2), axes=(2, 0))
        """
        names = [name for name in scipy.fft.__all__ if name.endswith(("dct", "dst"))]
        self.assertEqual(len(names), 4)
        basis = scipy.fft.dst(np.eye(4), 2, norm="ortho")
        if not np.allclose(basis @ basis.T, np.eye(4)):
            self.skipTest("this SciPy's orthogonal sine transform is not orthogonal")
        texts = [f"fft.{f}{x.format(t)}" for f in names for t in range(1, 5) for x in cases(forms)]
        self.assert_as_scipy(texts + [f"fft.{f}(a)" for f in names])

    def test_convolutions(self):
        self.assert_as_scipy(
            [
                f"signal.{f}({x}, {y}{mode}, method='{method}')"
                for f in ("convolve", "correlate")
                for x, y in ("uv", "vu", "wv", "wu", "ab", "ba", "bz", "zb", "cd", "ii")
                for mode in ("", ", 'same'", ", 'valid'")
                for method in ("direct", "fft")
            ]
        )


unittest.main()
