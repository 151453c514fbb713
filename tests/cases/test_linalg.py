"""Ranks, long sums, singular matrices and SciPy's names, with default settings."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "command"))

from harness import CommandTest, cases, np  # noqa: E402

try:
    import scipy.fft
    import scipy.linalg
    import scipy.special
except ImportError:
    scipy = None

RANDOM = np.random.default_rng(15)
YEARS = (
    "x = linspace(2000, 2020, {}, dtype=float32); a = stack([ones_like(x), x], 1); y = 2*(x - 2000)"
)


class Case(CommandTest):
    def values(self, text, names, **arrays):
        for name, array in arrays.items():
            np.save(f"{name}.npy", array)
        outputs = [word for name in names for word in ("-o", f"{name}=out_{name}.npy")]
        self.eval(text, *(f"{name}={name}.npy" for name in arrays), *outputs)
        return [np.load(f"out_{name}.npy") for name in names]

    def each(self, texts, start="0", **arrays):
        """Pairs each text with its value, from one run."""
        named = {f"r{k}": text for k, text in enumerate(texts)}
        script = "; ".join([start, *(f"{name} = {text}" for name, text in named.items())])
        return zip(texts, self.values(script, named, **arrays), strict=True)

    def fit(self, columns, y):
        x, r = self.values("x, _, r, _ = lstsq(a, y)", "xr", a=np.column_stack(columns), y=y)
        return x, r


class Ranks(Case):
    def test_a_straight_line_keeps_its_intercept(self):
        text = "; p = lstsq(a, y)[0]; q = pinv(a) @ y; w = y @ pinv(a.T)"
        text += "; r = [matrix_rank(a), matrix_rank(a.T), lstsq(a, y)[2]]"
        for rows in 100, 20000, 300001:
            with self.subTest(rows):
                p, q, w, r = self.values(YEARS.format(rows) + text, "pqwr")
                np.testing.assert_allclose(p, [-4000, 2], 1e-5)
                np.testing.assert_allclose([q, w], [[-4000, 2]] * 2, 1e-3)
                self.assertEqual(list(r), [2, 2, 2])

    def test_a_column_longer_than_one_over_epsilon(self):
        text = "a = ones((9000000, 1), float32); y = full(9000000, 5, float32)"
        text += "; x, _, r, s = lstsq(a, y); p = pinv(a) @ y; k = matrix_rank(a)"
        x, r, s, p, k = self.values(text, "xrspk")
        np.testing.assert_allclose([x[0], p[0]], 5, 1e-5)
        np.testing.assert_allclose(s, 3000, 1e-4)
        self.assertEqual((r, k), (1, 1))

    def test_dependent_columns_are_still_found(self):
        ranks = "r = [matrix_rank(a), matrix_rank(a.T), lstsq(a, a[:, 0])[2]]"
        for dtype, rows in ("f4", 50), ("f4", 3000), ("f4", 400000), ("c8", 5000), ("f8", 200000):
            one, t = np.ones(rows), np.arange(rows)
            u, v = RANDOM.normal(size=(2, rows))
            for rank, columns in (
                (1, [0.1 * one, 0.7 * one, one / 3]),
                (3, [one, t % 3 == 0, t % 3 == 1, t % 3 == 2]),
                (2, [one, t, 2 * t + 1]),
                (2, [u, v, 0.3 * u - 1.7 * v]),
            ):
                with self.subTest(dtype=dtype, rows=rows, rank=rank):
                    [r] = self.values(ranks, "r", a=np.column_stack(columns).astype(dtype))
                    self.assertEqual(list(r), [rank] * 3)

    def test_the_shortest_solution_of_a_tall_system(self):
        text = "a = ones((100000, 2), float32) * float32([1, 2]); y = full(100000, 5, float32)"
        x, p = self.values(text + "; x = lstsq(a, y)[0]; p = pinv(a) @ y", "xp")
        np.testing.assert_allclose([x, p], [[1, 2]] * 2, 1e-5)

    def test_factors_of_a_batch_of_tall_matrices(self):
        a = RANDOM.normal(size=(2, 140001, 3)) + 1j * RANDOM.normal(size=(2, 140001, 3))
        text = "q, r = qr(a); u, s, h = svd(a.mT, False); b = u * s[:, None] @ h"
        q, r, s, b = self.values(text, "qrsb", a=a)
        for got, expected in zip((q, r), np.linalg.qr(a), strict=True):
            np.testing.assert_allclose(got, expected, 1e-12, 1e-12)
        np.testing.assert_allclose(s, np.linalg.svd(a, compute_uv=False), 1e-13)
        np.testing.assert_allclose(b, a.swapaxes(1, 2), 0, 1e-11)

    def test_a_bad_member_of_a_tall_batch_is_reported_alone(self):
        a = np.ones((2, 5000, 1), "f4")
        a[0, 4000] = np.nan
        r, i = self.values("r, i = matrix_rank(a, info=True)", "ri", a=a)
        self.assertEqual((list(r), list(i)), ([0, 1], [-1, 0]))


class Scaling(Case):
    def test_a_column_of_rounding_noise_is_not_fitted(self):
        for dtype, rows, scale in ("f8", 12, 1), ("f8", 500, 1), ("f8", 12, 1e20), ("f4", 12, 1):
            with self.subTest(dtype=dtype, rows=rows, scale=scale):
                t = np.arange(rows, dtype=dtype)
                real = [np.ones_like(t) * scale, t * scale]
                x, rank = self.fit([*real, np.sin(2 * np.pi * t) * scale], np.cos(t))
                expected = np.linalg.lstsq(np.column_stack(real), np.cos(t), None)[0]
                np.testing.assert_allclose(x, [*expected, 0], 1000 * np.finfo(dtype).eps)
                self.assertEqual(rank, 2)

    def test_the_highest_harmonic_of_a_season(self):
        t = np.arange(120.0)
        waves = [f(2 * np.pi * k * t / 12) for k in range(1, 7) for f in (np.cos, np.sin)]
        y = RANDOM.normal(size=120)
        x, rank = self.fit([t**0, *waves], y)
        expected = np.linalg.lstsq(np.column_stack([t**0, *waves[:-1]]), y, None)[0]
        np.testing.assert_allclose(x, [*expected, 0], 1e-10)
        self.assertEqual(rank, 12)

    def test_small_columns_of_data_are_fitted(self):
        t = np.linspace(1, 2, 1000)
        for name, dtype, columns in (
            ("powers of large numbers", "f8", [(1e6 * t) ** k for k in range(6)]),
            ("powers of small numbers", "f8", [(1e-6 * t) ** k for k in range(6)]),
            ("a flag beside timestamps", "f4", [t**0, 1e9 * t, np.arange(1000) % 2]),
            ("no intercept", "f4", [1e12 * t, 40 * np.cos(9 * t)]),
            ("tiny units", "f8", [t**0, 1e-12 * t]),
        ):
            with self.subTest(name):
                expected = 1 / np.abs(columns).max(axis=1)
                y = (expected @ np.array(columns)).astype(dtype)
                x, rank = self.fit([column.astype(dtype) for column in columns], y)
                np.testing.assert_allclose(x, expected, 1e-4)
                self.assertEqual(rank, len(columns))


class LongSums(Case):
    def test_a_dot_product(self):
        [y] = self.values("x = full(10**7, 0.1, float32); y = [x @ x, dot(x, x)]", "y")
        np.testing.assert_allclose(y, 100000, 1e-6)

    def test_products_of_equal_terms(self):
        products = cases("""
            x @ x; x[::-1] @ x; x @ a; a.T @ x; w @ x; x @ w.T; a.T @ a; w @ w.T; w @ a
            tensordot(a, a, (0, 0)); stack([w, w]) @ a
            """)
        for dtype, value, k, n, limit in (
            ("float32", 0.1, 2000003, 3, 5e-6),
            ("float32", 0.1, 100000, 40, 2e-5),
            ("complex64", 0.1 + 0.3j, 500000, 2, 1e-5),
            ("float64", 0.1, 1000000, 2, 2e-13),
            ("float16", 0.05, 3000000, 2, 1e-3),
        ):
            text = f"x = full({k}, {value}, {dtype}); a = full(({k}, {n}), {value}, {dtype})"
            text += f"; w = full(({n}, {k}), {value}, {dtype})"
            expected = k * np.array(value, dtype).item() ** 2
            for product, got in self.each(products, text):
                with self.subTest(product, dtype=dtype, n=n):
                    np.testing.assert_allclose(got.astype(complex), expected, limit)

    def test_every_term_is_added_once(self):
        a = RANDOM.integers(-3, 4, (70, 2, 17001)).astype("f4")
        b = RANDOM.integers(-3, 4, (70, 17001, 3)).astype("f4")
        c = RANDOM.integers(-3, 4, (2, 3)).astype("f4")
        texts = ["a @ b", "a[:2, None] @ b[:3]", "a[0, :, ::-1] @ b[0]", "a[:, 0] @ b[0, :, 0]"]
        scaled = {"gemm(a[0], b[0], c, 2, -3)": "2 * a[0] @ b[0] - 3 * c"}
        self.assert_as_numpy([*texts, *scaled], {"a": a, "b": b, "c": c}, scaled, epsilons=0)


class Singular(Case):
    def test_in_every_size_and_type(self):
        text = "i = [inv(a, info=True)[1], solve(a, a[..., :1], info=True)[1],"
        text += " lu_factor(a, info=True)[2]]"
        text += (
            "; d = [det(a), slogdet(a)[0]]; m = solve(a[0], ones((n, 2000), a.dtype), info=True)[1]"
        )
        for dtype, factor in ("f4", 1), ("f8", 1), ("c8", 1j), ("c16", 1):
            # The larger batch is for the kernels that keep matrices in registers.
            for n, batch in (2, 1), (2, 128), (4, 128), (7, 128), (15, 128), (32, 1):
                with self.subTest(dtype=dtype, n=n, batch=batch):
                    a = np.tile(np.eye(n, dtype=dtype), (batch, 1, 1))
                    for k, matrix in enumerate(a):
                        pair = [k % (n - 1), n - 1]
                        matrix[np.ix_(pair, pair)] = factor * np.array([[4, 4], [12, 12]])
                    i, d, m = self.values(f"n = {n}; {text}", "idm", a=a)
                    self.assertEqual((set(i.flat), set(d.flat), m), ({n}, {0}, n))

    def test_inv_names_the_cause(self):
        self.assert_refused("singular", "inv(float32([[4, 4], [12, 12]]))")

    def test_a_nearly_singular_matrix_is_inverted(self):
        [x] = self.values("x = inv(float32([[1, 1], [1, 1 + 2**-23]]))", "x")
        np.testing.assert_array_equal(x, [[2**23 + 1, -(2**23)], [-(2**23), 2**23]])


LINALG = cases("""
    cholesky(p); cholesky(p, True); cholesky(p, lower=False); qr(t)[0]; qr(t)[1]; det(s); det(z)
    qr(t, mode='economic')[0]; qr(t, mode='r')[0]; eigh(s)[0]; eigh(z, lower=False)[0]; inv(z)
    eigh(z, eigvals_only=True); eigvalsh(z); eigvalsh(z, None, lower=False); svd(t)[1]; svdvals(t)
    svd(t, False, False); lstsq(t, y)[0]; lstsq(t, y)[1]; lstsq(t, y, 0.6)[0]; lstsq(t.T, v)[1]
    pinv(t); pinv(t, atol=1.5); pinv(t, rtol=0.6); pinv(t[:, :1] * v, atol=0); solve(z, v)
    norm(a=t); norm(t, 1, 0, True); lu_factor(z)[0]; solve_triangular(z, v, 1, True)
    cho_solve((scipy.linalg.cholesky(p), False), v); lu_solve(scipy.linalg.lu_factor(z), v, 2)
    """)
FFT = cases("""
    fft(z, 6, 0, 'ortho'); ifft2(z); rfftn(t, (4, 6)); irfft(z); irfft2(z, (4, 7)); hfft(z)
    ihfft(t); hfft2(z); ihfftn(t); dct(t, 3, 5, 0); idstn(t, 1); fftshift(t, 0); rfftfreq(7, 0.1)
    """)


class Prefixes(Case):
    @unittest.skipUnless(scipy, "SciPy is not installed")
    def test_results_are_scipys(self):
        t, z = RANDOM.normal(size=(6, 4)), RANDOM.normal(size=(4, 4, 2)) @ [1, 1j]
        arrays = {"t": t, "z": z, "v": t[0], "y": np.cos(t[:, 0]), "s": z.real.astype("f4")}
        arrays["p"] = t.T @ t + np.tril(t[:4], -1) / 10  # the triangles differ
        texts = [f"scipy.linalg.{text}" for text in LINALG] + [f"scipy.fft.{text}" for text in FFT]
        texts.append("scipy.special.erf(v)")
        for text, got in self.each(texts, **arrays):
            with self.subTest(text):
                expected = np.asarray(eval(text, {"scipy": scipy, **arrays}))
                self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
                limit = 1e-5 if "(s)" in text else 1e-12
                np.testing.assert_allclose(got, expected, limit, limit)

    def test_cholesky_gives_each_librarys_factor(self):
        text = "a = [[4., 2], [2, 5]]; u = scipy.linalg.cholesky(a)"
        u, n = self.values(text + "; n = [np.linalg.cholesky(a), linalg.cholesky(a)]", "un")
        np.testing.assert_array_equal([u, n[0].T, n[1].T], [[[2, 1], [0, 2]]] * 3)

    def test_what_is_not_there_is_refused(self):
        for text, words in {
            "scipy.linalg.eigh(a, 'U')": "must be a matrix",
            "scipy.linalg.eig(a, a)": "no more positional",
            "scipy.linalg.qr(a, 'r')": "no more positional",
            "scipy.linalg.qr(a, mode='reduced')": "'economic', 'full' or 'r'",
            "scipy.linalg.pinv(a, 0.5)": "no more positional",
            "scipy.linalg.pinv(a, atol=1, rtol=0.5)": "not both",
            "scipy.linalg.cho_solve(a, a)": "the pair (factor, lower)",
            "scipy.linalg.solve(a, a, assume_a='pos')": "no parameter",
            "scipy.linalg.slogdet(a)": "no `scipy.linalg.slogdet`",
            "scipy.signal.square(a)": "no `scipy.signal.square`",
            "scipy.cholesky(a)": "no `scipy.cholesky`",
            "scipy.fft(a)": "no `scipy.fft`",
            "scipy.pi": "no `scipy.pi`",
            "np.random.power(a, 2)": "no `numpy.random.power`",
            "np.fft.dct(a)": "no `numpy.fft.dct`",
            "linalg.sum(a)": "no `linalg.sum`",
            "np.signal.convolve(a, a)": "no module `numpy.signal`",
            "scipy.random.normal()": "no module `scipy.random`",
            "scipy.sparse.linalg.inv(a)": "no module `scipy.sparse`",
            "np.linalg.": "a name",
        }.items():
            with self.subTest(text):
                self.assert_refused(words, f"a = eye(2); {text}")


unittest.main()
