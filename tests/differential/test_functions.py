#!/usr/bin/env python3
"""Functions that are composed of others, against NumPy and SciPy. Takes a device."""

import math
import unittest

from calls import NAMES, RANDOM, Calls, np, ours, sample

try:
    import scipy.linalg
    import scipy.signal
    import scipy.special
except ImportError:
    scipy = None

NAMES |= {"math": math, "scipy": scipy}
TYPES = ["?", "i1", "u2", "i8", "u8", "f2", "f4", "f8", "c8"]


def with_nans(x):
    if x.dtype.kind in "fc":
        x[RANDOM.random(x.shape) < 0.2] = np.nan
    return x


class Sets(Calls):
    def test_unique(self):
        for dtype in TYPES:
            for shape in (), (0,), (1,), (40, 3), (9001,):
                self.agree(
                    """
                    unique(x) | unique(x, True, True, True) | unique(x.T, return_counts=True)
                    unique_values(x) <=> sort(unique_values(x))
                    unique_all(x) <=> unique(x, True, True, True, equal_nan=False)
                    unique_counts(x) <=> unique(x, return_counts=True, equal_nan=False)
                    unique_inverse(x) <=> unique(x, True, True, equal_nan=False)[::2]
                    """,
                    x=with_nans(np.asarray(sample(dtype, *shape))),
                )

    def test_unique_slices_and_sizes(self):
        self.agree(
            """
            unique(x, True, True, True, 0) | unique(x, axis=-1) | unique(x[:, 0], axis=0)
            unique(x[:0], axis=0) | unique(x[:, 0, 0], axis=0) | lexsort((x[:, 0, 0], x[:, 1, 1]))
            unique(x, size=1) <=> array([0]) | unique(x, size=3, fill_value=7) <=> array([0, 1, 7])
            unique_counts(x, size=1)[1] <=> array([sum(x == 0)])
            unique_counts(x, size=3)[1] <=> array([sum(x == 0), sum(x), 0])
            unique(x[:, :1, 0], axis=0, size=3, fill_value=7) <=> array([[0], [1], [7]])
            """,
            x=RANDOM.integers(0, 2, (50, 2, 2)),
        )

    def test_membership(self):
        for dtype, other in zip(TYPES, [*TYPES[1:], "f4"], strict=True):
            for count in 0, 3, 40:
                self.agree(
                    "isin(x, y) | isin(x.T, y, invert=True) | isin(1, y) | isin(x, x[::2])",
                    x=with_nans(sample(dtype, 20, 7)),
                    y=with_nans(sample(other, count)),
                )
        self.agree(
            "union1d(x, y) | intersect1d(x, y) | setdiff1d(x, y) | setxor1d(x, y)",
            x=sample("i4", 3, 4),
            y=sample("f4", 9),
        )
        self.agree(
            "isin(x, y) <=> array([False, True, False])",
            x=np.array([-1, 2**62 + 2, 2**62 + 1]),
            y=np.array([2**64 - 1, *range(2**62, 2**62 + 80, 2)], "u8"),
        )


class Standard(Calls):
    def test_repeating(self):
        for dtype in "?", "f4", "c16":
            self.agree(
                """
                repeat(x, 2) | x.repeat(3, 1) | repeat(x.T, 2, -1) | repeat(x, 0, 0) | repeat(5, 3)
                repeat(x, [2, 0, 1], axis=0) | repeat(x, [2]) | repeat(x, n, 1)
                repeat(x, n * 0, 1)
                repeat(x[:0], n[:0], 0) | repeat(x, n, 1, size=3) <=> repeat(x, n, 1)[:, :3]
                repeat(x[0], 2, size=9, fill_value=1) <=> append(repeat(x[0], 2), ones(1, x.dtype))
                tile(x, 2) | tile(x, (2, 1, 3)) | tile(x.T, (0, 2)) | tile(x[0, 0], 3) | tile(x, ())
                meshgrid(x[0], n) | meshgrid(x[0], n[:3], [1, 2], indexing='ij') | meshgrid([1, 2])
                meshgrid(x, n, sparse=True) | x[ix_([2, 0], n > 1)] | meshgrid((1, 2))
                broadcast_arrays(x, n, 1) | unstack(x) | unstack(x, axis=-1) | unstack(n)
                array(broadcast_shapes((2, 1), 3, (1, 1, 1)))
                a, b = meshgrid(n, n); a[0] = 9; n | a, b, c = unstack(x); a[...] = b; x
                """,
                x=sample(dtype, 3, 4),
                n=np.array([1, 3, 0, 2], "i4"),
            )

    def test_keywords(self):
        self.agree(
            """
            sort(x, descending=True) <=> -sort(-x) | sort(x, 0, descending=True) <=> -sort(-x, 0)
            argsort(x, descending=True) <=> argsort(-x, stable=True)
            searchsorted(x[0], x, 'right', argsort(x[0]))
            cumulative_sum(x, axis=1, include_initial=True) | diff(x, prepend=0)
            cumulative_prod(x[0, :5], include_initial=True) | diff(x, 2, 0, x[:1], 1.5)
            cumulative_sum(x[:0], axis=0, include_initial=True) | diff(x, 0, append=x)
            """,
            x=sample("i4", 3, 40),
        )
        self.agree(
            "linalg.pinv(a, rtol=r) | linalg.matrix_rank(a, rtol=r) | linalg.matrix_rank(a, 3 * r)",
            300,
            a=RANDOM.normal(size=(3, 5, 4)),
            r=np.array([1e-9, 0.4, 0.9]),
        )

    def test_mistakes(self):
        self.refuse(
            {
                "repeat(x, -1)": "negative",
                "repeat(x, [1, -1, 1])": "negative",
                "repeat(x, [2**62, 2**62, 2**62])": "too large",
                "repeat(x, [1, 2])": "broadcast",
                "repeat(x, [1.5])": "needs integers",
                "repeat(x, 2**62)": "overflows",
                "tile(x, -1)": "negative",
                "unique(x, axis=1)": "axis 1",
                "searchsorted(x, 1, sorter=[0, 1, 3])": "index 3",
                "searchsorted(x, 1, sorter=[0])": "as long",
                "broadcast_arrays(x, [1, 2])": "broadcast",
            },
            x=sample("i4", 3),
        )


def normal(dtype, *shape):
    x = RANDOM.normal(size=shape)
    return (x + 1j * RANDOM.normal(size=shape) if dtype[0] == "c" else x).astype(dtype)


class Statistics(Calls):
    def test_passing_over_nans(self):
        for dtype in "i2", "f2", "f4", "f8", "c8":
            x = with_nans(sample(dtype, 5, 30, 4))
            self.agree("nanargmin(x) | nanargmax(x, 1) | nanargmin(x, 1, keepdims=True)", x=x)
            if dtype != "i2":
                x[2, :, 1] = np.nan
            self.agree(
                """
                nansum(x) | nansum(x, 1, keepdims=True) | nanprod(x, -1) | nansum(x[:0])
                nanmean(x, 1) | nanmean(x, (0, 2), keepdims=True) | nanmean(x[:0], 0) | nanstd(x, 1)
                nanvar(x, 0) | nanvar(x, -1, ddof=2) | nanmin(x, 1) | nanmax(x) | nanmax(x, (0, 1))
                nancumsum(x, 1) | nancumprod(x, 2) | nan_to_num(x) | nan_to_num(x / 0)
                nan_to_num(x / 0, nan=1, posinf=2, neginf=-3)
                """,
                16,
                x=x,
            )
            if dtype in ("i2", "f4", "f8"):
                self.agree(
                    """
                    nanmedian(x) | nanmedian(x, 1) | nanmedian(x, -1, keepdims=True)
                    nanquantile(x, 0.3, 1) | nanpercentile(x, [0, 45, 100], (0, 1))
                    nanquantile(x, 0.77, 1, method='lower') | nanquantile(x, 0.01, method='hazen')
                    """,
                    16,
                    x=x,
                )
        self.agree("nanmean(x, dtype=float64) | nanvar(x + 1e4)", 16, x=with_nans(sample("f4", 99)))

    def test_closeness(self):
        x = np.array([0, 1e-9, 1e-7, 1, 1 + 1e-6, 1 + 1e-4, np.inf, -np.inf, np.nan])
        for dtype in "f4", "f8", "c16":
            self.agree(
                """
                isclose(x[:, None], x) | isclose(x[:, None], x, 1e-3, 0, True) | isclose(x, 1)
                isclose(0, x) | allclose(x, x) | allclose(x, x, equal_nan=True) | isclose(1, 1.0)
                isclose(uint8([1, 2]), uint8([2, 1]), atol=1) | isclose(x, 1.000001, 0, 0)
                """,
                x=x.astype(dtype),
            )

    def test_moments(self):
        for dtype in "i4", "f4", "f8", "c8":
            self.agree(
                """
                average(x) | average(x, 1, returned=True) | average(x, 1, w, True, keepdims=True)
                average(x, weights=abs(x)) | average(x.T, 0, f) | average(x, (1, 0), abs(x.T))
                cov(x) | cov(x[0]) | cov(x[0], x[1]) | cov(x.T, x[0], False) | cov(x, bias=True)
                cov(x, ddof=3, fweights=f) | cov(x, aweights=w) | cov(x, fweights=f, aweights=w)
                cov(x[:, :1]) | corrcoef(x) | corrcoef(x[0], x[1]) | corrcoef(x.T, rowvar=False)
                corrcoef(x[0]) | cov(x + 10**4)
                """,
                64,
                x=sample(dtype, 3, 25),
                w=RANDOM.random(25),
                f=RANDOM.integers(0, 4, 25),
            )

    def test_histograms(self):
        for dtype in "u1", "i8", "f4", "f8":
            x, y = (
                sample(dtype, 2, 3000) / np.array(10, dtype)
                if "f" in dtype
                else sample(dtype, 2, 3000)
            )
            self.agree(
                """
                histogram(x) | histogram(x, 18) | histogram(x, 7, (-0.3, 0.4)) | histogram(x[:0])
                histogram(x[:1], 3) | histogram(x, [-0.5, 0, 0, 0.3, 5])
                histogram(x, 5, weights=w)
                histogram(x, 4, density=True) | histogram(x, [0, 0.2, 3], None, True, w)
                histogram(x.reshape(30, -1), 3, weights=arange(3000).reshape(30, -1))
                histogram(x, 3, weights=w * 1j) | histogram_bin_edges(x, 5000)
                histogram(x + 100.0, 3000, (100, 100.5))
                histogram2d(x, y) | histogram2d(x, y, (3, 6))
                histogram2d(x, y, 7, [[-0.3, 0.4], [0, 7]]) | histogram2d(x, y, [0, 0.5, 1, 4])
                histogram2d(x, y, [[0, 0.3, 1], 4], None, True, w)
                digitize(x, [0, 0.5, 0.5, 3]) | digitize(x, [3, 1, 0], True) | digitize(x, [3, 0])
                digitize(x, [0, 1], right=True) | digitize(x, [])
                """,
                64,
                x=x,
                y=y,
                w=RANDOM.random(3000),
            )
        x = np.array([np.nan, -np.inf, np.inf, 0, 1, 1e30], "f4")
        self.agree("histogram(x, 4, (0, 1)) | histogram(x, [0, 1, inf]) | digitize(x, [0, 1])", x=x)

    def test_curves(self):
        for dtype in "i4", "f4", "f8", "c16":
            self.agree(
                """
                interp(u, t, y[0]) | interp(t, t, y[0]) | interp(u, t, y[0], -1, 7)
                interp(u, t[::-1], y[0], period=2.5) | interp(0.5, [1], [2]) | interp(nan, t, t)
                gradient(y) | gradient(y[0], 0.5) | gradient(y, 2, 3) | gradient(y, t, axis=1)
                gradient(y, 0.1, edge_order=2) | gradient(y, t[:4], t, edge_order=2)
                gradient(y[:2], axis=0) | trapezoid(y) | trapezoid(y, t) | trapezoid(y.T, t, axis=0)
                trapezoid(y, dx=0.1, axis=0) | trapezoid(y, y * 2) | trapezoid(y[:, :1])
                polyval(y[0, :4], u) | polyval([1, 2], y) | polyval([], u) | vander(y[0], 4)
                vander(t, increasing=True)
                """,
                64,
                y=sample(dtype, 4, 9),
                t=np.cumsum(RANDOM.random(9) + 0.1),
                u=RANDOM.uniform(-1, 8, (5, 6)),
            )
        self.agree("interp([0, 0.5, 1.5, 2.5, 3], [0, 1, 2, 3], [inf, inf, 1, -inf])")
        self.agree(
            "polyfit(t, y[0], 3) | polyfit(t, y.T, 2, w=t) | polyfit(t + 2000, y[0], 1)",
            1e5,
            y=sample("i4", 2, 30),
            t=RANDOM.random(30) * 9,
        )

    def test_mistakes(self):
        self.refuse(
            {
                "nanargmax([[nan], [1]], 1)": "are NaN",
                "nanmin(x[:0])": "no elements",
                "histogram([1, nan])": "give `range`",
                "histogram(x, 0)": "at least one",
                "histogram(x, 3, (1, 0))": "must rise",
                "histogram(x, [0, 2, 1])": "must rise",
                "histogram(x, weights=[1])": "one shape",
                "histogram(x, 'auto')": "an integer",
                "digitize(x, [0, 2, 1])": "rise, or fall",
                "average(eye(3), weights=x)": "fit neither",
                "cov(x, fweights=[1, -1, 1])": "negative",
                "interp(x, x, [1])": "one length",
                "gradient(x, [1, 2])": "coordinate for each",
                "gradient([1])": "at least 2",
                "polyfit(x, [1], 1)": "a row of y",
            },
            x=np.arange(3.0),
        )


class Sampling(Calls):
    def assert_frequencies(self, drawn, probabilities):
        """To within 5 standard deviations."""
        expected = drawn.size * np.asarray(probabilities)
        counts = np.bincount(drawn.ravel(), minlength=len(expected))
        np.testing.assert_array_less(abs(counts - expected), 5 * np.sqrt(expected) + 0.1)

    def test_exponential(self):
        x = ours("exponential([1, 3], (40000, 2), seed=1)") / [1, 3]
        self.assert_frequencies(np.floor(np.exp(-x) * 10).astype(int), [0.1] * 10)
        self.assertEqual(ours("np.random.standard_exponential(3, float32)").dtype, "f4")

    def test_orders(self):
        order = ours("permutation(50000, seed=2)")
        np.testing.assert_array_equal(np.sort(order), np.arange(50000))
        self.assert_frequencies(np.arange(50000) // 10000 * 5 + order // 10000, [0.04] * 25)
        self.assertFalse(np.array_equal(ours("permutation(99)"), ours("permutation(99)")))
        x, order = sample("f4", 3, 20), ours("permutation(20, seed=5)")
        np.testing.assert_array_equal(ours("permutation(x, 1, seed=5)", x=x), x[:, order])
        np.testing.assert_array_equal(ours("random.shuffle(x.T, seed=5); x", x=x), x[:, order])

    def test_choices(self):
        p = np.array([0.5, 0, 0.3, 0.2, 0])
        self.assert_frequencies(ours("choice(4, (200, 200), seed=3)"), [0.25] * 4)
        self.assert_frequencies(ours("choice(arange(5), 40000, p=p, seed=4)", p=p), p)
        draws = ", ".join(f"choice(5, 2, False, p, seed={k})" for k in range(600))
        pairs = ours(f"[{draws}]", p=p)
        self.assert_frequencies(pairs[:, 0], p)
        self.assert_frequencies(pairs[pairs[:, 0] == 0, 1], [0, 0, 0.6, 0.4, 0])
        self.assertEqual(len(set(ours("choice(90, 80, replace=False)"))), 80)
        self.assertEqual(ours("choice(ones((3, 4)), 2)").shape, (2, 4))
        self.refuse(
            {
                "choice(3, 4, False)": "4 cannot be chosen from 3",
                "choice(0)": "cannot be chosen",
                "choice(2, p=[0.5, 0.6])": "add up to 1",
                "choice(2, p=[2, -1])": "negative",
                "choice(2, 2, False, [1, 0])": "too few",
                "exponential(-1)": "negative",
            }
        )


class Algebra(Calls):
    def test_random_einsums(self):
        for _ in range(400):
            lengths = dict(
                zip(
                    "abcDEf",
                    RANDOM.choice([1, 2, 3, 4, 5, 0], 6, p=[0.196] * 5 + [0.02]),
                    strict=True,
                )
            )
            count = RANDOM.choice([1, 2, 2, 2, 3, 4, 10])
            terms = ["".join(RANDOM.choice([*lengths], RANDOM.integers(4))) for _ in range(count)]
            types = RANDOM.choice(
                ["?", "i1", "i8"] if count > 4 else ["?", "i4", "f8", "c16"], count
            )
            arrays = {f"x{k}": sample(types[k], *map(lengths.get, terms[k])) for k in range(count)}
            used = RANDOM.permutation(sorted(set("".join(terms))))
            result = "->" + "".join(used[: RANDOM.integers(5)]) if RANDOM.random() < 0.8 else ""
            self.agree(f"einsum('{','.join(terms)}{result}', {', '.join(arrays)})", **arrays)

    def test_products(self):
        for dtype in "i4", "f2", "f4", "c16":
            self.agree(
                """
                einsum('...ij,...jk->...ik', a, b) | einsum('i...,i...', a, a[:, :1])
                einsum('ii', s)
                einsum(' b i j , j -> i b', a, v, optimize=True) | einsum('ij,ij->i', s, s[:1])
                einsum('i...j->j...', a) | einsum('i,->', v, 2) | einsum('ii->i', s)
                einsum('ba', b)
                linalg.multi_dot([a[0], b, b.T, s]) | linalg.multi_dot([v, s, s, v])
                linalg.multi_dot((s, v)) | kron(a, b) | kron(v, b) | kron(s.T, 2) | kron(v[:0], s)
                vdot(b, b.T) | inner(a, s) | inner(v, v) | inner(s, 3)
                """,
                8,
                a=sample(dtype, 2, 3, 4),
                b=sample(dtype, 4, 5),
                s=sample(dtype, 4, 4),
                v=sample(dtype, 4),
            )

    def test_the_order_is_cheap(self):
        """From left to right, each would need terabytes."""
        u = "u = ones((10**6, 1)); w = ones((10**6, 2)); "
        self.assertEqual(ours(u + "multi_dot([w, w.T, w])")[0, 0], 2e6)
        self.assertEqual(ours(u + "einsum('ia,ja,jb,ib', w, w, w, w)"), 4e12)
        self.assertEqual(ours(u + f"multi_dot([{'w, w.T, ' * 6} u])")[0, 0], 2.0**6 * 1e36)

    def test_tensors(self):
        self.agree(
            """
            linalg.tensorinv(a, 1) | linalg.tensorinv(a.T) | linalg.tensorsolve(a, b)
            linalg.tensorsolve(a.T, b, (1, 0)) | linalg.tensorsolve(a.T, b.reshape(3, 2))
            """,
            1e3,
            a=normal("f8", 6, 2, 3),
            b=normal("c16", 6),
        )

    @unittest.skipUnless(scipy, "SciPy is not installed")
    def test_expm(self):
        for dtype in "f4", "f8", "c16":
            a = normal(dtype, 5, 6, 6) * np.array([0, 1e-4, 0.3, 2, 9], dtype)[:, None, None]
            got, wide = ours("scipy.linalg.expm(a)", a=a), a.astype(np.result_type(dtype, "f8"))
            for member, expected in zip(got, scipy.linalg.expm(wide), strict=True):
                self.assert_close(member, expected.astype(dtype), 200)
        self.agree(
            """
            scipy.linalg.expm([[1, 1e8], [0, -1]]) | scipy.linalg.expm([[-49, 24], [-64, 31]])
            scipy.linalg.expm([[0, 50], [0, 0]]) | scipy.linalg.expm(zeros((0, 0)))
            """,
            1e3,
        )
        self.assertTrue(np.isnan(ours("expm([[inf, 0], [0, 1]])")).all())

    @unittest.skipUnless(scipy, "SciPy is not installed")
    def test_definite_matrices(self):
        for dtype in "f4", "c16":
            a, root = normal(dtype, 2, 7, 7)
            b = root @ root.conj().T + np.eye(7, dtype=dtype) + np.triu(root, 1) / 20
            self.agree(
                """
                scipy.linalg.eigh(a, b)[0] | abs(scipy.linalg.eigh(a, b, lower=False)[1])
                scipy.linalg.eigvalsh(a, b) | eigh(a, b)[0] <=> scipy.linalg.eigh(a, b)[0]
                scipy.linalg.cho_solve(scipy.linalg.cho_factor(b), a)
                scipy.linalg.cho_solve(scipy.linalg.cho_factor(b, True), a)
                """,
                500,
                a=a,
                b=b,
            )

    def test_mistakes(self):
        self.refuse(
            {
                "einsum('ij,jk', a, a)": "must be 3 long",
                "einsum('i', a)": "1 subscripts",
                "einsum('ij', a, a)": "2 operands",
                "einsum('ij,ij', a)": "for each operand",
                "einsum('ij->k', a)": "an operand's",
                "einsum('ij->ii', a)": "occur once",
                "einsum('ii', a)": "different lengths",
                "einsum('...->', a)": "need a `...`",
                "einsum('i1', a)": "letters",
                "multi_dot([a, a])": "array 1",
                "tensorinv(a, 1)": "as many elements",
                "eigh(eye(2), -eye(2))": "not positive definite",
            },
            a=np.ones((2, 3)),
        )


class Shorthands(Calls):
    def test_joining_and_splitting(self):
        self.agree(
            """
            hstack((x, x)) | hstack([v, 1]) | vstack((x, v)) | vstack([1, 2]) | dstack((x, x))
            dstack([v, v]) | column_stack((v, x.T)) | atleast_1d(1) | atleast_2d(v, x, 1)
            atleast_3d(v, x) | split(x, 3) | split(x, [1, -1, 9], axis=1) | array_split(v, 3)
            hsplit(x, 2) | hsplit(v, [1]) | vsplit(x, array([2])) | dsplit(x[None], 4)
            append(x, v) | append(x, x, 1) | delete(x, 1) | delete(x, [0, -1, 0], 1)
            delete(v, v > 0) | resize(v, (3, 3)) | resize(v[:0], 2) | flipud(x) | fliplr(x)
            rot90(x) | rot90(x, -1) | rot90(x[None], 6, (2, 0)) | a, b = hsplit(x, 2); a[...] = b; x
            """,
            x=sample("f4", 3, 4),
            v=sample("i2", 4),
        )

    def test_coordinates(self):
        self.agree(
            """
            indices((2, 3)) | unravel_index(argmax(x), x.shape) | unravel_index([1, 23], (2, 3, 4))
            ravel_multi_index(([1, 2], 3), (3, 4)) | ravel_multi_index([[7], [-1]], (3, 4), 'wrap')
            diag_indices(3) | tri(3) | tri(2, 4, 1, int8) | fill_diagonal(x, 7); x
            fill_diagonal(x.T, [1, 2, 3]); x | copyto(x, x[0], where=x > 0); x | copyto(x, 2); x
            select([x > 3, x > 0], [x, 0.5], -1) | select([x > 0], [1])
            """,
            x=sample("f4", 3, 4),
        )
        for n, m in (0, 2), (4, 4), (2, 5), (6, 3):
            for k in range(-7, 7):
                self.agree(f"tril_indices({n}, {k}, {m}) | triu_indices({n}, {k}, {m})")
        self.refuse({"unravel_index(6, (2, 3))": "index 6", "split(ones(5), 2)": "equal parts"})
        self.refuse({"ravel_multi_index((1, -1), (2, 3))": "no negative"})

    def test_arithmetic(self):
        special = np.array([-np.inf, -2.5, -0.0, 0, 0.3, 1, 40, np.inf, np.nan])
        for x in special.astype("f4"), special, np.arange(-3, 4):
            self.agree(
                """
                fabs(x) | deg2rad(x) | degrees(x) | fix(x) | sinc(x) | isposinf(x) | isneginf(x)
                isreal(x * 1j) | iscomplex(x) | fmax(x, x[:, None]) | fmin(x, 1) | fmax(nan, x)
                float_power(x, 3) | heaviside(x, 0.5) | logaddexp2(x, x[:, None]) | divmod(x, 2)
                modf(x) | ptp(x[1:5]) | ptp(x[None], 1) | array_equal(x, x) | array_equal(x, x[1:])
                array_equal(x, x, True) | unwrap(x[1:7] * 2.5) | unwrap(x[1:7] * 1.0, period=1.7)
                """,
                8,
                x=x,
            )
        self.agree("logspace(-1, 2, 7) | logspace(0, 3, 3, False, 2) | geomspace(-3, -50, 5)", 8)


class Names(Calls):
    def test_math_gives_plain_numbers(self):
        names = (
            "sqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh"
        )
        names += " atanh erf erfc gamma lgamma fabs radians degrees floor ceil trunc"
        cases = [f"x * math.{name}(0.7)" for name in names.split()]
        cases += [
            f"x * math.{name}(-3, 2)" for name in ["pow", "atan2", "hypot", "fmod", "copysign"]
        ]
        cases += ["x * math.log(8, 2) * math.pi", "x[: math.ceil(1.5)]", "x / math.factorial(5)"]
        cases += ["zeros(math.prod(x.shape + (2,)))", "x / math.sqrt(x.shape[0])"]
        cases += ["np.lib.stride_tricks.sliding_window_view(x, 2)"]
        self.agree("\n".join(cases), 1, x=normal("f4", 3))
        self.refuse({"math.sqrt(-1)": "no finite value", "math.log(0)": "no finite value"})
        self.refuse({"math.sqrt(ones(2))": "a number", "math.float32": "no `math.float32`"})

    @unittest.skipUnless(scipy, "SciPy is not installed")
    def test_a_real_name_is_never_taken_for_a_misspelling(self):
        suggested = set()
        for module in np, np.linalg, np.random, math, scipy.linalg, scipy.signal, scipy.special:
            for name in filter(str.islower, dir(module)):
                try:
                    ours(f"{name}()")
                except RuntimeError as error:
                    suggested |= {name} if "did you mean" in str(error) else set()
        self.assertEqual(sorted(suggested), [])


unittest.main()
