"""Scans, sorting, indexing and padding mean what they do in NumPy, which runs the same text.

Sizes, types and special values are the business of `anygpu check`.
"""

import unittest

from harness import CommandTest, cases, np

random = np.random.default_rng(7)
ARRAYS = {
    "x": random.normal(size=(2, 3, 4)),
    "v": np.array([3, np.nan, -0.0, 1, 0, -np.inf, 1], "f4"),
    "z": np.array([2 + 1j, complex(np.nan, 0), 2 - 1j, complex(0, np.nan), -1, 2 - 1j]),
    "i": random.integers(-4, 4, (3, 4), "i1"),
    "k": np.array([2, 0, 2, 1], "u8"),
    "long": random.normal(size=20000),
}

SCANS = cases("""
    cumsum(x); x.cumsum(1); cumprod(x, axis=-1); cumsum(i, 0); cumsum(i > 0); cumprod(i.T, 1, int8)
    cumsum(i, dtype=bool); cumsum(k); cumsum(x[0, 0, 0]); cumsum(x[:, :0], 1); cumsum(z[[0, 2]])
    diff(x); diff(i, 2, 0); diff(i > 0); diff(x, 0); diff(x, 9)
    """)

SORTING = cases("""
    sort(v); argsort(v, kind='stable'); sort(x, 0); sort(x, None); i.argsort(0, 'stable')
    sort(z); argsort(z, kind='stable'); sort(float16(x), axis=1); sort(x[:0]); sort(i > 0)
    median(x); median(x, 1); median(x, (0, 2), keepdims=True); median(i, axis=0); median(v)
    searchsorted(sort(v), v); searchsorted(sort(v), i, side='right'); searchsorted(v[:0], 1)
    searchsorted(sort(z), z); sort(k).searchsorted(1)
    partition(x, -2, 1)[:, -2]; argpartition(x, (0, 5), None)[[0, 5]]
    """)

METHODS = cases("""
    linear; lower; higher; midpoint; nearest; inverted_cdf; averaged_inverted_cdf; hazen; weibull
    closest_observation; interpolated_inverted_cdf; median_unbiased; normal_unbiased
    """)
QUANTILES = [
    *(f"quantile(x, arange(33) / 32, (1, 2), method='{method}')" for method in METHODS),
    *(f"percentile(i[:, :{n}], [0, 30, 100], 1, method='{m}')" for m in METHODS for n in (1, 4)),
    *cases("""
    quantile(x, 0.3); quantile(float32(x), 0.3, -1, keepdims=True); quantile(float32(x), [0.3])
    quantile(x, [[0.1, 0.2], [0.9, 1]], 0); quantile(v, [0, 0.5]); quantile(v, 0, method='lower')
    percentile(k, k); quantile(x[0, 0, 0], 0.5); quantile(x, x[:0, 0, 0], 1); percentile(x, 50)
    quantile(long, [0.01, 0.5, 1]); median(long); median(long.reshape(-1, 2), 0)
    """),
]

# The rest of each sorted vector is never read.
SELECTIONS = cases("""
    sort(long)[5] + 1; sort(-long)[:-40:-9] * x[0, 0, 0]; x - sort(long * 2)[7]
    take(sort(long[3:]), i, mode='wrap'); cumsum(take(sort(long + 1), k * 9**4, mode='clip'))
    sort(long * 3).reshape(2, -1)[:, 3:6].T + 0; pad(sort(long * 4)[:3], 2, 'wrap')
    take(sort(long * 5), int64(sort(long * 6)[-2:]), mode='clip'); sort(sort(long * 7)[::999] + 1)
    """)

INDEXING = cases("""
    take(x, i); take(x, i, 2); x.take([1, -2], axis=0); take(x.T, 2, 1); take(v, i * 9, mode='wrap')
    take(v, i * 3, mode='clip'); take(x, i[:0], -1); take_along_axis(x, argsort(x, 1), 1)
    take_along_axis(x, i[None], -1); take_along_axis(x, i[0], None)
    x[[1, 0]]; x[:, k]; x[..., i]; x[1, None, :, ::-1][:, [0, 2]]; x[0, [1, 2], 3]; v[argsort(v)]
    bincount(abs(i).ravel()); bincount([1, 1], minlength=5); bincount([2, 0, 2, 1], x[0, 0])
    pad(x, 1); pad(i, (2, 0), constant_values=7); pad(x, ((0, 1), (2, 3), (1, 0)), 'edge')
    pad(i, 9, 'reflect'); pad(i, ((7,), (2,)), mode='symmetric'); pad(i, (4, 5), 'wrap')
    pad(i[:1], 2, 'reflect'); pad(v[:0], 2)
    """)

WINDOWS = "lib.stride_tricks.sliding_window_view"
SYNONYMS = {
    "sliding_window_view(i, (2, 3))": f"{WINDOWS}(i, (2, 3))",
    "sliding_window_view(x, (2, 2), (-1, -1)) * 2": f"{WINDOWS}(x, (2, 2), (-1, -1)) * 2",
    "take(v, uint64(2**64 - 1), mode='wrap')": "v[(2**64 - 1) % 7]",
    "take(v, uint64(2**64 - 1), mode='clip')": "v[6]",
    "take_along_axis(x, i[None])": "take_along_axis(x, i[None], -1)",
}


def known_to_numpy(texts):
    """Older NumPy has a wrong closest_observation, widens float32, and takes no uint64 indices."""
    if np.lib.NumpyVersion(np.__version__) >= "2.1.0":
        return texts
    newer = ("closest_observation", "float32(x), 0.3", "k * 9**4")
    return [text for text in texts if not any(words in text for words in newer)]


class Arrays(CommandTest):
    def test_scans(self):
        self.assert_as_numpy(SCANS, ARRAYS)

    def test_sorting(self):
        self.assert_as_numpy(SORTING, ARRAYS)

    def test_quantiles(self):
        self.assert_as_numpy(known_to_numpy(QUANTILES), ARRAYS)

    def test_reading_a_few_sorted_values(self):
        self.assert_as_numpy(known_to_numpy(SELECTIONS), ARRAYS)

    def test_indexing(self):
        self.assert_as_numpy(INDEXING, ARRAYS)

    def test_synonyms(self):
        self.assert_as_numpy(SYNONYMS, ARRAYS, SYNONYMS)

    def test_each_seeded_draw_of_a_text_has_its_own_stream(self):
        first, second, named, passed = self.computed(
            "[random.random(9, seed=0), np.random.random(9, seed=0), random(9, stream=1),"
            " concatenate([random(4, stream=0), random(5, stream=0, offset=4)])]"
        )
        self.assertFalse(np.isin(first, second).any())
        self.assert_same(named, second)
        self.assert_same(passed, first)
        self.assertFalse(np.isin(first, self.computed("random(9, seed=2**64 - 1)")).any())

    def test_distributions_take_their_parameters(self):
        unit = self.computed("random((5, 2), float32, seed=1)")
        scaled = self.computed("uniform(1, [3, 5], (5, 2), float32, seed=1)")
        self.assert_same(scaled, 1 + np.float32([2, 4]) * unit)
        standard = self.computed("standard_normal(3, seed=1)")
        shifted = self.computed("normal([1, 2, 3], scale=2, seed=1)")
        self.assert_same(shifted, [1, 2, 3] + 2 * standard)
        self.assertEqual(set(self.computed("integers(3, size=99)")), {0, 1, 2})
        self.assertEqual(set(self.computed("integers(-128, -126, 99, int8)")), {-128, -127})
        self.assertGreater(self.computed("integers(2**64, size=99, dtype=uint64)").max(), 2**63)

    def test_errors_name_the_cause(self):
        for text, words in {
            "take([1, 2], [[0, -2], [2, 3]])": "the index 2, at place 2 among the indices, is out",
            "take([1, 2], uint64(2**64 - 1))": "out of range for an axis of 2",
            "take([], 0, mode='wrap')": "out of range for an axis of 0",
            "take([1, 2], [0.0])": "needs integers",
            "take_along_axis(eye(2), [0])": "as many axes",
            "eye(2)[[True]]": "mask",
            "bincount([1, -1])": "no negative value",
            "bincount([1], [1, 2])": "weights as long",
            "bincount([2**62])": "overflow",
            "searchsorted(eye(2), 1)": "searches a vector",
            "partition([1, 2], 2)": "kth is 2, out of range for an axis of 2",
            "quantile([1], 50)": "every q of quantile must be from 0 to 1",
            "quantile([1], [0, nan])": "from 0 to 1",
            "percentile([1], arange(102))": "every q of percentile must be from 0 to 100",
            "q = ones(2) * 2; percentile([1], q); quantile([1], q)": "from 0 to 1",
            "quantile([], 0.5)": "axis 0 is empty",
            "quantile([1j], 0.5)": "needs real numbers",
            "quantile([1], 0.5, method='middle')": "`method`",
            "diff([1], -1)": "cannot be negative",
            "pad([1], -1)": "no negative width",
            "pad([], 1, 'edge')": "only a constant can pad it",
            "pad(eye(2), (1, 2, 3))": "a pair for each axis",
            "pad([1], 2**63 - 1)": "overflows",
            "sliding_window_view([1, 2], 3)": "a window of 3 does not fit",
            "integers(1, 1)": "less than",
            "integers(300, dtype=uint8)": "beyond the values of uint8",
            "random(dtype=int8)": "real floating type",
            "random(seed=-1)": "`seed` must be an integer from 0",
            "uniform([0, 1], size=1)": "do not broadcast",
        }.items():
            with self.subTest(text):
                self.assert_refused(words, text)


unittest.main()
