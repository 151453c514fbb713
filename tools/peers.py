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
from pathlib import Path

from peers_lib import bench, report, sweeps, workers
from peers_lib.contest import Contest
from peers_lib.peer import Setting
from peers_lib.records import OURS, Run

BUILD = Path(__file__).resolve().parent.parent / "build"
PEERS = {
    "gpu": ["launch", "jax", "torch", "cupy"],
    "cpu": ["scipy", "numexpr", "numpy", "blas"],
}
YARDSTICKS = ("launch", "blas")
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
    add("--anygpu", default=BUILD / "tools/anygpu", metavar="PATH", help="default: in build/")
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
    add("--small", action="store_true", help="tiny sizes, to try the command out")
    add("--json", type=Path, metavar="FILE", help="also write every figure here")
    arguments = parser.parse_args()
    for name in arguments.peers or []:
        if not any(name in known for known in PEERS.values()):
            parser.error(f"no peer is named {name!r}")
    return arguments


def plan(arguments: argparse.Namespace, command: bench.Command) -> Run:
    run = command.plan(arguments.case or [])
    if arguments.case == []:
        run.cases.clear()
    if arguments.sweep is not None:
        run.cases += sweeps.chosen(run.table, arguments.sweep, arguments.small)
    if not run.cases:
        raise bench.BenchError("no case is chosen; --sweep --list names them all")
    if arguments.against:
        saved = Run.read(json.loads(arguments.against.read_text()))
        run.versions = saved.versions | run.versions
        run.peers = {c.name: saved.peers.get(c.name, {}) for c in saved.cases if c in run.cases}
    return run


def measure(arguments: argparse.Namespace, command: bench.Command, run: Run) -> None:
    def save() -> None:
        run.device = command.description or run.device
        if arguments.json:
            arguments.json.write_text(json.dumps(report.as_json(run)) + "\n")

    chosen = PEERS[run.table] if arguments.peers is None else arguments.peers
    portable = PORTABLE_DEVICES[run.table] if arguments.portable is None else arguments.portable
    setting = Setting(run.table, command.library(), arguments.device)
    jobs = min(arguments.jobs or max(len(os.sched_getaffinity(0)) // 4, 1), len(run.cases))
    has_firsts = any(case.timing == "first" for case in run.cases)
    with contextlib.ExitStack() as stack:
        teams = []
        for name in [OURS, *([] if arguments.against else chosen)]:
            size = 1 if name in YARDSTICKS else jobs
            teams.append(workers.Team(name, setting, size, has_firsts and name != OURS))
            stack.callback(teams[-1].stop)
        contest = Contest(run, command, teams[0], teams[1:], save)
        run.versions |= {team.name: team.version() for team in teams}
        contest.tell("; ".join(f"{name} {version}" for name, version in run.versions.items()))
        if not run.cases[0].family:
            contest.measure_table(portable)
        contest.measure_sweeps()


def main() -> int:
    arguments = read_arguments()
    command = bench.Command(arguments.anygpu, arguments.device, arguments.table, arguments.small)
    try:
        run = plan(arguments, command)
    except (bench.BenchError, OSError, ValueError) as error:
        print(f"peers: {error}", file=sys.stderr)
        return 1
    if arguments.list:
        print("\n".join(case.name for case in run.cases))
        return 0
    measure(arguments, command, run)
    print(report.markdown(run))
    return int(any(outcome.ms is None for outcome in run.anygpu.values()))


if __name__ == "__main__":
    sys.exit(main())
