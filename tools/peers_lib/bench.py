"""Runs `anygpu bench`."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from typing import Any

from .records import Case, Input, Outcome, Run

TIME_LIMIT_SECONDS = 60
FUSIBLE_CASES = ("fused", "add-transposed", "sum-fused")


class BenchError(Exception):
    pass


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

    def run(self, cases: list[str], *extra: str) -> dict[str, Any]:
        words = [self.path, "bench", "--json", *extra, *(["--quick"] if self.quick else [])]
        options = {"--device": self.device, "--table": self.table, "--case": ",".join(cases)}
        words += [f"{option}={value}" for option, value in options.items() if value]
        environment = {**os.environ, **self.environment}
        try:
            done = subprocess.run(
                words, env=environment, capture_output=True, timeout=TIME_LIMIT_SECONDS
            )
            return dict(json.loads(done.stdout))
        except subprocess.TimeoutExpired as late:
            raise BenchError(f"no answer in {TIME_LIMIT_SECONDS} s") from late
        except OSError as error:
            raise BenchError(f"{error}; build anygpu, or give its path with --anygpu") from error
        except ValueError as error:
            ending = done.stderr.decode(errors="replace").strip()
            raise BenchError(ending or f"status {done.returncode}") from error

    def plan(self, cases: list[str]) -> Run:
        document = self.run(cases, "--list")
        listed = [read_case(case) for case in document["cases"]]
        return Run(document["table"], listed, {"anygpu": document["version"]})

    def measure(self, case: str) -> Outcome:
        """In a process of its own, which a fault can spoil."""
        try:
            (row,) = self.run([case])["cases"]
        except BenchError as error:
            return Outcome(error=str(error))
        return Outcome(row.get("ms"), row.get("failed", row.get("skipped", "")))
