#!/usr/bin/env python3
"""Measures anygpu beside its peers, in one run on one device: the cases of `anygpu bench`, and
sweeps around them.

Each contender has processes of its own, and only one is timed at a time. A peer that is absent, or
a case that fails, is reported and loses nothing else. The exit status is 1 if anygpu failed.
"""

import argparse
import contextlib
import json
import os
import re
import sys
import tempfile
from pathlib import Path

from peers_lib import bench, compare, facts, manual, report, sweeps, workers
from peers_lib.contest import Contest
from peers_lib.peer import Setting
from peers_lib.records import OURS, STUDIES, Run, describe
from peers_lib.targets import PORTABLE_SHARES

ROOT = Path(__file__).resolve().parent.parent
PEERS = {
    "gpu": ["launch", "jax", "torch", "cupy"],
    "cpu": ["scipy", "numexpr", "numpy", "blas"],
}
NAMES = {
    "cupy": "CuPy",
    "torch": "PyTorch",
    "jax": "JAX",
    "numpy": "NumPy",
    "numexpr": "numexpr",
    "scipy": "SciPy",
    "blas": "BLAS",
}
YARDSTICKS = ("launch", "blas", "bytecode")
CACHE_VARIABLES = ("CUPY_CACHE_DIR", "PYTORCH_KERNEL_CACHE_PATH", "CUDA_CACHE_PATH")
PORTABLE_DEVICES = {"gpu": ["cuda", "opencl:gpu"], "cpu": []}


def names(text: str) -> list[str]:
    return [] if text == "none" else text.split(",")


def pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--anygpu",
        default=str(ROOT / "build/tools/anygpu"),
        metavar="PATH",
        help="default: in build/",
    )
    add("--device", metavar="SELECTOR", help="anygpu's device; the peers use their first")
    add("--table", choices=list(PEERS), help="whose cases to run (default: the device's kind)")
    add("--case", type=names, metavar="NAME,...", help="of `anygpu bench --list`, or none")
    add(
        "--sweep",
        type=pattern,
        nargs="?",
        const="",
        metavar="REGEX",
        help="also the sweeps, or those of their cases whose names match",
    )
    add("--list", action="store_true", help="name the chosen cases, and run none")
    add("--peers", type=names, metavar="NAME,...", help=f"or none (default: {PEERS})")
    add("--against", type=Path, metavar="FILE", help="take the peers' figures from a --json file")
    add(
        "--portable",
        type=names,
        metavar="SELECTOR,...",
        help=f"where to measure the portable kernels alone, or none (default: {PORTABLE_DEVICES})",
    )
    add("--jobs", type=int, metavar="N", help="processes a contender (default: one for 4 cores)")
    add("--quick", action="store_true", help="tiny sizes, to try the command out")
    add("--json", type=Path, metavar="FILE", help="also write every figure here")
    add("--ptx-pack", type=Path, metavar="FILE", help="also time the first result from this pack")
    add(
        "--write",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="measure nothing: write these --json files into the manual's page and its chart",
    )
    add("--page", type=Path, default=ROOT / "docs/performance.md", help="default: the manual's")
    arguments = parser.parse_args()
    if arguments.ptx_pack and not arguments.ptx_pack.is_file():
        parser.error(f"{arguments.ptx_pack} is not a file; `anygpu precompile` makes packs")
    for name in arguments.peers or []:
        if not any(name in known for known in PEERS.values()):
            parser.error(f"no peer is named {name!r}")
    return arguments


def read_run(path: Path) -> Run:
    try:
        return Run.read(json.loads(path.read_text()))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a file that --json wrote: {describe(error)}") from error


def plan(arguments: argparse.Namespace, command: bench.Command) -> Run:
    run = command.plan(arguments.case or [])
    if arguments.case == []:
        run.cases.clear()
    patterns = [] if arguments.sweep is None else [arguments.sweep]
    patterns += [f"^{family}:" for family in STUDIES if arguments.case is None]
    run.cases += sweeps.chosen(run.table, patterns, arguments.quick)
    if not run.cases:
        raise ValueError("no case is chosen; --sweep --list names them all")
    if arguments.against:
        saved = read_run(arguments.against)
        run.versions = saved.versions | run.versions
        sizes = {(case.name, case.size) for case in run.cases}
        alike = [case.name for case in saved.cases if (case.name, case.size) in sizes]
        run.peers = {name: saved.peers.get(name, {}) for name in alike}
    return run


def start_contest(
    arguments: argparse.Namespace, command: bench.Command, run: Run, stack: contextlib.ExitStack
) -> Contest:
    """Every process starts at once, and all are idle on return."""
    jobs = min(arguments.jobs or max(len(os.sched_getaffinity(0)) // 4, 1), len(run.cases))
    library, teams = command.library(), []

    def team(name: str, size: int, device: str | None, **environment: str) -> workers.Team:
        if name not in (OURS, "bytecode") and any(c.timing == "first" for c in run.cases):
            empty = stack.enter_context(tempfile.TemporaryDirectory())
            environment |= dict.fromkeys(CACHE_VARIABLES, empty)
        teams.append(workers.Team(name, Setting(run.table, library, device), size, environment))
        stack.callback(teams[-1].stop)
        return teams[-1]

    def save() -> None:
        if arguments.json:
            draft = Path(f"{arguments.json}.part")  # so that an interruption spoils nothing
            draft.write_text(json.dumps(compare.as_json(run)) + "\n")
            draft.replace(arguments.json)

    chosen = PEERS[run.table] if arguments.peers is None else arguments.peers
    chosen = ["bytecode"] * bool(run.family("bytecode")) + ([] if arguments.against else chosen)
    devices = PORTABLE_DEVICES[run.table] if arguments.portable is None else arguments.portable
    ours = team(OURS, jobs, arguments.device)
    peers = [team(name, 1 if name in YARDSTICKS else jobs, arguments.device) for name in chosen]
    portable = {
        device: team(
            OURS, max(jobs // 2, 1), device, ANYGPU_DISABLE="libraries", DEVICE_SELECTOR=""
        )
        for device in devices
        if any(case.name in PORTABLE_SHARES for case in run.cases)
    }
    contest = Contest(run, command, ours, peers, portable, save)
    versions = {one: one.version() for one in teams}
    run.device = {"name": ours.workers[0].greeting.get("device", "")}
    run.versions |= {OURS: versions[ours]} | facts.driver(run.device)
    run.versions |= {NAMES[one.name]: versions[one] for one in peers if one.name in NAMES}
    return contest


def measure(arguments: argparse.Namespace, command: bench.Command, run: Run) -> None:
    with contextlib.ExitStack() as stack:
        contest = start_contest(arguments, command, run, stack)
        contest.tell(report.setting(run))
        contest.measure_table()
        if arguments.ptx_pack:
            run.facts |= facts.first_results_from(arguments.ptx_pack, command)
        if arguments.case is None and not arguments.quick:
            run.facts |= facts.core_size(command) if run.table == "cpu" else {}
            run.kernels = facts.user_kernels(command, run.table)
        contest.save()
        contest.measure_sweeps()


def main() -> int:
    arguments = read_arguments()
    if arguments.write:
        manual.write([read_run(path) for path in arguments.write], arguments.page)
        return 0
    command = bench.Command(arguments.anygpu, arguments.device, arguments.table, arguments.quick)
    run = plan(arguments, command)
    if arguments.list:
        print("\n".join(case.name for case in run.cases))
        return 0
    measure(arguments, command, run)
    print(report.markdown(run))
    return int(any(outcome.ms is None for outcome in run.anygpu.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (bench.BenchError, OSError, ValueError) as failure:
        sys.exit(f"peers: {failure}")
