"""Checks results, moving little data: a factorisation by its residual, and any other by samples
that another contender, given the same inputs, must share."""

from dataclasses import replace
from typing import Any

import numpy as np

from .records import Outcome, Outcomes

# With the names of their results.
FACTORISATIONS = {
    "inv": ["x"],
    "solve": ["x"],
    "cholesky": ["l"],
    "qr": ["q", "r"],
    "eigh": ["w", "v"],
    "svd": ["u", "s", "vh"],
}
SAMPLES = 16


class WrongResult(Exception):
    pass


def widened(array: Any) -> Any:
    return array.astype(np.promote_types(array.dtype, np.float64))


def residual(routine: str, a: Any, b: Any, factors: list[Any]) -> float:
    """Of one matrix, by what both sides do to a random vector."""
    z = np.random.default_rng(0).uniform(-1, 1, b.shape[1])

    def gap(x: Any, y: Any, *matrices: Any) -> float:
        gains = [np.linalg.norm(m) / m.shape[1] ** 0.5 for m in matrices]
        return float(np.linalg.norm(x - y) / np.linalg.norm(z) / np.prod(gains))

    def skew(q: Any) -> float:
        return gap(q.conj().T @ (q @ z), z)

    results: list[Any] = [routine, *factors]
    match results:
        case "inv", x:
            return min(gap(a @ (x @ z), z, a, x), gap(x @ (a @ z), z, a, x))
        case "solve", x:
            return gap(a @ (x @ z), b @ z, a, x)
        case "cholesky", lower:
            return gap(lower @ (lower.conj().T @ z), a @ z, a)
        case "qr", q, r:
            return gap(q @ (r @ z), a @ z, a) + skew(q)
        case "eigh", w, v:
            return gap(v @ (w * (v.conj().T @ z)), a @ z, a) + skew(v)
        case "svd", u, s, vh:
            return gap(u @ (s * (vh @ z)), a @ z, a) + skew(u) + skew(vh)
    raise WrongResult(f"{routine} gave {len(factors)} results")


def factorisation(routine: str, given: list[Any], factors: list[Any]) -> None:
    """The limit is that of `anygpu bench`."""
    error = residual(routine, widened(given[0]), widened(given[-1]), [*map(widened, factors)])
    limit = 30 * given[0].shape[-1] * float(np.finfo(given[0].dtype).eps)
    if not error <= limit:
        raise WrongResult(f"the residual is {error:.2g}, over {limit:.2g}")


def sampling(shape: tuple[int, ...]) -> str:
    """An expression for a few elements of a, the last among them."""
    size = int(np.prod(shape))
    step = int(size / (SAMPLES - 0.382)) | 1
    return f"a.ravel()[{(size - 1) % step}::{step}]"


def sampled(samples: Any) -> Outcome:
    epsilon = float(np.finfo(samples.dtype).eps) if samples.dtype.kind in "fc" else 0
    return Outcome(samples=widened(samples).view(np.float64).tolist(), epsilon=epsilon)


def agree(one: Outcome, other: Outcome) -> bool:
    """The limit is far above rounding, and below the error of TF32. Integers must be equal."""
    if one.epsilon != other.epsilon or len(one.samples) != len(other.samples):
        return False
    x, y = np.array(one.samples), np.array(other.samples)
    limit = one.tolerance or one.epsilon * (16 if one.epsilon > 1e-4 else 1024)
    return bool(np.max(abs(x - y)) <= limit * np.sqrt(np.mean(y**2)))


def confirmed(outcome: Outcome, others: Outcomes) -> Outcome:
    """Takes the time from a result that no other shares, if any other has one."""
    witnesses = {name: other for name, other in others.items() if other.samples}
    if not outcome.samples or not witnesses or any(agree(outcome, w) for w in witnesses.values()):
        return outcome
    error = f"the result differs from that of {', '.join(witnesses)}"
    if outcome.tolerance:
        sums = (f"{one.samples[0]:.8g}" for one in (outcome, *witnesses.values()))
        error += f"; the checksums are {', '.join(sums)}"
    return replace(outcome, ms=None, error=error)
