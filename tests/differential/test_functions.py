#!/usr/bin/env python3
"""Functions that are composed of others, against NumPy. Takes a device."""

import unittest

from calls import RANDOM, Calls, np, sample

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


unittest.main()
