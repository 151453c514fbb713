"""What every peer does alike: the timing, which is that of `anygpu bench`."""

import contextlib
import statistics
import time
from collections.abc import Callable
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
        verify.result(case, inputs, self.run_batch(form, inputs, 1)[1], self.to_host)
        calls = 1
        while self.run_batch(form, inputs, calls)[0] * calls < BATCH_SECONDS:
            calls *= 2
        on_cpu = self.table == "cpu"
        times = [self.run_batch(form, inputs, calls)[0] for _ in range(7 if on_cpu else 5)]
        return Outcome(1e3 * (min(times) if on_cpu else statistics.median(times)))

    def measure(self, case: Case) -> dict[str, Outcome]:
        forms = self.forms(case) if case.name != "copy" else {}
        if not forms:
            return {}
        make = host_random if case.name == "upload" else self.random
        inputs = [make(case) for _ in range(case.inputs)]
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
