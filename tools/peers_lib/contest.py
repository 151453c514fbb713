"""The order of the measurements: all contenders prepare at once, then one at a time is timed."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from . import bench, verify, workers
from .compare import fastest
from .peer import starts_on_host
from .records import OURS, Case, Outcome, Outcomes, Run
from .targets import PORTABLE_SHARES

# These time the host, whose speed drifts by more than the contenders differ.
ALTERNATED_CASES = {"small-add"}
ROUNDS = 9

OUR_CASES = {"copy", "download"}  # The peers have no part in these.
TUNERS = {"jax", "torch"}  # Their compilers choose kernels by timing them.


def median(outcomes: list[Outcome]) -> Outcome:
    """Or a failure, if there was one."""
    failures = [outcome for outcome in outcomes if outcome.ms is None]
    return (failures or sorted(outcomes, key=lambda o: o.ms or 0)[len(outcomes) // 2 :])[0]


def is_shared(case: Case) -> bool:
    """Whether every contender can take the same inputs on the device."""
    return case.timing == "steady" and case.name not in OUR_CASES and not starts_on_host(case)


def is_timed_from_c(case: Case) -> bool:
    """By `anygpu bench`: where the call is short, or is more than an expression can say."""
    return not is_shared(case) or case.reuses_output or case.size < 1 << 20


@dataclass
class Contest:
    run: Run  # It may start with the peers' figures from another.
    command: bench.Command
    ours: workers.Team
    peers: list[workers.Team]
    portable: dict[str, workers.Team]  # by device
    save: Callable[[], None]
    start: float = field(default_factory=time.monotonic)

    def tell(self, news: str) -> None:
        print(f"{time.monotonic() - self.start:5.1f} s  {news}", file=sys.stderr, flush=True)

    def tell_of(self, case: Case) -> None:
        ours = self.run.anygpu[case.name]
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

    def time_shared(self, case: Case) -> None:
        ours = self.ours.time_ours(case)
        self.time_peers(case, {OURS: ours})
        self.run.anygpu[case.name] = verify.confirmed(ours, self.run.peers[case.name])
        witnesses = {OURS: ours} | self.run.peers[case.name]
        for device, team in self.portable.items() if case.name in PORTABLE_SHARES else ():
            outcome = verify.confirmed(team.time_ours(case), witnesses)
            self.run.portable.setdefault(device, {})[case.name] = outcome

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

    def prepare_table(self, cases: list[Case]) -> None:
        """The compilers that tune come last, to find the device quiet."""
        shared = [case for case in cases if is_shared(case)]
        large = [case for case in shared if case.name in PORTABLE_SHARES]
        steady = {team: shared for team in (self.ours, *self.peers) if team.name not in TUNERS}
        workers.prepare(steady | dict.fromkeys(self.portable.values(), large))
        workers.prepare({team: shared for team in self.peers if team.name in TUNERS})

    def measure_table(self) -> None:
        cases = self.run.family("")
        for case in cases:
            if case.timing in ("first", "process"):
                self.time_peers(case, {})
        self.prepare_table(cases)
        if cases:
            self.tell("the table is prepared")
        from_c = [case.name for case in cases if is_timed_from_c(case)]
        measured = self.command.measure([n for n in from_c if n not in ALTERNATED_CASES])
        for case in cases:
            if case.name in ALTERNATED_CASES:
                self.time_by_turns(case)
            elif is_shared(case):
                self.time_shared(case)
            elif case.name == "upload":
                self.time_peers(case, {})
            if case.name in measured:
                self.run.anygpu[case.name] = measured[case.name]
            self.tell_of(case)
            self.save()

    def measure_sweeps(self) -> None:
        for family in {case.family: None for case in self.run.cases if case.family}:
            cases = self.run.family(family)
            workers.prepare(dict.fromkeys((self.ours, *self.peers), cases))
            for case in cases:
                self.time_shared(case)
                self.tell_of(case)
            self.save()
