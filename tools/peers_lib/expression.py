"""Turns a case's expression into a function, in any library that has NumPy's names."""

from collections.abc import Callable
from typing import Any

from .records import Case

FACTORISATIONS = ("inv", "solve", "cholesky", "qr", "eigh", "svd")


def function_of(case: Case, library: Any, **more: Any) -> Callable[..., Any]:
    names = {name: getattr(library, name) for name in ("exp", "sin", "sum", "cumsum", "sort")}
    names |= {name: getattr(library.fft, name) for name in ("fft", "ifft", "fft2", "rfftn")}
    names |= {name: getattr(library.linalg, name) for name in FACTORISATIONS}
    names |= {"__name__": __name__, **more}
    exec(f"def formula({', '.join('abc'[: case.inputs])}): return {case.expression}", names)
    formula: Callable[..., Any] = names["formula"]
    return formula
