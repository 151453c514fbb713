"""A run's figures beside their targets, as Markdown."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

from .records import Case, Outcome, Run
from .targets import PORTABLE_SHARES, SHARES_OF_PEERS, TARGETS, YARDSTICKS, Target


@dataclass(frozen=True)
class Comparison:
    case: str
    subject: str
    ms: float | None
    other: str
    other_ms: float | None
    target: float | None

    @property
    def ratio(self) -> float | None:
        return self.other_ms / self.ms if self.ms and self.other_ms else None

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        if self.ratio is None:
            return "not measured"
        shortfall = 1 - self.ratio / self.target
        return "met" if shortfall <= 0 else f"missed by {shortfall:.1%}"


def fastest(outcomes: dict[str, Outcome], yardstick: str | None = None) -> tuple[str, float | None]:
    times = [
        (outcome.ms, form)
        for form, outcome in outcomes.items()
        if outcome.ms and (form == yardstick if yardstick else form not in YARDSTICKS)
    ]
    return (min(times)[1], min(times)[0]) if times else (yardstick or "", None)


def against_peers(run: Run) -> Iterator[Comparison]:
    for name in (case.name for case in run.cases if not case.family):
        ms = run.anygpu.get(name, Outcome()).ms
        for target in TARGETS[run.table].get(name, [Target(0)]):
            other = fastest(run.peers.get(name, {}), target.yardstick)
            if target.own_case:
                other = f"anygpu's {target.own_case}", run.anygpu.get(target.own_case, Outcome()).ms
            yield Comparison(name, "anygpu", ms, *other, target.ratio or None)


def against_libraries(run: Run) -> Iterator[Comparison]:
    """Everyone calls the vendor's library on these cases, so the best time is the library's."""
    for device, outcomes in run.portable.items():
        for name, outcome in outcomes.items():
            callers = dict(run.peers.get(name, {}))
            if name not in SHARES_OF_PEERS:
                callers["anygpu"] = run.anygpu.get(name, Outcome())
            yield Comparison(name, device, outcome.ms, *fastest(callers), PORTABLE_SHARES[name])


def figure(number: float | None, form: str = ".4g", unit: str = "") -> str:
    return "" if number is None else format(number, form) + unit


def table(heading: list[str], rows: Iterable[list[str]]) -> list[str]:
    lines = [heading, ["---"] * len(heading), *rows]
    return ["", *(f"| {' | '.join(cells)} |" for cells in lines)]


def title(case: Case) -> str:
    return f"{case.name}: `{case.expression}`, {case.inputs[0].dtype}"


def problems(run: Run) -> Iterator[str]:
    by_subject = {"anygpu": run.anygpu} | {f"portable on {d}": o for d, o in run.portable.items()}
    for case, forms in run.peers.items():
        for form, outcome in forms.items():
            by_subject.setdefault(form, {})[case] = outcome
    for subject, outcomes in by_subject.items():
        errors = {outcome.error: None for outcome in outcomes.values() if outcome.ms is None}
        for error in errors:
            cases = ", ".join(name for name, o in outcomes.items() if o.error == error)
            yield f"- {subject} failed on {cases}: {' '.join(error.split())}"


def markdown(run: Run) -> str:
    if run.cases[0].family:
        return "\n".join(problems(run))
    titles = {case.name: title(case) for case in run.cases}
    lines = [f"Device: {', '.join(f'{key} {value}' for key, value in run.device.items())}", ""]
    lines += [f"- {name} {version}" for name, version in run.versions.items()]
    lines += table(
        ["Case", "anygpu, ms", "Fastest peer", "ms", "Ratio", "Target", ""],
        (
            [titles[c.case], figure(c.ms), c.other, figure(c.other_ms)]
            + [figure(c.ratio, ".3f", "×"), figure(c.target, ".3g", "×"), c.verdict]
            for c in against_peers(run)
        ),
    )
    if run.portable:
        lines += table(
            ["Portable kernels alone", "Device", "ms", "Library, ms", "Share", "Target", ""],
            (
                [c.case, c.subject, figure(c.ms), figure(c.other_ms)]
                + [figure(c.ratio, ".0%"), figure(c.target, ".0%"), c.verdict]
                for c in against_libraries(run)
            ),
        )
    forms = list({form: None for outcomes in run.peers.values() for form in outcomes})
    if forms:
        lines += table(
            ["Every peer, ms", *forms],
            (
                [case, *(figure(outcomes.get(form, Outcome()).ms) for form in forms)]
                for case, outcomes in run.peers.items()
            ),
        )
    return "\n".join([*lines, "", *problems(run)]).rstrip()


def as_json(run: Run) -> dict[str, Any]:
    comparisons = [
        asdict(c) | {"ratio": c.ratio, "verdict": c.verdict}
        for c in (*against_peers(run), *against_libraries(run))
    ]
    return asdict(run) | {"comparisons": comparisons}
