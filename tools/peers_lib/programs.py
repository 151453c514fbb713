"""Whole programs: their sizes, and the peers' version of each. anygpu's is in native/programs.c,
which also makes the arrays that everyone starts from."""

import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .namespaces import Namespace
from .records import Case, Input

Array = Any
Arrays = tuple[Array, ...]
Step = Callable[..., Arrays]
Size = tuple[int, int]  # n, and the iterations of a batch

SIZES = ("tiny", "small", "large", "recorded")  # The last is the small one, replayed.
CHECKSUM = "t = abs(astype(({}).ravel(), float64)); mean(t * (1 + arange(len(t)) % 7))"


@dataclass(frozen=True)
class Program:
    """The step's parameters are named as the arrays in C. It takes the state by position and the
    constants by keyword, and returns the new state, whose first array is the result. A step with
    no state returns the result alone, which in C is y."""

    step: Step
    sizes: dict[str, Size]
    target: float  # at the large size, on a GPU
    dtype: str = "float32"
    checked: str = "a"  # what the checksum is taken of, where a is the result
    tolerance: float = 1e-4  # of the checksum
    swaps_buffers: bool = False

    def parameters(self, kind: Any) -> list[str]:
        return [p.name for p in inspect.signature(self.step).parameters.values() if p.kind == kind]

    @property
    def state(self) -> list[str]:
        return self.parameters(inspect.Parameter.POSITIONAL_OR_KEYWORD)[1:]

    @property
    def constants(self) -> list[str]:
        return self.parameters(inspect.Parameter.KEYWORD_ONLY)


PROGRAMS: dict[str, Program] = {}


def program(*sizes: Size, name: str = "", **fields: Any) -> Callable[[Step], Step]:
    def register(step: Step) -> Step:
        named_sizes = dict(zip(SIZES, (*sizes, sizes[1]), strict=True))
        PROGRAMS[name or step.__name__] = Program(step, named_sizes, **fields)
        return step

    return register


@program((24, 3), (256, 100), (4096, 20), target=1.15, dtype="float64")
def cg(xp: Namespace, x: Array, r: Array, p: Array, rs: Array) -> Arrays:
    g = xp.pad(p, 1)
    Ap = 4 * p - g[:-2, 1:-1] - g[2:, 1:-1] - g[1:-1, :-2] - g[1:-1, 2:]
    alpha = rs / xp.inner_product(p, Ap)
    x += alpha * p
    r -= alpha * Ap
    new = xp.inner_product(r, r)
    return x, r, r + new / rs * p, new


@program((24, 3), (256, 500), (8192, 50), target=2.4, swaps_buffers=True)
def heat(xp: Namespace, u: Array, old: Array) -> Arrays:
    c = u[1:-1, 1:-1]
    new = c + 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * c)
    return xp.assign(old, (slice(1, -1),) * 2, new), u


@program((16, 3), (48, 100), (384, 10), target=4.5, swaps_buffers=True)
def wave3d(xp: Namespace, u: Array, old: Array, *, c: Array) -> Arrays:
    n, m = u.shape[0], slice(4, -4)
    lap = -205 / 24 * u[m, m, m]
    for k, weight in enumerate((8 / 5, -1 / 5, 8 / 315, -1 / 560), 1):
        lo, hi = slice(4 - k, n - 4 - k), slice(4 + k, n - 4 + k)
        ring = u[lo, m, m] + u[hi, m, m] + u[m, lo, m] + u[m, hi, m] + u[m, m, lo] + u[m, m, hi]
        lap += weight * ring
    return xp.assign(old, (m, m, m), 2 * u[m, m, m] - old[m, m, m] + c * lap), u


@program((16, 3), (128, 100), (2048, 20), target=2.2, checked="a[1] - a[3]")
def lbm(xp: Namespace, f: Array, *, cx: Array, cy: Array, w: Array) -> Arrays:
    rho = f.sum(0)
    ux, uy = (f * cx).sum(0) / rho, (f * cy).sum(0) / rho
    cu = 3 * (cx * ux + cy * uy)
    feq = w * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy))
    g = f + 1.7 * (feq - f)
    straight = [(1, 1), (1, 0), (-1, 1), (-1, 0)]
    diagonal = [(shifts, (0, 1)) for shifts in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
    moved = [xp.roll(g[k], *move) for k, move in enumerate([*straight, *diagonal], 1)]
    return (xp.stack([g[0], *moved]),)


@program((40, 3), (512, 100), (8192, 5), target=2)
def nbody(xp: Namespace, v: Array, x: Array, *, m: Array) -> Arrays:
    d = x[None, :, :] - x[:, None, :]
    r2 = (d * d).sum(-1) + 0.01
    v += 0.001 * (d * (m / (r2 * xp.sqrt(r2)))[:, :, None]).sum(1)
    x += 0.001 * v
    return v, x


# Rounding decides the cluster of a point near a border.
@program((512, 3), (4096, 100), (1 << 22, 5), target=1.5, tolerance=1e-3)
def kmeans(xp: Namespace, c: Array, *, x: Array) -> Arrays:
    label = ((c * c).sum(1) - 2 * (x @ c.T)).argmin(1)
    counts = xp.astype(xp.maximum(xp.count_labels(label, 64), 1), x.dtype)
    return (xp.sum_by_label(x, label, 64) / counts[:, None],)


@program((8, 2), (64, 500), (32768, 20), target=1)
def softmax(xp: Namespace, *, x: Array) -> Arrays:
    return (xp.softmax(x),)


@program((8, 2), (64, 500), (32768, 20), target=1)
def layernorm(xp: Namespace, *, x: Array, g: Array, b: Array) -> Arrays:
    return (xp.layer_norm(x, g, b),)


@program((16, 2), (64, 200), (2048, 20), target=1, name="mlp16", dtype="float16", tolerance=5e-3)
@program((16, 2), (64, 200), (2048, 5), target=1.8, name="mlp32")
def mlp(xp: Namespace, *, x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> Arrays:
    return (xp.affine(xp.gelu(xp.affine(x, w1, b1)), w2, b2),)


# Each library has its own random numbers. The tolerance is over four standard errors.
@program((1 << 16, 3), (1 << 14, 200), (1 << 27, 10), target=2.3, tolerance=2e-2)
def montecarlo(xp: Namespace, z: Array, *, n: int) -> Arrays:
    payoff = xp.maximum(100 * xp.exp(0.03 + 0.2 * xp.draw_normal(n, z)) - 100, 0)
    return (z + math.exp(-0.05) * payoff.mean(),)


@program((32, 3), (128, 200), (4096, 20), target=1.9, dtype="complex64", checked="a.real")
def schroedinger(xp: Namespace, z: Array, *, V: Array, K: Array) -> Arrays:
    return (xp.ifft2(xp.fft2(z * xp.exp(-0.001j * (V + z.real**2 + z.imag**2))) * K),)


@program((10, 3), (256, 50), (1 << 18, 5), target=4.5)
def kalman(
    xp: Namespace, x: Array, P: Array, *, z: Array, F: Array, H: Array, Q: Array, R: Array
) -> Arrays:
    x = F @ x
    P = F @ P @ F.T + Q
    PH = P @ H.T
    K = PH @ xp.inv(H @ PH + R)
    return x + K @ (z - H @ x), P - K @ (H @ P)


@program((4096, 2), (1 << 16, 200), (1 << 26, 10), target=3)
def welch(xp: Namespace, *, x: Array, w: Array) -> Arrays:
    s = xp.overlapping_windows(x, 1024)
    f = xp.rfft((s - s.mean(1)[:, None]) * w)
    return ((f.real**2 + f.imag**2).mean(0) * (2 / 384),)


# Rounding decides when a pixel near the set's boundary escapes.
@program((32, 5), (256, 200), (8192, 20), target=1, dtype="complex64", tolerance=2e-3)
def mandelbrot(xp: Namespace, count: Array, z: Array, *, c: Array) -> Arrays:
    live = z.real**2 + z.imag**2 <= 4
    count += live
    return count, xp.where(live, z * z + c, z)


@program((2000, 2), (1 << 14, 100), (1 << 26, 5), target=2.5)
def histogram(xp: Namespace, *, x: Array) -> Arrays:
    return (xp.count_in_bins(x, 256, -1, 1),)


@program((2000, 2), (1 << 14, 100), (1 << 26, 5), target=1.1)
def quantiles(xp: Namespace, *, x: Array, p: Array) -> Arrays:
    return (xp.quantile(x, p),)


@program((32, 2), (256, 30), (8192, 2), target=1.2, dtype="float64")
def gp(xp: Namespace, *, x: Array, z: Array, b: Array) -> Arrays:
    xx, zz = (x * x).sum(1), (z * z).sum(1)
    K = xp.exp(x @ x.T - 0.5 * (xx[:, None] + xx)) + 0.01 * xp.eye(len(x), dtype=x.dtype)
    Ks = xp.exp(x @ z.T - 0.5 * (xx[:, None] + zz))
    L = xp.cholesky(K)
    a, v = xp.solve_lower(L, b), xp.solve_lower(L, Ks)
    return ((v.T @ a)[:, 0] + xp.sqrt(1.01 - (v * v).sum(0)),)


def result_name(case: Case) -> str:
    return [*PROGRAMS[case.expression].state, "y"][0] if case.family == "programs" else "y"


def checksum(case: Case) -> tuple[str, float]:
    """An expression of the result, a, and the relative tolerance of its value."""
    if case.family == "kernels":
        return CHECKSUM.format("a"), 1e-7
    return CHECKSUM.format(PROGRAMS[case.expression].checked), PROGRAMS[case.expression].tolerance


def chosen(names: list[str], sizes: list[str]) -> Iterator[Case]:
    """A size may also be n itself, which gets the large size's iterations."""
    for name in names:
        one = PROGRAMS[name]
        for size in sizes:
            n, iterations = one.sizes.get(size) or (int(size), one.sizes["large"][1])
            yield Case(
                f"{name} {size}",
                name,
                (Input(one.dtype, (n,)),),
                "programs",
                is_fusible=True,
                iterations=iterations,
                is_recorded=size == "recorded",
                target=one.target if size == "large" else None,
            )


# The functions of native/by_hand.h, with how each is written.
BY_HAND = {
    "gpu": {
        "saxpy_cuda": "CUDA, one a thread",
        "saxpy_cuda_float4": "CUDA, float4",
        "stencil_cuda": "CUDA, one a thread",
        "stencil_cuda_rows": "CUDA, four rows a thread",
        "stencil_cuda_float4": "CUDA, float4",
    },
    "cpu": {f"{kernel}_openmp": "OpenMP" for kernel in ("add", "saxpy", "stencil")},
}


def user_kernels(table: str) -> Iterator[Case]:
    """At sizes that stream from memory, and that stay in the caches."""
    sizes: dict[str, dict[str, tuple[int, ...]]] = {
        "gpu": {"saxpy": (1 << 27, 10**7), "stencil": (8192, 3000)},
        "cpu": {"add": (10**7,), "saxpy": (1 << 25, 1 << 20), "stencil": (6000, 1000)},
    }
    for kernel, extents in sizes[table].items():
        for n in extents:
            shape = (n, n) if kernel == "stencil" else (n,)
            yield Case(f"{kernel} {n}", kernel, (Input("float32", shape),), iterations=50)
