"""A run's ratios as an SVG chart: a bar for each case of the table, a dot for each of a sweep."""

import math
from collections.abc import Iterator
from html import escape

from . import compare, report
from .compare import Comparison
from .records import Run

WIDTH, LEFT, RIGHT, ROW = 920, 350, 865, 18
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16)
ENDS = {TICKS[0]: "≤ ", TICKS[-1]: "≥ "}
COLOURS = {"win": "#1f6fb2", "tie": "#8a939c", "loss": "#d9662b"}
INK, GRID = "#24292f", "#d8dee4"


def place(ratio: float) -> float:
    """On a logarithmic scale, whose ends take all that lies beyond."""
    share = math.log(ratio / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + min(max(share, 0), 1) * (RIGHT - LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y + 4:g}" text-anchor="{anchor}">{escape(words)}</text>'


def upright(x: float, top: float, bottom: float, colour: str) -> str:
    return f'<path d="M{x:g} {top:g}V{bottom:g}" stroke="{colour}"/>'


def panel(heading: str, top: int, rows: int) -> Iterator[str]:
    """Its first row is at top + 2 ROW."""
    yield f'<g font-weight="bold">{text(12, top, heading)}</g>'
    for tick in TICKS:
        yield text(place(tick), top + ROW - 4, f"{ENDS.get(tick, '')}{tick}×", "middle")
        bottom = top + (rows + 1.5) * ROW
        yield upright(place(tick), top + 1.4 * ROW, bottom, INK if tick == 1 else GRID)


def bar(c: Comparison, label: str, y: int) -> Iterator[str]:
    start, end = sorted((place(1), place(c.ratio or 1)))
    target = place(c.target or 1)
    yield text(LEFT - 10, y, label.replace("`", ""), "end")
    yield (
        f'<rect x="{start:g}" y="{y - 6}" width="{max(end - start, 2):.1f}" height="12" '
        f'fill="{COLOURS[c.standing]}"/>'
    )
    if c.target:
        yield f'<path d="M{target:g} {y - 4}l4 4l-4 4l-4-4z" fill="#fff" stroke="{INK}"/>'
    yield text(max(end, target) + 8, y, report.figure(c.ratio))


def dots(family: str, members: list[Comparison], y: int) -> Iterator[str]:
    yield text(LEFT - 10, y, f"{family}, {len(members)} cases", "end")
    for number, c in enumerate(members):
        if c.ratio:
            yield (
                f'<circle cx="{place(c.ratio):g}" cy="{y + (number * 7 % 11) - 5}" r="2.5" '
                f'fill="{COLOURS[c.standing]}" fill-opacity=".75"/>'
            )


def svg(run: Run) -> str:
    bars = [c for c in compare.table(run) if c.standing]
    names, families = report.titles(run), compare.sweeps(run)
    device = run.device.get("name", "")
    parts = [
        text(12, 16, f"anygpu's speed over the fastest peer's, on {device}. ")
        + text(WIDTH - 12, 16, "Blue wins, grey ties, orange loses; ◇ is the target.", "end")
    ]
    top = 46
    if bars:
        parts += panel("The table", top, len(bars))
        for row, c in enumerate(bars, 2):
            parts += bar(c, names[c.case], top + row * ROW)
        top += (len(bars) + 3) * ROW
    if families:
        parts += panel("The sweeps", top, len(families))
        for row, (family, members) in enumerate(families.items(), 2):
            parts += dots(family, members, top + row * ROW)
        top += (len(families) + 2) * ROW
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}" '
        f'viewBox="0 0 {WIDTH} {top}" font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([start, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
