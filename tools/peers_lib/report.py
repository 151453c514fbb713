"""A run's figures as sections of Markdown."""

import statistics
import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from . import compare
from .compare import Comparison
from .records import LISTED, OURS, Case, Outcome, Run, dimensions
from .targets import BYTECODE

CLIFF = 0.9  # the ratio under which a sweep's case is listed

TITLES = {
    "small-add": "`ag_add`, {shape} elements",
    "first-result": "a process's first result, {shape} elements",
    "process": "a whole process, with one expression",
    "add-into": "`a + b`, {shape}, into an existing array",
    "add-bytecode": "`a + b`, {shape}, as bytecode",
    "fused-bytecode": "`{expression}`, {shape}, as bytecode",
    "upload": "upload, {shape}, from `malloc` memory",
    "download": "download, {shape}, to `malloc` memory",
}


def title(case: Case) -> str:
    """float32 goes without saying."""
    shapes = {dimensions(one.shape, " × "): None for one in case.inputs}
    form = TITLES.get(case.name, "`{expression}`, {shape}")
    if case.iterations:
        form = (
            f"{case.name}, n = {{shape}}" if case.family == "programs" else "{expression}, {shape}"
        )
    if case.family == "idioms":
        form = f"{case.name.split()[1]}. {form}{', with no libraries' * case.is_portable}"
    dtype = case.inputs[0].dtype
    text = form.format(expression=case.expression, shape=" and ".join(shapes))
    return text if dtype == "float32" else f"{text}, {dtype}"


def titles(run: Run) -> dict[str, str]:
    return {case.name: title(case) for case in run.cases}


def figure(number: float | None) -> str:
    """To three digits, and never with an exponent."""
    if not number:
        return ""
    places = max(2 - int(f"{number:.2e}".partition("e")[2]), 0)
    return f"{number:.{places}f}"


def marked(c: Comparison, text: str) -> str:
    return f"**{text}**" if c.is_missed else text


def share(ratio: float | None) -> str:
    return f"{ratio:.0%}" if ratio else ""


def paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False)


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    """Nothing, if it has no rows."""
    lines = [f"| {' | '.join(cells)} |" for cells in (heading, *rows)]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]]) if lines[1:] else ""


def timings(c: Comparison) -> list[str]:
    return [figure(c.ms) or "failed", f"{figure(c.other_ms)} {c.other}" if c.other_ms else ""]


def tally(comparisons: list[Comparison]) -> list[str]:
    standings = [c.standing for c in comparisons]
    return [str(standings.count(standing)) for standing in ("win", "tie", "loss")]


def setting(run: Run) -> str:
    versions = "; ".join(f"{name} {version}" for name, version in run.versions.items())
    return f"{run.device.get('name', 'An unnamed device')}; {versions}."


def main_table(run: Run) -> Iterator[str]:
    comparisons, names = compare.table(run), titles(run)
    if not comparisons:
        return
    wins, ties, losses = tally(comparisons)
    verdicts = [c.verdict for c in comparisons if c.verdict]
    yield paragraph(setting(run))
    yield paragraph(
        f"Against the fastest peer, wins: {wins}, ties: {ties}, losses: {losses}. "
        f"Targets met: {verdicts.count('met')} of {len(verdicts)}."
    )
    yield table(
        ["Case", "anygpu, ms", "Beside, ms", "Ratio", "", "Target"],
        (
            [names[c.case], *timings(c), marked(c, figure(c.ratio)), c.standing]
            + [f"{c.target:.3g}" if c.target else ""]
            for c in comparisons
        ),
    )
    yield table(["Also measured", ""], ([name, text] for name, text in run.facts.items()))


def bytecode(run: Run) -> Iterator[str]:
    rows = []
    for case in run.family("bytecode"):
        generic = compare.fastest(run.peers.get(case.name, {}), BYTECODE)[1]
        c = Comparison(case.name, BYTECODE, generic, OURS, run.ms(case.name))
        rows.append([title(case), figure(c.other_ms), figure(c.ms), share(c.ratio)])
    yield table(["Case", "Specialised, ms", "As bytecode, ms", "Share"], rows)


def portable(run: Run) -> Iterator[str]:
    rows: dict[str, list[str]] = {}
    targets, names = {}, titles(run)
    for c in compare.portable(run):
        rows.setdefault(c.case, []).extend([timings(c)[0], marked(c, share(c.ratio))])
        targets[c.case] = share(c.target)
    heading = [cell for device in run.portable for cell in (f"On `{device}`, ms", "Share")]
    yield table(
        ["Case", *heading, "Target"],
        ([names[case], *cells, targets[case]] for case, cells in rows.items()),
    )


def growth(run: Run) -> Iterator[str]:
    def factor(less: float | None, more: float | None) -> str:
        return f"{more / less:.1f}" if less and more else ""

    cases = [case for case in run.family("growth") if case.name in run.anygpu]
    yield table(
        ["Case", "ms", "Memory, MB", "Grown to", "Time, times", "Memory, times"],
        (
            [title(small), figure(less.ms), figure(less.peak_bytes / 1e6)]
            + [dimensions(large.inputs[0].shape, " × "), factor(less.ms, more.ms)]
            + [factor(less.peak_bytes, more.peak_bytes)]
            for small, large in zip(cases, cases[1:], strict=False)
            if small.expression == large.expression
            for less, more in [(run.anygpu[small.name], run.anygpu[large.name])]
        ),
    )


def sweeps(run: Run) -> Iterator[str]:
    families, names = compare.sweeps(run), titles(run)
    if not families:
        return
    rows = []
    for family, members in families.items():
        ratios = [c.ratio for c in members if c.ratio]
        spread = [figure(pick(ratios)) if ratios else "" for pick in (min, statistics.median, max)]
        rows.append([family, str(len(members)), *tally(members), *spread])
    yield paragraph(setting(run))
    yield table(["Family", "Cases", "Wins", "Ties", "Losses", "Least", "Median", "Greatest"], rows)
    cliffs = [c for members in families.values() for c in members if (c.ratio or 0) < CLIFF]
    yield f"Under {CLIFF}, or with no ratio:" if cliffs else f"No case is under {CLIFF}."
    yield table(
        ["Case", "anygpu, ms", "Fastest peer, ms", "Ratio"],
        ([names[c.case], *timings(c), figure(c.ratio)] for c in cliffs),
    )


def kernels(run: Run) -> Iterator[str]:
    rows = []
    for case in run.family("kernels"):
        for style, by_hand in run.peers.get(case.name, {}).items():
            c = Comparison(case.name, OURS, run.ms(case.name), style, by_hand.ms)
            rows.append([title(case), figure(c.ms), figure(c.other_ms), share(c.ratio), style])
    yield table(["Kernel", "anygpu, ms", "By hand, ms", "Share", "Written by hand as"], rows)


def steps(outcome: Outcome) -> str:
    generic = f", {outcome.generic_steps} as bytecode" if outcome.generic_steps else ""
    return f"{outcome.steps or ''}{generic}"


def means(groups: dict[str, list[Comparison]]) -> str:
    rows = []
    for name, members in groups.items():
        if ratios := [c.ratio for c in members if c.ratio]:
            mean, count = statistics.geometric_mean(ratios), f"{len(ratios)} of {len(members)}"
            rows.append([name, count, figure(mean), figure(min(ratios))])
    return table(["Cases", "With a ratio", "Geometric mean", "Least"], rows)


def listed(run: Run, family: str) -> Iterator[str]:
    comparisons, names = compare.listed(run, family), titles(run)
    if not comparisons:
        return
    yield paragraph(setting(run))
    yield table(
        ["Case", "Steps", "anygpu, ms", "Fastest peer, ms", "Ratio", "Target"],
        (
            [names[c.case], steps(run.anygpu.get(c.case, Outcome())), *timings(c)]
            + [marked(c, figure(c.ratio)), f"{c.target:.3g}" if c.target else ""]
            for c in comparisons
        ),
    )
    by_size: dict[str, list[Comparison]] = {}
    for c in comparisons if family == "programs" else ():
        by_size.setdefault(c.case.split()[1], []).append(c)
    if {"recorded", "large"} <= by_size.keys():
        yield means(by_size | {"recorded and large": by_size["recorded"] + by_size["large"]})
    else:
        yield means(by_size | {"all": comparisons})


def builds(run: Run) -> Iterator[str]:
    comparisons = compare.builds(run)
    yield table(
        ["Case", "anygpu, ms", "Baseline, ms", "Ratio"],
        ([c.case, *timings(c), marked(c, figure(c.ratio))] for c in comparisons),
    )
    if comparisons:
        losses = ", ".join(c.case for c in comparisons if c.is_missed) or "none"
        yield means({"all": comparisons})
        yield paragraph(f"More than {compare.TIE:.0%} slower than the baseline: {losses}.")


def sections(run: Run) -> dict[str, str]:
    """Those that the run has figures for, by the name of their region in the manual."""
    writers: dict[str, Callable[[Run], Iterator[str]]] = {
        "table": main_table,
        "sweeps": sweeps,
        "portable": portable,
        "bytecode": bytecode,
        "growth": growth,
        "kernels": kernels,
        **{family: partial(listed, family=family) for family in LISTED},
        "baseline": builds,
    }
    texts = {name: "\n\n".join(filter(None, write(run))) for name, write in writers.items()}
    return {f"{run.table}-{name}": text for name, text in texts.items() if text}


def problems(run: Run) -> Iterator[str]:
    by_subject = {OURS: run.anygpu, "the baseline": run.baseline}
    by_subject |= {f"portable on {d}": o for d, o in run.portable.items()}
    for case, forms in run.peers.items():
        for form, outcome in forms.items():
            by_subject.setdefault(form, {})[case] = outcome
    for subject, outcomes in by_subject.items():
        errors = {outcome.error: None for outcome in outcomes.values() if outcome.ms is None}
        for error in errors:
            cases = "; ".join(name for name, o in outcomes.items() if o.error == error)
            yield f"- {subject} failed on {cases}: {' '.join(error.split())}"


def markdown(run: Run) -> str:
    return "\n\n".join(filter(None, [*sections(run).values(), "\n".join(problems(run))]))
