"""A run's figures as ratios, beside their targets."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from .records import LISTED, OURS, STUDIES, Case, Outcome, Outcomes, Run
from .targets import PORTABLE_SHARES, SHARES_OF_PEERS, TARGETS, YARDSTICKS, Target

TIE = 0.03  # how far from 1 a ratio may be


@dataclass(frozen=True)
class Comparison:
    case: str
    subject: str
    ms: float | None
    other: str
    other_ms: float | None
    target: float | None = None
    is_with_peer: bool = True  # and not with a yardstick

    @property
    def ratio(self) -> float | None:
        return self.other_ms / self.ms if self.ms and self.other_ms else None

    @property
    def standing(self) -> str:
        if self.ratio is None or not self.is_with_peer:
            return ""
        return "win" if self.ratio > 1 + TIE else "loss" if self.ratio < 1 - TIE else "tie"

    @property
    def is_missed(self) -> bool:
        return self.ratio is not None and self.target is not None and self.ratio < self.target

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        if self.ratio is None:
            return "not measured"
        return f"missed by {1 - self.ratio / self.target:.1%}" if self.is_missed else "met"


def fastest(outcomes: Outcomes, yardstick: str | None = None) -> tuple[str, float | None]:
    times = [
        (outcome.ms, form)
        for form, outcome in outcomes.items()
        if outcome.ms and (form == yardstick if yardstick else form not in YARDSTICKS)
    ]
    return (min(times)[1], min(times)[0]) if times else (yardstick or "", None)


def compared(run: Run, case: Case, target: Target) -> Comparison:
    other = fastest(run.peers.get(case.name, {}), target.yardstick)
    if target.own_case:
        other = "the specialised kernel", run.ms(target.own_case)
    if target.limit_ms:
        other = "the limit", target.limit_ms
    is_with_peer = target == Target(target.ratio)
    return Comparison(case.name, OURS, run.ms(case.name), *other, target.ratio, is_with_peer)


def table(run: Run) -> list[Comparison]:
    return [
        compared(run, case, target)
        for case in run.family("")
        for target in TARGETS[run.table].get(case.name, [Target()])
    ]


def listed(run: Run, family: str) -> list[Comparison]:
    on_gpu = run.table == "gpu"
    return [compared(run, c, Target(c.target if on_gpu else None)) for c in run.family(family)]


def builds(run: Run) -> list[Comparison]:
    return [
        Comparison(name, OURS, run.ms(name), "", outcome.ms, 1 - TIE)
        for name, outcome in run.baseline.items()
    ]


def sweeps(run: Run) -> dict[str, list[Comparison]]:
    """By family."""
    families = {
        case.family: None for case in run.cases if case.family not in ("", *STUDIES, *LISTED)
    }
    return {name: [compared(run, c, Target()) for c in run.family(name)] for name in families}


def portable(run: Run) -> Iterator[Comparison]:
    """Everyone calls the vendor's library on these cases, so the best time is the library's."""
    for device, outcomes in run.portable.items():
        for name, outcome in outcomes.items():
            callers = dict(run.peers.get(name, {}))
            if name not in SHARES_OF_PEERS:
                callers[OURS] = run.anygpu.get(name, Outcome())
            yield Comparison(name, device, outcome.ms, *fastest(callers), PORTABLE_SHARES[name])


def as_json(run: Run) -> dict[str, Any]:
    families = [*sweeps(run).values(), *(listed(run, name) for name in LISTED)]
    others = (c for family in families for c in family)
    comparisons = [
        asdict(c) | {"ratio": c.ratio, "verdict": c.verdict}
        for c in (*table(run), *portable(run), *others)
    ]
    return asdict(run) | {"comparisons": comparisons}
