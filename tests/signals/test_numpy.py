"""Convolutions of vectors, and filters, against NumPy."""

import unittest

from harness import CommandTest, cases, np

RANDOM = np.random.default_rng(1)


def complexes(*shape):
    return RANDOM.normal(size=shape) + 1j * RANDOM.normal(size=shape)


class Vectors(CommandTest):
    def test_modes_and_defaults(self):
        arrays = {f"v{n}": complexes(n) for n in (1, 4, 5, 8, 11)}
        texts = [
            f"{f}({a}, {b}{mode})"
            for f in ("convolve", "correlate")
            for a in arrays
            for b in arrays
            for mode in ("", ", 'full'", ", 'same'", ", mode='valid'")
        ]
        self.assert_as_numpy(texts, arrays)

    def test_types(self):
        arrays = {
            "big": RANDOM.integers(-(2**62), 2**62, 3000),
            "small": RANDOM.integers(0, 256, 20, np.uint8),
            "truths": RANDOM.random(30) < 0.2,
            "x": np.array([1, 2, 3, np.nan, 4, 5, 6, 7, np.inf, 8, 9], np.float32),
        }
        texts = """
            convolve(big, big); convolve(small, small); convolve(small, big); convolve(x, small[:2])
            correlate(truths, truths[:4], 'full'); convolve(x, [1, 2]); convolve(small[0], x)
        """
        self.assert_as_numpy(cases(texts), arrays)

    def test_refusals(self):
        self.assert_refused("'full', 'same' or 'valid'", "convolve([1], [1], 'all')")
        self.assert_refused("values in both", "convolve([1], zeros(0))")
        self.assert_refused("equally many axes", "convolve([1], eye(2))")
        self.assert_refused("1, 2, 3 or 4", "dct([1], 0)")


class Filters(CommandTest):
    def test_forms_that_are_one_kernel_and_forms_that_are_not(self):
        texts = """
            I(F(a) * h); I(h * F(a)); I(F(a.real) * h.real); I(F(a) * a); I(F(a) * 2); I(F(h) * a)
            I(F(a) * F(h)); I(F(h) * F(a)); I(F(a, 20) * F(h, 20)); I(F(a, 5) * h[:5])
            I(F(a, axis=-1) * h, axis=1); I(F(a, axis=0) * h, axis=0); I(F(a) * h, axis=0)
            I(F(a) * h, 7); I(F(a, norm='ortho') * h); I(n=12, a=F(a) * h, norm='forward')
            I(F(a) * I(F(h, norm='ortho') * h)); I(F(a, axis=0) * I(h * F(h)))
            I(F(I(F(a) * h)) * h); I(F(a[:, :1]) * h); I(F(a[:0]) * h); I(F(a) * h[None, None])
            I(F(a.T) * h[:6]); I(F(a[:, 1:]) * h[1:]); I(F(a) * h + 1); I(F(a) * (h * h))
        """
        texts = texts.replace("I(", "fft.ifft(").replace("F(", "fft.fft(")
        self.assert_as_numpy(
            cases(texts), {"a": complexes(6, 12), "h": complexes(12)}, epsilons=256
        )


unittest.main()
