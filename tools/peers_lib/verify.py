"""Checks part of a peer's result against NumPy in double precision, moving little data."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .expression import FACTORISATIONS, function_of
from .records import Case

ALL = slice(None)
TAIL = slice(-16, None)

# The parts of the inputs that decide the tail of the result, where those are not their tails.
NEEDS: dict[str, list[Any]] = {
    "a + b.T": [TAIL, (ALL, TAIL)],
    "sum(a, axis=0)": [(ALL, TAIL)],
    "a @ b": [TAIL, ALL],
    "ifft(fft(a) * b)": [TAIL, ALL],
}


class WrongResult(Exception):
    pass


def widened(array: Any) -> Any:
    return array.astype(np.promote_types(array.dtype, np.float64))


def one_bin(signal: Any, bins: list[int]) -> Any:
    """Of the transform over all axes. A long axis is folded, to keep its twiddles few."""
    for n, k in zip(reversed(signal.shape), reversed(bins), strict=True):
        run = min(n, 8192)
        signal = signal.reshape(*signal.shape[:-1], n // run, run)
        for positions in (np.arange(run), np.arange(0, n, run)):
            twiddles = np.exp(-2j * np.pi * (positions * k % n) / n)
            rows = signal.reshape(-1, len(positions))
            sums = [rows[i : i + 256] @ twiddles for i in range(0, len(rows), 256)]
            signal = np.concatenate(sums).reshape(signal.shape[:-1])
    return signal


def cosine_transform(rows: Any) -> Any:
    """Of type 2, unscaled."""
    k = np.arange(rows.shape[-1])
    return 2 * rows @ np.cos(np.pi * np.outer(2 * k + 1, k) / (2 * len(k)))


def sample(
    case: Case, inputs: list[Any], out: Any, to_host: Callable[[Any], Any]
) -> tuple[Any, Any, float]:
    """Some of the result, what it should be, and the size to measure its error against."""
    formula = function_of(case, np, upload=lambda a: a, dct=cosine_transform)
    size = float(np.prod(case.shape))
    if not out.shape:
        formula = function_of(case, np, sum=lambda x: np.sum(x, dtype=np.float64))
        wanted = formula(*map(to_host, inputs))
        return to_host(out), wanted, max(abs(wanted), size**0.5)
    if case.name == "cumsum":
        return to_host(out[-1]), np.sum(to_host(inputs[0]), dtype=np.float64), size**0.5
    if case.name == "sort":
        rank = int(size) // 3
        return to_host(out[rank]), np.partition(to_host(inputs[0]), rank)[rank], 1 / 1024
    if case.name in ("fft-long", "fft2", "rfftn"):
        bins = [extent // 3 for extent in out.shape]
        return to_host(out[tuple(bins)]), one_bin(to_host(inputs[0]), bins), size**0.5
    tails = [TAIL] * len(inputs)
    parts = NEEDS.get(case.expression, tails) if len(case.shape) == 2 else tails
    hosts = [
        x[part] if isinstance(x, np.ndarray) else to_host(x[part])
        for x, part in zip(inputs, parts, strict=True)
    ]
    wanted = formula(*map(widened, hosts))
    return to_host(out[TAIL]), wanted, float(np.sqrt(np.mean(abs(wanted) ** 2)))


def residual(routine: str, a: Any, b: Any, factors: list[Any]) -> float:
    """Of one matrix, by what both sides do to a random vector."""
    z = np.random.default_rng().uniform(-1, 1, b.shape[1])

    def gap(x: Any, y: Any, *matrices: Any) -> float:
        gains = [np.linalg.norm(m) / m.shape[1] ** 0.5 for m in matrices]
        return float(np.linalg.norm(x - y) / np.linalg.norm(z) / np.prod(gains))

    def skew(q: Any) -> float:
        return gap(q.T @ (q @ z), z)

    results: list[Any] = [routine, *factors]
    match results:
        case "inv", x:
            return min(gap(a @ (x @ z), z, a, x), gap(x @ (a @ z), z, a, x))
        case "solve", x:
            return gap(a @ (x @ z), b @ z, a, x)
        case "cholesky", lower:
            return gap(lower @ (lower.T @ z), a @ z, a)
        case "qr", q, r:
            return gap(q @ (r @ z), a @ z, a) + skew(q)
        case "eigh", w, v:
            return gap(v @ (w * (v.T @ z)), a @ z, a) + skew(v)
        case "svd", u, s, vh:
            return gap(u @ (s * (vh @ z)), a @ z, a) + skew(u) + skew(vh)
    raise WrongResult(f"{routine} gave {len(factors)} results")


def factorisation(case: Case, inputs: list[Any], out: Any, to_host: Callable[[Any], Any]) -> None:
    """Of a batch, the last matrix. The limit is that of `anygpu bench`."""
    outputs = [x for x in (out if isinstance(out, tuple) else [out]) if "int" not in str(x.dtype)]
    given, factors = (
        [widened(to_host(x[-1] if len(case.shape) > 2 else x)) for x in arrays]
        for arrays in (inputs, outputs)
    )
    error = residual(case.expression.partition("(")[0], given[0], given[-1], factors)
    limit = 30 * case.shape[-1] * float(np.finfo(case.dtype).eps)
    if not error <= limit:
        raise WrongResult(f"the residual is {error:.2g}, over {limit:.2g}")


def result(case: Case, inputs: list[Any], out: Any, to_host: Callable[[Any], Any]) -> None:
    """The limit is far above rounding, and below the error of TF32."""
    if case.expression.startswith(FACTORISATIONS):
        factorisation(case, inputs, out, to_host)
        return
    got, wanted, scale = sample(case, inputs, out, to_host)
    if np.finfo(got.dtype).bits != np.finfo(case.dtype).bits:
        raise WrongResult(f"the result is {got.dtype}")
    limit = float(np.finfo(case.dtype).eps) * (16 if case.dtype == "float16" else 1024)
    error = float(np.max(abs(widened(got) - wanted))) / scale
    if not error <= limit:
        raise WrongResult(f"the relative error is {error:.2g}, over {limit:.2g}")
