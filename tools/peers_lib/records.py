"""What is measured, and what came of it."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal

OURS = "anygpu"
STUDIES = ("bytecode", "growth", "kernels")  # the families that set anygpu beside no peer
LISTED = ("programs", "idioms", "expressions")  # those whose every case is reported

Kind = Literal["general", "symmetric", "definite", "spectrum", "indices", "bytes"]


@dataclass(frozen=True)
class Input:
    """Random numbers: floats from -1 to 1, and integers from 0 to 99. Indices are of the first
    input's first axis, and bytes go up to 255."""

    dtype: str
    shape: tuple[int, ...]
    kind: Kind = "general"


@dataclass(frozen=True)
class Case:
    """The expression is NumPy's. For a program it is the name, and the one input gives its n."""

    name: str
    expression: str
    inputs: tuple[Input, ...]
    family: str = ""  # the rows of `anygpu bench` have none
    # steady; generic, with nothing compiled; of the first call; of the whole process
    timing: str = "steady"
    reuses_output: bool = False
    is_fusible: bool = False  # so that a compiler is worth its start
    names: str = "a b c"  # of the inputs
    peer_expression: str = ""  # where the peers have a faster spelling
    iterations: int = 0  # of a program, in one call
    is_recorded: bool = False  # so a program is replayed, by anygpu and by the peers that can
    is_portable: bool = False  # anygpu runs it with no vendor's library
    target: float | None = None  # on a GPU; targets.py has the table's

    @property
    def parameters(self) -> list[str]:
        return self.names.split()[: len(self.inputs)]

    @property
    def routine(self) -> str:
        """The function, where the expression is one call with the inputs alone."""
        name, _, rest = self.expression.partition("(")
        return name if rest == f"{', '.join(self.parameters)})" else ""

    @property
    def size(self) -> int:
        return math.prod(self.inputs[0].shape)

    @staticmethod
    def read(fields: dict[str, Any]) -> "Case":
        inputs = tuple(Input(i["dtype"], tuple(i["shape"]), i["kind"]) for i in fields["inputs"])
        return replace(Case(**fields), inputs=inputs)


@dataclass(frozen=True)
class Outcome:
    """The time of one call, or of one iteration, with a right result, or why there is none."""

    ms: float | None = None
    error: str = ""
    samples: list[float] = field(default_factory=list)  # of a result that is still to be checked
    epsilon: float = 0  # of their type
    peak_bytes: int = 0  # that one of anygpu's calls took from an empty pool
    tolerance: float = 0  # where the one sample is a program's checksum
    steps: int = 0  # that anygpu's trace shows in one call or iteration
    generic_steps: int = 0  # those that still ran as bytecode after the warm-up

    @property
    def lacked_memory(self) -> bool:
        """Which may pass, once the other contenders are idle."""
        return bool(re.search("memory|alloc", self.error, re.IGNORECASE))


Outcomes = dict[str, Outcome]


@dataclass
class Run:
    table: str
    cases: list[Case]
    versions: dict[str, str]
    device: dict[str, str] = field(default_factory=dict)
    anygpu: Outcomes = field(default_factory=dict)  # by case
    peers: dict[str, Outcomes] = field(default_factory=dict)  # by case, then form
    portable: dict[str, Outcomes] = field(default_factory=dict)  # by device, then case
    facts: dict[str, str] = field(default_factory=dict)
    baseline: Outcomes = field(default_factory=dict)  # of another build of anygpu, by case

    def family(self, name: str) -> list[Case]:
        return [case for case in self.cases if case.family == name]

    def ms(self, case: str) -> float | None:
        return self.anygpu.get(case, Outcome()).ms

    def updated(self, later: "Run") -> "Run":
        """With the cases of a later run on the same device, in place of its own or after them."""
        cases = {case.name: case for case in (*self.cases, *later.cases)}
        devices = self.portable | later.portable
        return Run(
            self.table,
            list(cases.values()),
            self.versions | later.versions,
            self.device | later.device,
            self.anygpu | later.anygpu,
            self.peers | later.peers,
            {d: self.portable.get(d, {}) | later.portable.get(d, {}) for d in devices},
            self.facts | later.facts,
            self.baseline | later.baseline,
        )

    @staticmethod
    def read(fields: dict[str, Any]) -> "Run":
        def outcomes(saved: dict[str, Any]) -> Outcomes:
            return {name: Outcome(**outcome) for name, outcome in saved.items()}

        # One that was cut short lists cases that it never reached.
        cases = [Case.read(case) for case in fields["cases"] if case["name"] in fields["anygpu"]]
        run = Run(fields["table"], cases, fields["versions"], fields["device"])
        run.anygpu = outcomes(fields["anygpu"])
        run.peers = {case: outcomes(forms) for case, forms in fields["peers"].items()}
        run.portable = {device: outcomes(cases) for device, cases in fields["portable"].items()}
        run.facts, run.baseline = fields["facts"], outcomes(fields.get("baseline", {}))
        return run


def dimensions(shape: tuple[int, ...], between: str = "x") -> str:
    is_power = {n: n > 8192 and n.bit_count() == 1 for n in shape}
    return between.join(f"2^{n.bit_length() - 1}" if is_power[n] else str(n) for n in shape)


def names_in(expression: str) -> list[str]:
    return sorted(set(re.findall(r"\b[abc]\b", expression)))


def describe(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]
