#!/usr/bin/env python3
"""Advanced indexing, masks and scatters against NumPy. Takes a device."""

import unittest

from calls import QUEUE, RANDOM, Calls, np, ours, sample, theirs

TYPES = ["?", "i1", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
IS_CPU = QUEUE.native.backend == b"cpu"
VIEWS = ["x", "x", "x.T", "x[::-1]", "x[1:, ..., ::-2]", "x[..., 1:]", "x[1]"]


def choose(items):
    return items[RANDOM.integers(len(items))]


def random_subscript(shape, arrays):
    """Text for the items. Arrays of indices mostly broadcast together, and masks seldom do."""
    items, axis, has_ellipsis = [], 0, False
    while axis < len(shape) and RANDOM.random() < 0.9:
        name, extent = f"i{len(arrays)}", shape[axis]
        kind = choose(["indices"] * 4 + ["mask", "slice", "slice", "at", "None", "...", "True"])
        if kind == "indices":
            layout = choose([(3,), (3,), (2, 1), (2, 3), (1,)])
            arrays[name] = RANDOM.integers(-extent, extent, layout).astype(
                choose(["i1", "i4", "i8"])
            )
        elif kind == "mask":
            arrays[name] = sample("?", *shape[axis : axis + choose([1, 1, 2, 3])])
            axis += arrays[name].ndim - 1
        elif kind == "slice":
            name = choose([":", "1:", "::-1", "::2", ":0"])
        elif kind == "at":
            name = str(RANDOM.integers(-extent, extent))
        elif kind == "..." and not has_ellipsis:
            name, has_ellipsis = kind, True
            axis = RANDOM.integers(axis, len(shape) + 1) - 1
        else:
            name = choose(["None", "None", "True", "False"])
            axis -= 1
        items.append(name)
        axis += 1
    return ", ".join(items + [":"] * (len(shape) - axis) * has_ellipsis) or "..."


class Subscripts(Calls):
    def test_random_subscripts(self):
        compared = 0
        for _ in range(700 if IS_CPU else 25):
            dtype, view = choose(TYPES), choose(VIEWS)
            arrays = {"x": sample(dtype, *choose([(4, 5), (3, 4, 5), (2, 3, 4, 3)]))}
            items = random_subscript(theirs(view, **arrays).shape, arrays)
            if items.count(",") > 4:
                continue
            try:
                picked = theirs(f"{view}[{items}]", **arrays)
            except IndexError:
                self.refuse({f"{view}[{items}]": "do not fit together"}, **arrays)
                continue
            shape = [choose([n, n, 1]) for n in picked.shape][choose([0, 0, 1, 9]) :]
            arrays["v"] = sample(dtype, *shape)
            cases = [f"{view}[{items}]", f"{view}[{items}] = v; x", f"{view}[{items}] += v; x"]
            if ":" not in items:
                update = choose(["add", "multiply"] + ["minimum", "maximum"] * (dtype[0] != "c"))
                if update != "multiply" or dtype[0] not in "fc":
                    cases.append(f"{update}.at({view}, ({items},), v); x")
            self.agree("\n".join(cases), **arrays)
            compared += 1
        self.assertGreater(compared, 400 if IS_CPU else 10)

    def test_everyday_lines(self):
        self.agree(
            """
            x[x > 0] | x[x > 99] | x[x[:, 0] > 0] | x[:, x[0] > 0] | x[[0, 2], [1, 3]] | x[[]]
            x[[True, False, True, False]] | x[nonzero(x)] | x[arange(4), argmax(x, axis=1)]
            x[x < 0] = 0; x | x[x < 0] *= -1; x | x[x > 0] = x[x > 0][::-1]; x | x[[1, 1]] += 1; x
            x[[0, 1]] = x[[1, 0]]; x | x[[3, 2, 1, 0]] = x; x | y = x[[0]]; y[0] = 0; x
            y = x[1:]; y[[0, 0], [1, 1]] = [7, 8]; x | x[isnan(x)] = 1.5; x | x[x > 0] = [3]; x
            y = x + 1; z = y.copy(); y[[0]] = 9; y - z | np.add.at(x, [0, 0, 3], 1); x
            subtract.at(x, ([0, 0], [1, 1]), [2, 3]); x | add.at(x, 1, 2); x
            put_along_axis(x, argmax(x, axis=1)[:, None], 99, 1); x
            put_along_axis(x, argsort(x, axis=0, stable=True)[:2], x[2:], axis=0); x
            put_along_axis(x, array([[0, 0, -1]]), array([1, 2, 3]), -1); x
            put_along_axis(x, array([7, 0]), 5, None); x <=> x.ravel()[[7, 0]] = 5; x
            put(x, [0, 7, 19], [1, 2]); x | x.T.put([[1, 2]], 5); x
            put(x, [22, -30], 4, 'clip'); x
            put(x, [22, -30], 4, mode='wrap'); x
            add.at(x, [5, -6], 1, mode='wrap'); x <=> x[[1, 2]] += 1; x
            add.at(x, ([5, -6], [9, 1]), 1, mode='clip'); x <=> x[[3, 0], [4, 1]] += 1; x
            """,
            x=sample("f4", 4, 5),
        )

    def test_mistakes(self):
        self.refuse(
            {
                "x[[0, 4]] = 1": "index 4, at place 1",
                "x[[0], [-6]]": "index -6",
                "add.at(x, [9], 1)": "index 9",
                "put_along_axis(x, array([[5]]), 1, 1)": "index 5",
                "x[:0][[0]]": "axis of 0",
                "add.at(x[:0], [0], 1, mode='clip')": "axis of 0",
                "x[[True, False]]": "mask of shape (2,)",
                "x[[0.5]]": "needs integers",
                "x[[0, 1], [0, 1, 2]]": "do not fit together",
                "x[x > 99] = [1, 2]": "broadcast",
                "x[[0]] = 1j": "complex128",
                "add.at(x, [0], 0.5)": "cast one",
                "add.at([1, 2], [0], 1)": "only an array's elements",
                "broadcast_to(x[0], (4, 5))[[0]] = 1": "cannot be assigned to",
                "nonzero(x, size=-1)": "negative",
                "nonzero(x[0, 0])": "0-d",
                "where(x, 1)": "both x and y",
            },
            x=sample("i4", 4, 5),
        )


class Scatters(Calls):
    def test_many_repeats(self):
        """The sizes reach each way to scatter. Small whole numbers have exact sums in any order."""
        sizes = [(9, 40, 1), (3000, 9000, 1), (3, 40000, 2), (50, 700, 33), (400000, 300, 1)]
        for dtype in "i1", "i4", "u8", "i8", "f4", "f8", "c8":
            for extent, count, width in sizes:
                cases = "x[i] = v; x | add.at(x, i, v); x | x[i] = v[0]; x"
                if dtype != "c8":
                    cases += " | maximum.at(x, i, v); x | minimum.at(x, i, v); x"
                    cases += " | multiply.at(x, i, where(v > 0, 1, -1).astype(x.dtype)); x"
                i = RANDOM.integers(-min(extent, 4000), min(extent, 4000), count)
                x, v = sample(dtype, extent, width), sample(dtype, count, width)
                self.agree(cases, x=x, i=i.astype("i4") if width == 1 else i, v=v)

    def test_sums_of_every_magnitude(self):
        for dtype, most in ("f4", 35), ("f8", 300):
            i = RANDOM.integers(0, 500, 9000)
            scales = 10.0 ** RANDOM.integers(-most - 7, most, 500)
            v = (RANDOM.random(9000) * scales[i]).astype(dtype)
            got = ours("x = zeros(500, v.dtype); add.at(x, i, v); x", i=i, v=v)
            exact = np.zeros(500, np.longdouble)
            np.add.at(exact, i, v)
            np.testing.assert_allclose(got, exact, 4 * np.finfo(dtype).eps)

    def test_values_that_are_not_finite(self):
        for dtype in "f4", "f8":
            v = np.array([1, np.inf, np.inf, -np.inf, 2, -np.inf, np.nan, 3, -np.nan, 4, 5], dtype)
            self.agree(
                "add.at(x, i, v); x | maximum.at(x, i, v); x | minimum.at(x, i, v); x",
                x=np.array([0, 0, 0, 0, 0, np.nan, 7], dtype),
                i=np.array([0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5]),
                v=v,
            )


class Masks(Calls):
    def test_sizes_and_types(self):
        for dtype in "?", "f2", "f4", "i8", "c16":
            for shape in (0,), (1,), (4097,), (3, 0), (7, 1, 9), (300, 701):
                self.agree(
                    """
                    nonzero(x) | where(x) | x.nonzero() | argwhere(x) | flatnonzero(x.T) | x[m]
                    x.T[m.T] | extract(m, x) | x[1:][m[1:]] | x[m == m] | x[m & False]
                    compress(m.ravel()[:5], x) | compress(m.ravel()[:x.shape[-1]], x, -1)
                    """,
                    x=sample(dtype, *shape),
                    m=sample("?", *shape),
                )

    def test_a_size_cuts_or_pads(self):
        for shape in (0,), (5, 6), (90000,):
            for size in 0, 7, 50, 100000:
                cut = f"[:{size}]"
                fit = f"concatenate([{{}}, full(({size},{{}}), {{}}, '{{}}')]){cut}".format
                n = len(shape)
                self.agree(
                    f"""
                    flatnonzero(m, size={size}) <=> {fit("flatnonzero(m)", "", 0, "i8")}
                    argwhere(m, size={size}, fill_value=-2) <=> {fit("argwhere(m)", n, -2, "i8")}
                    extract(m, x, size={size}, fill_value=nan) <=> {fit("x[m]", "", "nan", "f4")}
                    """,
                    x=sample("f4", *shape),
                    m=sample("?", *shape),
                )
        self.agree(
            """
            compress([0, 1], x, 0, size=2, fill_value=5) <=> stack([x[1], full(3, 5)])
            argwhere(x[0, 0] > 99) | argwhere(x[0, 0] < 99)
            """,
            x=sample("i8", 2, 3),
        )


class Accumulations(Calls):
    def test_running_extremes(self):
        for dtype in "?", "i1", "u8", "f4", "c8":
            for shape in (0, 2), (1,), (8,), (9, 3), (2, 70, 3), (5003,):
                x = sample(dtype, *shape)
                self.agree("maximum.accumulate(x) | minimum.accumulate(x.T, -1)", x=x)
        x = RANDOM.normal(size=(3, 4000)).cumsum(1)
        x[1, 2345] = np.nan
        self.agree("np.maximum.accumulate(x, axis=1) | minimum.accumulate(x[:, ::-1].T)", x=x)
        self.agree("add.accumulate(x) | multiply.accumulate(x, 1)", x=sample("i2", 3, 4))


unittest.main()
