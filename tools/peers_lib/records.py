"""What is measured, and what came of it."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

OURS = "anygpu"

Kind = Literal["general", "symmetric", "definite", "indices"]


@dataclass(frozen=True)
class Input:
    """Random numbers: floats from -1 to 1, integers from 0 to 99, or indices of a's first axis."""

    dtype: str
    shape: tuple[int, ...]
    kind: Kind = "general"


@dataclass(frozen=True)
class Case:
    """The expression is NumPy's, in a, b and c."""

    name: str
    expression: str
    inputs: tuple[Input, ...]
    family: str = ""  # of a sweep; the rows of `anygpu bench` have none
    # steady; generic, with nothing compiled; of the first call; of the whole process
    timing: str = "steady"
    reuses_output: bool = False
    is_fusible: bool = False  # so that a compiler is worth its start

    @property
    def routine(self) -> str:
        """The outermost function, where the expression starts with one."""
        return self.expression.partition("(")[0]

    @staticmethod
    def read(fields: dict[str, Any]) -> "Case":
        inputs = tuple(Input(i["dtype"], tuple(i["shape"]), i["kind"]) for i in fields["inputs"])
        return Case(**fields | {"inputs": inputs})


@dataclass(frozen=True)
class Outcome:
    """The time of one call with a right result, or why there is none."""

    ms: float | None = None
    error: str = ""
    samples: list[float] = field(default_factory=list)  # of a result that is still to be checked
    epsilon: float = 0  # of their type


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

    @staticmethod
    def read(fields: dict[str, Any]) -> "Run":
        def outcomes(saved: dict[str, Any]) -> Outcomes:
            return {name: Outcome(**outcome) for name, outcome in saved.items()}

        cases = [Case.read(case) for case in fields["cases"]]
        run = Run(fields["table"], cases, fields["versions"], fields["device"])
        run.anygpu = outcomes(fields["anygpu"])
        run.peers = {case: outcomes(forms) for case, forms in fields["peers"].items()}
        run.portable = {device: outcomes(cases) for device, cases in fields["portable"].items()}
        return run


def names_in(expression: str) -> list[str]:
    return sorted(set(re.findall(r"\b[abc]\b", expression)))


def describe(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]
