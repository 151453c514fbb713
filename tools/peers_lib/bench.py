"""Runs `anygpu bench`."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from typing import Any

from .records import Case, Input, Outcome, Outcomes, Run

TIME_LIMIT_SECONDS = 150
FUSIBLE_CASES = ("fused", "add-transposed", "sum-fused")


class BenchError(Exception):
    pass


def read_document(text: str) -> dict[str, Any] | None:
    """Each case has a line, so those before a crash can still be read."""
    lines = text.splitlines()
    for count in range(len(lines), 0, -1):
        head = "\n".join(lines[:count])
        for ending in ("", "]}"):
            try:
                return dict(json.loads(head + ending))
            except ValueError:
                continue
    return None


def read_case(row: dict[str, Any]) -> Case:
    shape = tuple(row["shape"])
    other = (shape[0], row["sides"]) if row["sides"] else shape[-1:] if row["b_is_row"] else shape
    inputs = [Input(row["dtype"], shape, row["structure"]), *[Input(row["dtype"], other)] * 2]
    return Case(
        row["name"],
        row["expression"],
        tuple(inputs[: row["inputs"]]),
        timing=row["timing"],
        reuses_output=row["reuses_output"],
        is_fusible=row["name"] in FUSIBLE_CASES,
    )


@dataclass
class Command:
    path: str
    device: str | None
    table: str | None
    quick: bool
    environment: dict[str, str] = field(default_factory=dict)

    def library(self) -> str:
        """The very one that the command loads."""
        listing = subprocess.run(["ldd", shutil.which(self.path) or ""], capture_output=True)
        found = re.search(r"libanygpu\S* => (.+) \(0x", listing.stdout.decode())
        return os.path.abspath(found[1]) if found else "libanygpu.so.1"

    def run(self, cases: list[str], *extra: str) -> tuple[dict[str, Any], str]:
        """Gives what it printed, and how it ended."""
        words = [self.path, "bench", "--json", *extra, *(["--quick"] if self.quick else [])]
        options = {"--device": self.device, "--table": self.table, "--case": ",".join(cases)}
        words += [f"{option}={value}" for option, value in options.items() if value]
        environment = {**os.environ, **self.environment}
        try:
            done = subprocess.run(
                words, env=environment, capture_output=True, timeout=TIME_LIMIT_SECONDS
            )
            output = done.stdout
            ending = done.stderr.decode(errors="replace").strip() or f"status {done.returncode}"
        except subprocess.TimeoutExpired as late:
            output, ending = late.stdout or b"", f"no answer in {TIME_LIMIT_SECONDS} s"
        except OSError as error:
            raise BenchError(f"{error}; build anygpu, or give its path with --anygpu") from error
        document = read_document(output.decode(errors="replace"))
        if document is None:
            raise BenchError(ending)
        return document, ending

    def plan(self, cases: list[str]) -> Run:
        document, _ = self.run(cases, "--list")
        listed = [read_case(case) for case in document["cases"]]
        return Run(document["table"], listed, {"anygpu": document["version"]})

    def measure(self, cases: list[str]) -> Outcomes:
        """A fault can spoil a whole process, so a new one takes the cases after a failure."""
        outcomes: Outcomes = {}
        while left := [name for name in cases if name not in outcomes]:
            try:
                document, ending = self.run(left)
            except BenchError as error:
                outcomes.update(dict.fromkeys(left, Outcome(error=str(error))))
                break
            rows = {row["name"]: row for row in document["cases"]}
            has_failed = False
            for name in left:
                row = rows.get(name, {})
                if "ms" in row:
                    outcomes[name] = Outcome(row["ms"])
                elif not has_failed:
                    outcomes[name] = Outcome(error=row.get("failed", row.get("skipped", ending)))
                    has_failed = True
        return outcomes
