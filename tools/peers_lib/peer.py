"""What every contender does alike: the checking, and the timing, which is `anygpu bench`'s."""

import contextlib
import math
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from . import inputs as make
from . import programs, verify
from .binding import Array, Loan, Queue, RunningProgram
from .namespaces import Form, Namespace
from .programs import PROGRAMS, Arrays, Step
from .records import Case, Outcome, Outcomes, describe

BATCH_SECONDS, SWEEP_BATCH_SECONDS = 0.02, 0.003
HOPELESS = 3  # times the fastest peer so far: one call then settles it
SETUP_SECONDS = 0.25  # what a first call may spend on a plan and on memory

NUMPY = Namespace(
    np,
    "scipy",
    copy=np.ascontiguousarray,
    upload=np.copy,
    argsort=partial(np.argsort, kind="stable"),
)


@dataclass(frozen=True)
class Setting:
    table: str
    library: str  # anygpu's, which makes everyone's inputs
    device: str | None
    time_limit: float  # in seconds, for one case


@dataclass
class Variables:
    """A program's arrays in a peer. They are the one input of its forms, each of which runs a batch
    of iterations and returns the result."""

    state: Arrays
    constants: dict[str, Any]
    graph: Any = None  # for a form that records its batch

    def advance(self, step: Step, iterations: int) -> Any:
        state, constants = self.state, self.constants
        for _ in range(iterations):
            results = None  # so that the step can have the last one's memory
            results = step(*state, **constants)
            state = state and results
        self.state = state
        return results and results[0]


class Peer:
    """As it stands, one whose arrays are NumPy's."""

    version: str
    xp = NUMPY

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.known_forms: dict[Case, dict[str, Form]] = {}
        self.checks: dict[tuple[Case, str], Outcome] = {}
        self.failures: dict[tuple[Case, str], Outcome] = {}

    @cached_property
    def queue(self) -> Queue:
        return Queue(self.setting.library, self.setting.device)

    def greeting(self) -> dict[str, str]:
        return {"version": self.version}

    def function(self, text: str, parameters: list[str]) -> Form:
        return self.xp.formula(text, parameters)

    def evaluate(self, text: str, a: Any) -> Any:
        """Gives the value on the host."""
        return self.to_host(self.function(text, ["a"])(a))

    def plain_form(self, case: Case) -> Form:
        if case.family == "programs":
            step = partial(PROGRAMS[case.expression].step, self.xp)
            return partial(Variables.advance, step=step, iterations=case.iterations)
        return self.function(case.peer_expression or case.expression, case.parameters)

    def forms(self, case: Case) -> dict[str, Form]:
        """The ordinary ways to write the case, by name: none where the peer has no part in it."""
        raise NotImplementedError

    def borrow(self, loan: Any) -> Any:
        return np.from_dlpack(loan).copy()

    def copy(self, array: Any) -> Any:
        return array.copy()

    def from_host(self, array: Any) -> Any:
        return array

    def to_host(self, array: Any) -> Any:
        return np.asarray(array)

    def wait(self, result: Any) -> None:
        """Until the device has done all its work."""

    def free_memory(self) -> None:
        """Empties the peer's pools, because many processes share the device."""
        if "queue" in vars(self):
            self.queue.trim()

    @contextlib.contextmanager
    def borrowed(self, arrays: list[Array]) -> Iterator[list[Any]]:
        with contextlib.ExitStack() as stack:
            loans = [Loan(self.queue, array) for array in arrays]
            for loan in loans:
                stack.callback(loan.end)
            yield [self.borrow(loan) for loan in loans]

    def start_program(self, case: Case) -> contextlib.AbstractContextManager[RunningProgram]:
        return RunningProgram.started(self.queue, case.expression, case.inputs[0].shape[0])

    def copy_variables(self, case: Case) -> Variables:
        program = PROGRAMS[case.expression]
        names = [name for name in (*program.state, *program.constants) if name != "n"]
        with self.start_program(case) as ours, self.borrowed([*map(ours.array, names)]) as lent:
            copies = [self.copy(array) for array in lent]
            self.wait(copies)
        known = dict(zip(names, copies, strict=True)) | {"n": case.size}
        state = tuple(known[name] for name in program.state)
        return Variables(state, {name: known[name] for name in program.constants})

    @contextlib.contextmanager
    def inputs(self, case: Case) -> Iterator[list[Any]]:
        if case.iterations:
            yield [self.copy_variables(case)]
        elif starts_on_host(case):
            hosts = list(make.on_host(case))
            yield hosts if case.routine == "upload" else [self.from_host(x) for x in hosts]
        else:
            with self.borrowed(make.on_device(self.queue, case)) as inputs:
                yield inputs

    def check(self, case: Case, inputs: list[Any], result: Any) -> Outcome:
        """Raises WrongResult, or gives the samples that remain to be compared."""
        if case.iterations:
            text, tolerance = programs.checksum(case)
            return Outcome(samples=[float(self.evaluate(text, result))], tolerance=tolerance)
        if case.routine in verify.FACTORISATIONS:
            last = "a[-1]" if len(case.inputs[0].shape) > 2 else "a"
            results = result if isinstance(result, tuple) else [result]
            factors = [x for x in results if "int" not in str(x.dtype)]
            given, factors = ([self.evaluate(last, x) for x in xs] for xs in (inputs, factors))
            verify.factorisation(case.routine, given, factors)
            return Outcome()
        sampling = verify.sampling(tuple(result.shape))
        got = verify.sampled(self.evaluate(sampling, result))
        if not starts_on_host(case):
            return got
        wanted = NUMPY.formula(case.expression, case.parameters)(*make.on_host(case))
        if not verify.agree(got, verify.sampled(NUMPY.formula(sampling, ["a"])(wanted))):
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
        # A program's batch is fixed: one that converges must not run on into underflow.
        while seconds * calls < batch and not case.iterations:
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
        iterations = case.iterations or 1
        hopeless *= iterations
        # A program's first batch may have recorded a graph.
        is_settled = was_prepared and not case.iterations and seconds > hopeless + SETUP_SECONDS
        if case.timing != "first" and not is_settled:
            seconds = self.steady_seconds(case, form, inputs, hopeless)
        return replace(self.checks[case, name], ms=1e3 * seconds / iterations)

    def measure(self, case: Case, is_timed: bool, best_ms: float | None) -> Outcomes:
        """Untimed, it only prepares: it compiles and checks, which others may do at once."""
        if case not in self.known_forms:
            self.known_forms[case] = self.forms(case) if case.timing != "process" else {}
        hopeless = HOPELESS * (best_ms or math.inf) / 1e3 if is_timed else None
        outcomes = {}
        for name in self.known_forms[case]:
            outcomes[name] = self.failures.get((case, name)) or self.try_form(case, name, hopeless)
        if outcomes:
            with contextlib.suppress(Exception):  # The figures stand, whatever becomes of this.
                self.free_memory()
        return outcomes

    def try_form(self, case: Case, name: str, hopeless: float | None) -> Outcome:
        try:
            with self.inputs(case) as inputs:
                self.wait(inputs)
                outcome = self.run_form(case, name, inputs, hopeless)
                inputs.clear()
                return outcome
        except Exception as error:
            failure = Outcome(error=describe(error))
            if not failure.lacked_memory:
                self.failures[case, name] = failure
            return failure


def starts_on_host(case: Case) -> bool:
    return case.timing == "first" or case.name in ("upload", "small-add")
