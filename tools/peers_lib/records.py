"""What is measured, and what came of it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Case:
    """A row of `anygpu bench --list`. The expression is NumPy's, in a, b and c."""

    name: str
    expression: str
    inputs: int
    dtype: str
    shape: list[int]
    reuses_output: bool
    timing: str  # steady; generic, with nothing compiled; of the first call; of the whole process
    structure: str  # of a: general, symmetric or definite
    sides: int  # b's columns, where it is a right-hand side
    b_is_row: bool  # with a's last axis alone


@dataclass(frozen=True)
class Outcome:
    """The time of one call with a right result, or why there is none."""

    ms: float | None = None
    error: str = ""


@dataclass
class Run:
    table: str
    cases: list[Case]
    versions: dict[str, str]
    device: dict[str, str] = field(default_factory=dict)
    anygpu: dict[str, Outcome] = field(default_factory=dict)  # by case
    peers: dict[str, dict[str, Outcome]] = field(default_factory=dict)  # by case, then form
    portable: dict[str, dict[str, Outcome]] = field(default_factory=dict)  # by device, then case


def describe(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]
