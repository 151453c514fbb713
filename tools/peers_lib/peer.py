"""What every contender does alike: the checking, and the timing, which is `anygpu bench`'s."""

import contextlib
import math
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from . import inputs as make
from . import verify
from .binding import COMPILE_EAGER, Loan, Queue
from .records import Case, Outcome, Outcomes, describe, names_in

BATCH_SECONDS, SWEEP_BATCH_SECONDS = 0.02, 0.003
HOPELESS = 3  # times the fastest peer so far: one call then settles it
SETUP_SECONDS = 0.25  # what a first call may spend on a plan and on memory

Form = Callable[..., Any]

FUNCTIONS = {
    "": "exp sin tanh abs where sum mean var max argmax cumsum sort argsort take",
    "fft": "fft ifft rfft irfft fft2 rfft2 fftn rfftn",
    "linalg": "inv solve det cholesky qr eigh svd",
}


def formula(text: str, library: Any, **own: Any) -> Form:
    """Turns text into a function of a, b and c, in any library that has NumPy's names."""
    names = {
        name: getattr(getattr(library, part) if part else library, name)
        for part, functions in FUNCTIONS.items()
        for name in functions.split()
    }
    names |= {"__name__": __name__, **own}
    exec(f"def formula({', '.join(names_in(text))}): return {text}", names)
    function: Form = names["formula"]
    return function


@dataclass(frozen=True)
class Setting:
    table: str
    library: str  # anygpu's, which makes everyone's inputs
    device: str | None


class Peer:
    """As it stands, one whose arrays are NumPy's."""

    version: str
    policy = COMPILE_EAGER

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.known_forms: dict[Case, dict[str, Form]] = {}
        self.checks: dict[tuple[Case, str], Outcome] = {}

    @cached_property
    def queue(self) -> Queue:
        return Queue(self.setting.library, self.setting.device, self.policy)

    def greeting(self) -> dict[str, str]:
        return {"version": self.version}

    def function(self, text: str) -> Form:
        stable = partial(np.argsort, kind="stable")
        return formula(text, np, copy=np.ascontiguousarray, upload=np.copy, argsort=stable)

    def forms(self, case: Case) -> dict[str, Form]:
        """The ordinary ways to write the case, by name: none where the peer has no part in it."""
        raise NotImplementedError

    def borrow(self, loan: Any) -> Any:
        return np.from_dlpack(loan).copy()

    def from_host(self, array: Any) -> Any:
        return array

    def to_host(self, array: Any) -> Any:
        return np.asarray(array)

    def wait(self, result: Any) -> None:
        """Until the device has done all its work."""

    def free_memory(self) -> None:
        """Empties the peer's pools, because many processes share the device."""

    @contextlib.contextmanager
    def inputs(self, case: Case) -> Iterator[list[Any]]:
        if starts_on_host(case):
            hosts = list(make.on_host(case))
            yield hosts if case.routine == "upload" else [self.from_host(x) for x in hosts]
            return
        with contextlib.ExitStack() as stack:
            loans = [Loan(self.queue, array) for array in make.on_device(self.queue, case)]
            for loan in loans:
                stack.callback(loan.end)
            yield [self.borrow(loan) for loan in loans]

    def check(self, case: Case, inputs: list[Any], result: Any) -> Outcome:
        """Raises WrongResult, or gives the samples that remain to be compared."""
        if case.routine in verify.FACTORISATIONS:
            last = self.function("a[-1]" if len(case.inputs[0].shape) > 2 else "a")
            results = result if isinstance(result, tuple) else [result]
            factors = [x for x in results if "int" not in str(x.dtype)]
            given, factors = ([self.to_host(last(x)) for x in xs] for xs in (inputs, factors))
            verify.factorisation(case.routine, given, factors)
            return Outcome()
        sampling = verify.sampling(tuple(result.shape))
        got = verify.sampled(self.to_host(self.function(sampling)(result)))
        if not starts_on_host(case):
            return got
        wanted = formula(case.expression, np, upload=np.asarray)(*make.on_host(case))
        if not verify.agree(got, verify.sampled(formula(sampling, np)(wanted))):
            raise verify.WrongResult("it differs from NumPy's")
        return Outcome()

    def run_batch(self, form: Form, inputs: list[Any], calls: int) -> tuple[float, Any]:
        start = time.perf_counter()
        for _ in range(calls):
            result = None  # so that the call can have the last one's memory
            result = form(*inputs)
        self.wait(result)
        return (time.perf_counter() - start) / calls, result

    def steady_seconds(self, case: Case, form: Form, inputs: list[Any], hopeless: float) -> float:
        seconds = self.run_batch(form, inputs, 1)[0]
        if seconds > max(hopeless, 1e-3):
            return seconds
        on_cpu = self.setting.table == "cpu"  # where the last contender's threads may still spin
        batch, calls = SWEEP_BATCH_SECONDS if case.family and not on_cpu else BATCH_SECONDS, 1
        while seconds * calls < batch:
            calls = math.ceil(1.1 * batch / seconds)
            seconds = self.run_batch(form, inputs, calls)[0]
        batches = 3 if case.family and seconds > 0.02 else 7 if on_cpu else 5
        times = [self.run_batch(form, inputs, calls)[0] for _ in range(batches)]
        return min(times) if on_cpu else statistics.median(times)

    def run_form(self, case: Case, name: str, inputs: list[Any], hopeless: float | None) -> Outcome:
        form = self.known_forms[case][name]
        was_prepared = (case, name) in self.checks
        seconds, result = self.run_batch(form, inputs, 1)
        if not was_prepared:
            self.checks[case, name] = self.check(case, inputs, result)
        del result
        if hopeless is None:
            return self.checks[case, name]
        is_settled = was_prepared and seconds > hopeless + SETUP_SECONDS
        if case.timing != "first" and not is_settled:
            seconds = self.steady_seconds(case, form, inputs, hopeless)
        return replace(self.checks[case, name], ms=1e3 * seconds)

    def measure(self, case: Case, is_timed: bool, best_ms: float | None) -> Outcomes:
        """Untimed, it only prepares: it compiles and checks, which others may do at once."""
        if case not in self.known_forms:
            self.known_forms[case] = self.forms(case) if case.timing != "process" else {}
        if not self.known_forms[case]:
            return {}
        hopeless = HOPELESS * (best_ms or math.inf) / 1e3 if is_timed else None
        outcomes = {}
        with self.inputs(case) as inputs:
            self.wait(inputs)
            for name in self.known_forms[case]:
                try:
                    outcomes[name] = self.run_form(case, name, inputs, hopeless)
                except Exception as error:
                    outcomes[name] = Outcome(error=describe(error))
            inputs.clear()
        with contextlib.suppress(Exception):  # The figures stand, whatever becomes of this.
            self.free_memory()
        return outcomes


def starts_on_host(case: Case) -> bool:
    return case.timing == "first" or case.name in ("upload", "small-add")
