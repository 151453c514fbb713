"""The last step of a random expression. Each gives a term, and the error that it may have."""

import math

import numpy as np
from layouts import EXTENTS
from terms import Term, apply

EXACT = None


class Unsuitable(Exception):
    """This ending does not fit the term, or has no single right answer for it."""


def require(condition):
    if not condition:
        raise Unsuitable


def random_axis(random, x):
    require(x.value.ndim > 0)
    return random.randrange(-x.value.ndim, x.value.ndim)


def random_axes(random, x):
    ndim = x.value.ndim
    if ndim == 0 or random.random() < 0.25:
        return None
    return tuple(random.sample(range(ndim), random.randint(1, ndim)))


def widened(x, dtype=np.longdouble):
    return Term(x.text, x.value.astype(np.promote_types(x.value.dtype, dtype)))


def summed(template, epsilons, *terms):
    """A sum of terms, which in floats may be off by so many epsilons of their magnitudes."""
    result = apply(template, *terms)
    if result.kind in "biu":
        return result, EXACT
    limits = np.finfo(result.value.dtype)
    magnitudes = apply(template, *(apply("abs(A)", widened(term)) for term in terms)).value
    require(all(np.isfinite(term.value).all() for term in terms))
    require((magnitudes < limits.max / 2).all())
    precise = apply(template, *map(widened, terms)).value
    error = epsilons * float(limits.eps) * magnitudes + float(limits.tiny)
    return Term(result.text, precise.astype(result.value.dtype)), error


def nothing(build, x):
    return x, EXACT


def function(build, x):
    """OpenCL allows these 5 ULP, and the reference is rounded once more."""
    require(x.kind == "f")
    name = build.random.choice(["exp", "log", "log1p", "sin", "cos", "tanh", "arctan", "cbrt"])
    precise = apply(f"{name}(A)", widened(x))
    value = precise.value.astype(x.value.dtype)
    return Term(precise.text, value), 6 * np.spacing(abs(value)).astype("f8")


def total(build, x):
    name = build.random.choice(["sum", "sum", "mean"])
    require(name == "sum" or x.value.size > 0)
    axes, keep = random_axes(build.random, x), build.random.random() < 0.3
    epsilons = 4 + math.log2(x.value.size + 1)
    return summed(f"{name}(A, axis={axes}, keepdims={keep})", epsilons, x)


def extreme(build, x):
    name = build.random.choice(["amax", "amin", "any", "all", "count_nonzero", "argmax", "argmin"])
    require(x.value.size > 0)
    axes = random_axes(build.random, x)
    if name.startswith("arg") and axes:
        axes = axes[0]
    require(x.kind != "c" or not np.isnan(x.value).any())
    return apply(f"{name}(A, axis={axes})", x), EXACT


def product(build, x):
    require(x.kind in "biu" and x.value.ndim > 0)
    name = build.random.choice(["prod", "cumprod"])
    return apply(f"{name}(A, axis={random_axis(build.random, x)})", x), EXACT


def scan(build, x):
    axis = build.random.choice([None, random_axis(build.random, x)])
    return summed(f"cumsum(A, axis={axis})", 128, x)


def order(build, x):
    require(x.kind != "c" or not np.isnan(x.value).any())
    name = build.random.choice(["sort", "argsort"])
    return apply(f"{name}(A, axis={random_axis(build.random, x)}, kind='stable')", x), EXACT


def rearrangement(build, x):
    random = build.random
    axis, shift = random_axis(random, x), random.randint(-9, 9)
    step = random.choice([1, 2, 3, -1, -2])
    mode = random.choice(["constant", "edge", "wrap", "symmetric"])
    templates = [
        f"roll(A, {shift}, axis={axis})",
        f"flip(A, axis={axis})",
        f"moveaxis(A, {axis}, 0)",
        f"A[..., {shift}::{step}]",
        f"A[None, :{shift}:{step}]",
        f"stack([A, A], axis={axis})",
        f"concatenate([A, flip(A)], axis={axis})",
        f"diff(A, axis={axis})",
        "A.T.reshape(-1)" if x.value.size else "A.T",
    ]
    if x.value.size > 0 and x.value.ndim < 4:
        templates += [f"pad(A, (1, 2), mode='{mode}')"]
        templates += [f"take(A, [3, -1, {shift}], axis={axis}, mode='wrap')"]
    if x.value.ndim >= 2:
        templates += [f"tril(A, {shift})", f"triu(A, {shift})", f"diagonal(A, {shift})"]
    return apply(random.choice(templates), x), EXACT


def matmul(build, x):
    require(x.value.ndim > 0)
    inner, columns = x.value.shape[-1], build.random.choice(EXTENTS[:18])
    require(x.value.size * columns < 5e5)
    shapes = [(inner,), (inner, columns), (*x.value.shape[:-2], inner, columns)]
    other = build.array(build.random.choice(shapes))
    require(other.value.size < 3e5)
    return summed("A @ B", 16, x, other)


def transform(build, x):
    """NumPy 1 always gives double precision, so the type is worked out here."""
    require(x.kind in "fc" and x.value.size > 0 and np.isfinite(x.value).all())
    name = build.random.choice(["fft", "ifft", "irfft", "rfft" if x.kind == "f" else "fft"])
    axis, length = random_axis(build.random, x), build.random.choice([None, None, 2, 6, 37, 128])
    require(x.value.shape[axis] > 1 and x.value.dtype != "f2" and abs(x.value).max() < 1e15)
    norm = build.random.choice(["backward", "ortho", "forward"])
    result = apply(f"{name}(A, n={length}, axis={axis}, norm='{norm}')", widened(x, "f8"))
    limits = np.finfo(x.value.dtype)
    dtype = limits.dtype if name == "irfft" else np.promote_types(limits.dtype, "c8")
    root_mean_square = np.sqrt(np.mean(abs(result.value) ** 2, axis=axis, keepdims=True))
    epsilons = 6 * (1 + math.log2(2 * result.value.shape[axis]))
    error = epsilons * float(limits.eps) * root_mean_square + float(limits.tiny)
    return Term(result.text, result.value.astype(dtype)), error


ENDINGS = [nothing] * 5 + [total, extreme, rearrangement] * 2
ENDINGS += [function, product, scan, order, matmul, transform]


def finish(build, x):
    while True:
        ending = build.random.choice(ENDINGS)
        try:
            return ending.__name__, *ending(build, x)
        except Unsuitable:
            continue
