#!/usr/bin/env python3
"""Measures anygpu beside its peers, in one run on one device: whole programs, idioms, the table of
`anygpu bench`, sweeps around it, and any expression. With none of them chosen, it runs all.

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
from dataclasses import replace
from functools import reduce
from pathlib import Path

from peers_lib import bench, compare, facts, idioms, manual, programs, report, sweeps, workers
from peers_lib.contest import Build, Contest
from peers_lib.peer import Setting
from peers_lib.records import OURS, Run, describe
from peers_lib.targets import PORTABLE_SHARES

ROOT = Path(__file__).resolve().parent.parent
PEERS = {
    "gpu": ["launch", "jax", "inductor", "torch", "cupy"],
    "cpu": ["jax", "scipy", "numexpr", "numpy", "blas"],
}
NAMES = {
    "cupy": "CuPy",
    "torch": "PyTorch",
    "inductor": "PyTorch",
    "jax": "JAX",
    "numpy": "NumPy",
    "numexpr": "numexpr",
    "scipy": "SciPy",
    "blas": "BLAS",
}
# Processes, as a share of --jobs. Every contender has at least one.
TEAM_SIZES = {"inductor": 1.5, "torch": 0.5, "launch": 0, "blas": 0, "bytecode": 0, "by-hand": 0}
CACHE_VARIABLES = ("CUPY_CACHE_DIR", "PYTORCH_KERNEL_CACHE_PATH", "CUDA_CACHE_PATH")
PORTABLE_DEVICES = {"gpu": ["cuda", "opencl:gpu"], "cpu": []}


def names(text: str) -> list[str]:
    return [] if text == "none" else text.split(",")


def numbers(text: str) -> list[int]:
    """As in 1-10,17."""
    spans = [[int(end) for end in span.split("-", 1)] for span in text.split(",")]
    return [number for span in spans for number in range(span[0], span[-1] + 1)]


def pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument_group("what to run; an option with no value takes all").add_argument
    every_program, every_idiom = list(programs.PROGRAMS), list(idioms.NUMBERS)
    add("--program", type=names, nargs="?", const=every_program, metavar="NAME,...")
    add(
        "--size",
        type=names,
        metavar="SIZE,...",
        help="tiny, small, recorded, large or n (default: all but tiny)",
    )
    add("--idiom", type=numbers, nargs="?", const=every_idiom, metavar="1-10,17")
    add("--case", type=names, nargs="?", const=[], metavar="NAME,...", help="of `anygpu bench`")
    add("--sweep", type=pattern, nargs="?", const="", metavar="REGEX", help="matches their names")
    add(
        "--expression",
        nargs="+",
        action="append",
        default=[],
        metavar=("TEXT", "NAME=TYPE[SHAPE]"),
        help="as in 'sum(a * b)' 'a=float32[64K,1000]' 'b=[1000]'; may be repeated",
    )
    add("--ptx-pack", type=Path, metavar="FILE", help="also time the first result from this pack")
    add("--quick", action="store_true", help="tiny sizes, to try the command out")
    add("--list", action="store_true", help="name the chosen cases, and run none")

    add = parser.add_argument_group("the contenders").add_argument
    add("--anygpu", default=f"{ROOT}/build/tools/anygpu", metavar="PATH", help="default: in build/")
    add("--device", metavar="SELECTOR", help="anygpu's device; the peers use their first")
    add("--table", choices=list(PEERS), help="whose cases to run (default: the device's kind)")
    add("--compile", choices=("auto", "eager", "never"), help="anygpu's policy")
    add("--peers", type=names, metavar="NAME,...", help=f"or none (default: {PEERS})")
    add("--against", type=Path, metavar="FILE", help="take the peers' figures from a --json file")
    add("--baseline", metavar="PATH", help="another build's command, in place of the default peers")
    add(
        "--portable",
        type=names,
        metavar="SELECTOR,...",
        help=f"where to measure the portable kernels alone, or none (default: {PORTABLE_DEVICES})",
    )
    add("--jobs", type=int, metavar="N", help="processes a contender (default: one for 4 cores)")
    add(
        "--limit", type=float, default=60, metavar="SECONDS", help="for a peer's case (default: 60)"
    )

    add = parser.add_argument_group("the results").add_argument
    add("--json", type=Path, metavar="FILE", help="write every figure here, as it comes")
    add("--show", type=Path, nargs="+", metavar="FILE", help="print these --json files as tables")
    add("--write", type=Path, nargs="+", metavar="FILE", help="write them into the manual's page")
    add("--section", type=names, metavar="NAME,...", help="only these, such as gpu-programs")
    add("--page", type=Path, default=ROOT / "docs/performance.md", help="default: the manual's")
    return parser


def read_arguments() -> argparse.Namespace:
    parser = make_parser()
    arguments = parser.parse_args()
    if arguments.ptx_pack and not arguments.ptx_pack.is_file():
        parser.error(f"{arguments.ptx_pack} is not a file; `anygpu precompile` makes packs")
    for kind, given, known in (
        ("peer", arguments.peers, dict.fromkeys(PEERS["gpu"] + PEERS["cpu"])),
        ("program", arguments.program, programs.PROGRAMS),
        ("size", [size for size in arguments.size or [] if not size.isdigit()], programs.SIZES),
        ("idiom", arguments.idiom, idioms.NUMBERS),
    ):
        for name in given or []:
            if name not in known:
                parser.error(f"no {kind} is named {name!r}; there are {', '.join(map(str, known))}")
    parts = (arguments.program, arguments.idiom, arguments.case, arguments.sweep)
    if all(part is None for part in parts) and not arguments.expression:
        arguments.program, arguments.idiom = list(programs.PROGRAMS), list(idioms.NUMBERS)
        arguments.case, arguments.sweep = [], ""
    if arguments.baseline:
        arguments.peers, arguments.portable = arguments.peers or [], arguments.portable or []
    return arguments


def read_run(path: Path) -> Run:
    try:
        return Run.read(json.loads(path.read_text()))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a file that --json wrote: {describe(error)}") from error


def plan(arguments: argparse.Namespace, command: bench.Command) -> Run:
    run = command.plan(arguments.case or [])
    if arguments.case is None:
        run.cases.clear()
    sizes = arguments.size or (["tiny"] if arguments.quick else ["small", "recorded", "large"])
    run.cases += programs.chosen(arguments.program or [], sizes)
    run.cases += idioms.chosen(arguments.idiom or [], arguments.quick)
    run.cases += map(idioms.ad_hoc, arguments.expression)
    if arguments.sweep is not None:
        run.cases += sweeps.chosen(run.table, arguments.sweep, arguments.quick)
    if not run.cases:
        raise ValueError("no case is chosen; --list names them all")
    if arguments.against:
        saved = read_run(arguments.against)
        run.versions = saved.versions | run.versions
        inputs = {case.name: case.inputs for case in run.cases}
        alike = [case.name for case in saved.cases if inputs.get(case.name) == case.inputs]
        run.peers = {name: saved.peers.get(name, {}) for name in alike}
    return run


def choose_peers(arguments: argparse.Namespace, run: Run) -> list[str]:
    """With the yardsticks that the run has cases for."""
    chosen = PEERS[run.table] if arguments.peers is None else arguments.peers
    if not run.family(""):
        chosen = [name for name in chosen if name not in ("launch", "blas")]
    studies = ["bytecode"] * bool(run.family("bytecode"))
    by_hand = ["by-hand"] * bool(run.family("kernels"))
    return studies + ([] if arguments.against else by_hand + chosen)


def start_contest(
    arguments: argparse.Namespace, command: bench.Command, run: Run, stack: contextlib.ExitStack
) -> Contest:
    """Every process starts at once."""
    jobs = arguments.jobs or len(os.sched_getaffinity(0)) // 4
    setting = Setting(run.table, command.library(), arguments.device, arguments.limit)
    teams = []

    def team(name: str, share: float, setting: Setting, **environment: str) -> workers.Team:
        if name == "inductor":  # Its first case also loads the compiler.
            setting = replace(setting, time_limit=2 * setting.time_limit)
        if name in (OURS, "bytecode"):
            setting = replace(setting, time_limit=max(setting.time_limit, 60))
        elif any(case.timing == "first" for case in run.cases):
            empty = stack.enter_context(tempfile.TemporaryDirectory())
            environment |= dict.fromkeys(CACHE_VARIABLES, empty)
        size = max(min(int(share * jobs), len(run.cases)), 1)
        teams.append(workers.Team(name, setting, size, environment))
        stack.callback(teams[-1].stop)
        return teams[-1]

    def build(command: bench.Command) -> Build:
        own = replace(setting, library=command.library())
        needs_bare = any(case.is_portable for case in run.cases)
        bare = team(OURS, 0, own, ANYGPU_DISABLE="libraries") if needs_bare else None
        return Build(command, team(OURS, 1, own), bare)

    def wait_for_teams() -> None:
        versions = {one: one.version() for one in teams}
        if not run.device:
            run.device = {"name": ours.team.workers[0].greeting.get("device", "")}
            policy = os.environ.get("ANYGPU_COMPILE") and f", policy {os.environ['ANYGPU_COMPILE']}"
            run.versions |= {OURS: versions[ours.team] + (policy or "")} | facts.driver(run.device)
            run.versions |= {NAMES[one.name]: versions[one] for one in peers if one.name in NAMES}
            contest.tell(report.setting(run))

    def save() -> None:
        if arguments.json:
            draft = Path(f"{arguments.json}.part")  # so that an interruption spoils nothing
            draft.write_text(json.dumps(compare.as_json(run)) + "\n")
            draft.replace(arguments.json)

    save()  # A path that cannot be written shows before anything is measured.
    peers = [team(name, TEAM_SIZES.get(name, 1), setting) for name in choose_peers(arguments, run)]
    ours = build(command)
    baseline = build(replace(command, path=arguments.baseline)) if arguments.baseline else None
    devices = PORTABLE_DEVICES[run.table] if arguments.portable is None else arguments.portable
    bare = {"ANYGPU_DISABLE": "libraries", "DEVICE_SELECTOR": ""}
    portable = {
        device: team(OURS, 0.5, replace(setting, device=device), **bare)
        for device in devices
        if any(case.name in PORTABLE_SHARES for case in run.cases)
    }
    contest = Contest(run, ours, baseline, peers, portable, wait_for_teams, save)
    return contest


def measure(arguments: argparse.Namespace, command: bench.Command, run: Run) -> None:
    if arguments.compile:
        os.environ["ANYGPU_COMPILE"] = arguments.compile
    if arguments.baseline:
        replace(command, path=arguments.baseline).plan([])  # which fails where it does not run
    with contextlib.ExitStack() as stack:
        contest = start_contest(arguments, command, run, stack)
        contest.measure()
        if arguments.ptx_pack:
            run.facts |= facts.first_results_from(arguments.ptx_pack, command)
        if arguments.case == [] and run.table == "cpu":
            run.facts |= facts.core_size(command) | facts.scheduling_times(command)
        contest.save()


def main() -> int:
    arguments = read_arguments()
    if arguments.write:
        manual.write(
            [read_run(path) for path in arguments.write], arguments.page, arguments.section
        )
        return 0
    if arguments.show:
        print(report.markdown(reduce(Run.updated, map(read_run, arguments.show))))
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
