"""A case's random inputs, which are the same for every contender."""

from functools import lru_cache
from typing import Any

import numpy as np

from .binding import Array, Queue
from .records import Case


def text_of(case: Case, number: int) -> str:
    wanted = case.inputs[number]
    dtype, shape, n = wanted.dtype, wanted.shape, wanted.shape[-1]
    if "int" in dtype:
        limit = case.inputs[0].shape[0] if wanted.kind == "indices" else 100
        limit = 256 if wanted.kind == "bytes" else limit
        return f"integers(0, {limit}, {shape}, {dtype}, seed={number})"
    part = "float64" if dtype in ("float64", "complex128") else "float32"
    draw = f"(2 * random({(int(np.prod(shape)),)}, {part}, seed={number}) - 1)"
    flat = f"{draw} + 1j * {draw}" if "complex" in dtype else draw
    general = f"reshape(astype({flat}, {dtype}), {shape})"
    if wanted.kind == "general":
        return general
    if wanted.kind == "spectrum":  # of real rows of even length
        return f"x = {general}; where(arange({n}) % {n - 1} == 0, 1, x)"
    # A random Hermitian matrix's eigenvalues lie within 1.7 sqrt(n) of zero, or n if that is less.
    shift = 3 * n**0.5 if wanted.kind == "definite" else 0
    return (
        f"x = {general}; i = arange({n}); "
        f"where(i[:, None] < i, conj(x.mT), where(i[:, None] == i, x.real + {shift}, x))"
    )


def on_device(queue: Queue, case: Case) -> list[Array]:
    return [queue.function(text_of(case, number), [])() for number in range(len(case.inputs))]


@lru_cache(maxsize=1)
def on_host(case: Case) -> tuple[Any, ...]:
    """For the cases that must not touch the device beforehand. They are all of float32."""
    rng = np.random.default_rng(0)
    return tuple(rng.random(wanted.shape, np.float32) for wanted in case.inputs)
