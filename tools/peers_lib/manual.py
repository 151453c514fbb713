"""Writes runs into the manual's page of figures, and draws its chart."""

import re
from pathlib import Path

from . import chart, report
from .records import Run


def with_region(page: str, name: str, text: str) -> str:
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->\n"
    found = re.search(f"^{start}(.*?)^{end}", page, re.DOTALL | re.MULTILINE)
    if not found:
        raise ValueError(f"the page lacks the lines {start.strip()} and {end.strip()}")
    return f"{page[: found.start(1)]}\n{text}\n\n{page[found.end(1) :]}"


def write(runs: list[Run], path: Path) -> None:
    """A region that the runs have no figures for stays as it is. The chart is of a GPU's."""
    merged: dict[str, Run] = {}
    page = path.read_text(encoding="utf-8")
    for run in runs:
        merged[run.table] = merged[run.table].updated(run) if run.table in merged else run
    for run in merged.values():
        for name, text in report.sections(run).items():
            page = with_region(page, name, text)
    path.write_text(page, encoding="utf-8")
    if "gpu" in merged:
        path.with_suffix(".svg").write_text(chart.svg(merged["gpu"]), encoding="utf-8")
