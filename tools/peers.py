#!/usr/bin/env python3
"""Measures the cases of `anygpu bench` beside the peers, in one run on one device.

Each peer runs in a process of its own, and only one works at a time. A peer that is absent, or a
case that fails, is reported and loses nothing else. The exit status is 1 if anygpu failed.
"""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path

from peers_lib import bench, report, workers
from peers_lib.records import Case, Outcome, Run
from peers_lib.targets import PORTABLE_SHARES

PEERS = {
    "gpu": ["launch", "cupy", "torch", "jax"],
    "cpu": ["numpy", "numexpr", "scipy", "blas"],
}
PORTABLE_DEVICES = {"gpu": ["cuda", "opencl:gpu"], "cpu": []}

# These time the host, whose speed drifts by more than the contenders differ.
ALTERNATED_CASES = {"small-add"}
ROUNDS = 9


def names(text: str) -> list[str]:
    return [] if text == "none" else text.split(",")


def read_arguments() -> argparse.Namespace:
    built = Path(__file__).resolve().parent.parent / "build" / "tools" / "anygpu"
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--anygpu", default=str(built), metavar="PATH", help="the command (default: in build/)")
    add("--device", metavar="SELECTOR", help="anygpu's device; the peers use their first")
    add("--case", type=names, default=[], metavar="NAME,...", help="see `anygpu bench --list`")
    add("--peers", type=names, metavar="NAME,...", help=f"or none (default: {PEERS})")
    add(
        "--portable",
        type=names,
        metavar="SELECTOR,...",
        help="where to measure the portable kernels alone, or none (default on a GPU: "
        + ",".join(PORTABLE_DEVICES["gpu"])
        + ")",
    )
    add("--table", choices=list(PEERS), help="whose cases to run (default: the device's kind)")
    add("--small", action="store_true", help="tiny sizes, to try the command out")
    add("--json", type=Path, metavar="FILE", help="also write every figure here")
    arguments = parser.parse_args()
    for name in arguments.peers or []:
        if not any(name in known for known in PEERS.values()):
            parser.error(f"no peer is named {name!r}")
    return arguments


def progress(who: str, case: str, outcome: Outcome) -> None:
    figure = outcome.error if outcome.ms is None else f"{outcome.ms:.4g} ms"
    print(f"{who:<22} {case:<15} {figure}", file=sys.stderr, flush=True)


def median(outcomes: list[Outcome]) -> Outcome:
    """Or a failure, if there was one."""
    failures = [outcome for outcome in outcomes if outcome.ms is None]
    return (failures or sorted(outcomes, key=lambda o: o.ms or 0)[len(outcomes) // 2 :])[0]


def measure_by_turns(
    run: Run, command: bench.Command, peers: list[workers.Worker], case: Case
) -> None:
    rounds: dict[str, list[Outcome]] = defaultdict(list)
    for _ in range(ROUNDS):
        run.device, ours = command.measure([case.name])
        rounds["anygpu"].append(ours[case.name])
        for peer in peers:
            for form, outcome in peer.measure(case).items():
                rounds[form].append(outcome)
    medians = {who: median(outcomes) for who, outcomes in rounds.items()}
    for who, outcome in medians.items():
        progress(who, case.name, outcome)
    run.anygpu[case.name] = medians.pop("anygpu")
    run.peers[case.name] = medians


def measure_anygpu(
    run: Run, command: bench.Command, cases: list[Case], portable: list[str]
) -> None:
    if not cases:
        return
    run.device, outcomes = command.measure([case.name for case in cases])
    run.anygpu.update(outcomes)
    for name, outcome in outcomes.items():
        progress("anygpu", name, outcome)
    chosen = [case.name for case in cases if case.name in PORTABLE_SHARES]
    for selector in portable if chosen else []:
        _, run.portable[selector] = command.portable_on(selector).measure(chosen)
        for name, outcome in run.portable[selector].items():
            progress(f"portable on {selector}", name, outcome)


def measure_peer(run: Run, peer: workers.Worker, cases: list[Case]) -> None:
    for case in cases:
        for form, outcome in peer.measure(case).items():
            run.peers.setdefault(case.name, {})[form] = outcome
            progress(form, case.name, outcome)


def main() -> int:
    arguments = read_arguments()
    command = bench.Command(arguments.anygpu, arguments.device, arguments.table, arguments.small)
    try:
        run = command.plan(arguments.case)
    except bench.BenchError as error:
        print(f"peers: {error}", file=sys.stderr)
        return 1

    chosen = PEERS[run.table] if arguments.peers is None else arguments.peers
    portable = PORTABLE_DEVICES[run.table] if arguments.portable is None else arguments.portable
    firsts = [case for case in run.cases if case.timing == "first"]
    # The peers load side by side, and are all idle before anything is timed.
    peers = [workers.Worker(name, run.table, has_empty_caches=bool(firsts)) for name in chosen]
    try:
        for peer in peers:
            peer.wait_until_ready()
            run.versions[peer.name] = peer.version
        for peer in peers:
            measure_peer(run, peer, firsts)
        for case in run.cases:
            if case.name in ALTERNATED_CASES:
                measure_by_turns(run, command, peers, case)
        others = [case for case in run.cases if case.name not in ALTERNATED_CASES]
        measure_anygpu(run, command, others, portable)
        for peer in peers:
            measure_peer(run, peer, [case for case in others if case not in firsts])
            peer.stop()
    finally:
        for peer in peers:
            peer.stop()
        print(report.markdown(run), flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps(report.as_json(run), indent=1) + "\n")
    return int(any(outcome.ms is None for outcome in run.anygpu.values()))


if __name__ == "__main__":
    sys.exit(main())
