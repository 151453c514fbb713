"""Checks part of a peer's result against NumPy in double precision, moving little data."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .expression import function_of
from .records import Case

ALL = slice(None)
TAIL = slice(-16, None)

# The parts of the inputs that decide the tail of the result, where those are not their tails.
NEEDS: dict[str, list[Any]] = {
    "a + b.T": [TAIL, (ALL, TAIL)],
    "sum(a, axis=0)": [(ALL, TAIL)],
    "a @ b": [TAIL, ALL],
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


def sample(
    case: Case, inputs: list[Any], out: Any, to_host: Callable[[Any], Any]
) -> tuple[Any, Any, float]:
    """Some of the result, what it should be, and the size to measure its error against."""
    formula = function_of(case, np, upload=lambda a: a)
    size = float(np.prod(case.shape))
    if not out.shape:
        formula = function_of(case, np, sum=lambda x: np.sum(x, dtype=np.float64))
        wanted = formula(*map(to_host, inputs))
        return to_host(out), wanted, max(abs(wanted), size**0.5)
    if "fft" in case.expression and (len(case.shape) == 1 or case.expression != "fft(a)"):
        bins = [extent // 3 for extent in out.shape]
        return to_host(out[tuple(bins)]), one_bin(to_host(inputs[0]), bins), size**0.5
    parts = NEEDS.get(case.expression, [TAIL] * len(inputs))
    hosts = [
        x[part] if isinstance(x, np.ndarray) else to_host(x[part])
        for x, part in zip(inputs, parts, strict=True)
    ]
    wanted = formula(*map(widened, hosts))
    return to_host(out[TAIL]), wanted, float(np.sqrt(np.mean(abs(wanted) ** 2)))


def result(case: Case, inputs: list[Any], out: Any, to_host: Callable[[Any], Any]) -> None:
    """The limit is far above rounding, and below the error of TF32."""
    got, wanted, scale = sample(case, inputs, out, to_host)
    if np.finfo(got.dtype).bits != np.finfo(case.dtype).bits:
        raise WrongResult(f"the result is {got.dtype}")
    limit = float(np.finfo(case.dtype).eps) * (16 if case.dtype == "float16" else 1024)
    error = float(np.max(abs(widened(got) - wanted))) / scale
    if not error <= limit:
        raise WrongResult(f"the relative error is {error:.2g}, over {limit:.2g}")
