"""The order of the measurements: all contenders prepare at once, then one at a time is timed."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby

from . import bench, verify, workers
from .peer import starts_on_host
from .records import OURS, Case, Outcome, Outcomes, Run
from .report import fastest
from .targets import PORTABLE_SHARES

# These time the host, whose speed drifts by more than the contenders differ.
ALTERNATED_CASES = {"small-add"}
ROUNDS = 9

OUR_CASES = {"copy", "download"}  # The peers have no part in these.


def median(outcomes: list[Outcome]) -> Outcome:
    """Or a failure, if there was one."""
    failures = [outcome for outcome in outcomes if outcome.ms is None]
    return (failures or sorted(outcomes, key=lambda o: o.ms or 0)[len(outcomes) // 2 :])[0]


@dataclass
class Contest:
    run: Run  # It may start with the peers' figures from another.
    command: bench.Command
    ours: workers.Team
    peers: list[workers.Team]
    save: Callable[[], None]
    start: float = field(default_factory=time.monotonic)

    def tell(self, news: str) -> None:
        print(f"{time.monotonic() - self.start:5.1f} s  {news}", file=sys.stderr, flush=True)

    def tell_of(self, case: Case) -> None:
        ours = self.run.anygpu.get(case.name, Outcome())
        peer, peer_ms = fastest(self.run.peers.get(case.name, {}))
        ratio = f"{peer_ms / ours.ms:6.2f}x" if peer_ms and ours.ms else " " * 7
        figure = f"{ours.ms:.4g} ms" if ours.ms else f"FAILED, {ours.error}"
        other = f"{peer} {peer_ms:.4g}" if peer_ms else "no peer"
        self.tell(f"{ratio}  {case.name}: {figure}; {other}")

    def time_peers(self, case: Case, ours: Outcomes) -> None:
        """`ours` is a witness of their results."""
        outcomes = self.run.peers.setdefault(case.name, {})
        for team in self.peers:
            sound = {form: verify.confirmed(one, ours) for form, one in outcomes.items()}
            outcomes |= team.time(case, fastest(sound)[1])
        for form, outcome in outcomes.items() if self.peers else ():
            others = {name: other for name, other in (ours | outcomes).items() if name != form}
            outcomes[form] = verify.confirmed(outcome, others)

    def time_by_turns(self, case: Case) -> None:
        rounds: dict[str, list[Outcome]] = defaultdict(list)
        for _ in range(ROUNDS):
            rounds[OURS].append(self.command.measure([case.name])[case.name])
            for team in self.peers:
                for form, outcome in team.time(case).items():
                    rounds[form].append(outcome)
        medians = {who: median(outcomes) for who, outcomes in rounds.items()}
        self.run.anygpu[case.name] = medians.pop(OURS)
        self.run.peers.setdefault(case.name, {}).update(medians)

    def measure_table(self, portable: list[str]) -> None:
        """anygpu's times are those of `anygpu bench`."""
        cases = [case for case in self.run.cases if not case.family]
        shared = [c for c in cases if c.timing == "steady" and c.name not in OUR_CASES]
        for case in cases:
            if case.timing in ("first", "process"):
                self.time_peers(case, {})
        on_device = [case for case in shared if not starts_on_host(case)]
        workers.prepare([self.ours, *self.peers], on_device)
        self.tell("the table is prepared")
        at_once = [case.name for case in cases if case.name not in ALTERNATED_CASES]
        self.run.anygpu |= self.command.measure(at_once)
        for case in cases:
            if case.name in ALTERNATED_CASES:
                self.time_by_turns(case)
            elif case in shared:
                self.time_peers(case, self.ours.prepared.get(case, {}))
            self.tell_of(case)
            self.save()
        chosen = [case.name for case in cases if case.name in PORTABLE_SHARES]
        for selector in portable if chosen else []:
            self.run.portable[selector] = self.command.portable_on(selector).measure(chosen)
            self.tell(f"the portable kernels are measured on {selector}")
            self.save()

    def measure_sweeps(self) -> None:
        for family, members in groupby(self.run.cases, lambda case: case.family):
            if not family:
                continue
            cases = list(members)
            workers.prepare([self.ours, *self.peers], cases)
            for case in cases:
                ours = self.ours.time(case)
                self.time_peers(case, ours)
                outcome = ours.get(OURS, Outcome(error=self.ours.version()))
                self.run.anygpu[case.name] = verify.confirmed(outcome, self.run.peers[case.name])
                self.tell_of(case)
            self.save()
