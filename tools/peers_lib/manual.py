"""Writes runs into the manual's page of figures, and draws its chart."""

import re
from functools import reduce
from pathlib import Path

from . import chart, report
from .records import Run

CHART = "gpu-chart"
UNPUBLISHED = ("-expressions", "-baseline", "cpu-idioms")


def with_region(page: str, name: str, text: str) -> str:
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->\n"
    found = re.search(f"^{start}(.*?)^{end}", page, re.DOTALL | re.MULTILINE)
    if not found:
        raise ValueError(f"the page lacks the lines {start.strip()} and {end.strip()}")
    return f"{page[: found.start(1)]}\n{text}\n\n{page[found.end(1) :]}"


def write(runs: list[Run], path: Path, chosen: list[str] | None) -> None:
    """Writes the chosen regions, or all that the runs have figures for."""
    texts: dict[str, str] = {}
    for table in {run.table for run in runs}:
        run = reduce(Run.updated, [run for run in runs if run.table == table])
        texts |= {
            n: text for n, text in report.sections(run).items() if not n.endswith(UNPUBLISHED)
        }
        if table == "gpu" and {"gpu-table", "gpu-sweeps"} <= texts.keys():
            texts[CHART] = chart.svg(run)
    page = path.read_text(encoding="utf-8")
    for name in chosen or texts:
        if name not in texts:
            raise ValueError(f"the files have no figures for {name}, only for: {', '.join(texts)}")
        page = page if name == CHART else with_region(page, name, texts[name])
    path.write_text(page, encoding="utf-8")
    if CHART in (chosen or texts):
        path.with_suffix(".svg").write_text(texts[CHART], encoding="utf-8")
