"""What every peer does alike: the timing, which is that of `anygpu bench`."""

import contextlib
import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from . import verify
from .records import Case, Outcome, describe

BATCH_SECONDS = 0.02

Form = Callable[..., Any]


def is_fusible(case: Case) -> bool:
    return case.name in ("fused", "add-transposed", "sum-fused")


def host_random(case: Case) -> Any:
    """Uniform between -1 and 1, in each part."""
    dtype = np.dtype(case.dtype)
    rng = np.random.default_rng()
    shape = [*case.shape, 2] if dtype.kind == "c" else case.shape
    parts = rng.random(shape, np.float64 if np.finfo(dtype).bits == 64 else np.float32)
    parts *= 2
    parts -= 1
    return parts.view(dtype)[..., 0] if dtype.kind == "c" else parts.astype(dtype, copy=False)


def structured(case: Case, a: Any) -> Any:
    """As `anygpu bench` makes it."""
    if case.structure == "general":
        return a
    n = case.shape[-1]
    a = np.where(np.tri(n, dtype=bool), a, a.swapaxes(-1, -2))
    a[..., range(n), range(n)] += 2 * n**0.5 if case.structure == "definite" else 0
    return a


class Peer:
    """As it stands, one whose arrays are NumPy's."""

    version: str

    def __init__(self, table: str) -> None:
        self.table = table

    def forms(self, case: Case) -> dict[str, Form]:
        """The ordinary ways to write the case, by name: none where the peer has no part in it."""
        raise NotImplementedError

    def random(self, case: Case) -> Any:
        return host_random(case)

    def from_host(self, array: Any) -> Any:
        return array

    def to_host(self, array: Any) -> Any:
        return np.asarray(array)

    def wait(self, result: Any) -> None:
        """Until the device has done all its work."""

    def free_memory(self) -> None:
        """Empties the peer's pools, so that the next peer has the device to itself."""

    def run_batch(self, form: Form, inputs: list[Any], calls: int) -> tuple[float, Any]:
        start = time.perf_counter()
        for _ in range(calls):
            result = None  # so that the call can have the last one's memory
            result = form(*inputs)
        self.wait(result)
        return (time.perf_counter() - start) / calls, result

    def time_form(self, case: Case, form: Form, inputs: list[Any]) -> Outcome:
        first_seconds, result = self.run_batch(form, inputs, 1)
        verify.result(case, inputs, result, self.to_host)
        del result
        if case.timing == "first":
            return Outcome(1e3 * first_seconds)
        calls = 1
        while self.run_batch(form, inputs, calls)[0] * calls < BATCH_SECONDS:
            calls *= 2
        on_cpu = self.table == "cpu"
        times = [self.run_batch(form, inputs, calls)[0] for _ in range(7 if on_cpu else 5)]
        return Outcome(1e3 * (min(times) if on_cpu else statistics.median(times)))

    def inputs(self, case: Case) -> list[Any]:
        if case.name == "upload":
            return [host_random(case)]
        if case.timing == "first" or case.structure != "general":
            made = [self.from_host(structured(case, host_random(case))) for _ in range(case.inputs)]
            self.wait(made)
            return made
        if case.sides or case.b_is_row:
            shape = [case.shape[0], case.sides] if case.sides else case.shape[-1:]
            return [self.random(case), self.random(replace(case, shape=shape))]
        return [self.random(case) for _ in range(case.inputs)]

    def measure(self, case: Case) -> dict[str, Outcome]:
        takes_part = case.name not in ("copy", "download") and case.timing in ("steady", "first")
        forms = self.forms(case) if takes_part else {}
        if not forms:
            return {}
        inputs = self.inputs(case)
        outcomes = {}
        for name, form in forms.items():
            try:
                outcomes[name] = self.time_form(case, form, inputs)
            except Exception as error:
                outcomes[name] = Outcome(error=describe(error))
        inputs.clear()
        with contextlib.suppress(Exception):  # The figures stand, whatever becomes of this.
            self.free_memory()
        return outcomes
