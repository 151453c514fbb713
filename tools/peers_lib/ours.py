"""anygpu as a contender."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from . import inputs as make
from . import programs
from .binding import Queue, RunningProgram
from .namespaces import Form
from .peer import Peer, Setting
from .records import OURS, Case, Outcome, Outcomes
from .targets import BYTECODE
from .verify import FACTORISATIONS

WARM_UP_CALLS = 3  # A program's first iterations may differ from the rest.


class Anygpu(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.version = self.queue.library.ag_version().decode()

    def greeting(self) -> dict[str, str]:
        return {"version": self.version, "device": self.queue.device_name()}

    def function(self, text: str, parameters: list[str]) -> Form:
        return self.queue.function(text, parameters)

    def plain_form(self, case: Case) -> Form:
        result = programs.result_name(case)

        def advance(program: RunningProgram) -> Any:
            program.advance(case.iterations)
            return program.array(result)

        if case.iterations:
            return advance
        if case.routine not in FACTORISATIONS:
            return self.function(case.expression, case.parameters)
        names, call = FACTORISATIONS[case.routine], case.expression
        if case.routine != "qr":  # With an `info` a call does not wait.
            names, call = [*names, "info"], f"{call[:-1]}, info=True)"
        return self.queue.function(f"{', '.join(names)} = {call}", case.parameters, names)

    def forms(self, case: Case) -> dict[str, Form]:
        return {OURS: self.plain_form(case)}

    @contextlib.contextmanager
    def inputs(self, case: Case) -> Iterator[list[Any]]:
        if case.iterations:
            with self.start_program(case) as program:
                if case.is_recorded:
                    program.record()
                yield [program]
        else:
            yield make.on_device(self.queue, case)

    def to_host(self, array: Any) -> Any:
        return self.queue.download(array)

    def wait(self, result: Any) -> None:
        self.queue.wait()


class Tracer(Anygpu):
    """Has a queue of its own, which traces its steps and compiles eagerly. So it builds at once the
    kernels that the default policy would come to. They belong to the device."""

    def __init__(self, setting: Setting) -> None:
        self.trace: list[bytes] = []
        is_eager = os.environ.get("ANYGPU_COMPILE", "").lower() != "never"
        self.queue = Queue(setting.library, setting.device, self.trace.append, is_eager)
        super().__init__(setting)

    def warm_up(self, case: Case) -> tuple[int, int]:
        """Gives a call's steps, and those that still run as bytecode."""
        case = replace(case, iterations=min(case.iterations, 1), is_recorded=False)
        form = self.plain_form(case)
        with self.inputs(case) as inputs:
            self.run_batch(form, inputs, WARM_UP_CALLS - 1)
            self.trace.clear()
            self.run_batch(form, inputs, 1)
            inputs.clear()
        self.free_memory()
        return len(self.trace), sum(b"bytecode" in who for who in self.trace)


class Ours(Anygpu):
    """anygpu as it is timed: in the steady state of its compile policy."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.tracer = Tracer(setting)
        self.steps: dict[Case, tuple[int, int]] = {}

    def measure(self, case: Case, is_timed: bool, best_ms: float | None) -> Outcomes:
        if case not in self.steps:
            self.steps[case] = self.tracer.warm_up(case)
        steps, generic = self.steps[case]
        outcome = super().measure(case, is_timed, best_ms)[OURS]
        return {OURS: replace(outcome, steps=steps, generic_steps=generic)}

    def run_form(self, case: Case, name: str, inputs: list[Any], hopeless: float | None) -> Outcome:
        outcome = super().run_form(case, name, inputs, hopeless)
        if case.family != "growth":
            return outcome
        self.queue.trim()
        before = self.queue.bytes_held()
        self.run_batch(self.known_forms[case][name], inputs, 1)
        return replace(outcome, peak_bytes=self.queue.bytes_held() - before)


class Bytecode(Anygpu):
    """anygpu with only the generic kernels of a pack."""

    def __init__(self, setting: Setting) -> None:
        os.environ["ANYGPU_COMPILE"] = "never"
        os.environ["ANYGPU_CACHE_DIR"] = "/dev/null/empty"  # cannot exist, so stays empty
        super().__init__(setting)

    def forms(self, case: Case) -> dict[str, Form]:
        return {BYTECODE: self.plain_form(case)} if case.family == "bytecode" else {}
