"""The order of the measurements: all contenders prepare at once, then one at a time is timed."""

import math
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from . import bench, verify, workers
from .compare import TIE, fastest
from .peer import starts_on_host
from .records import LISTED, OURS, Case, Outcome, Outcomes, Run
from .targets import PORTABLE_SHARES

# These time the host, whose speed drifts by more than the contenders differ.
ALTERNATED_CASES = {"small-add"}
ROUNDS = 9

OUR_CASES = {"copy", "download"}  # The peers have no part in these.
TUNERS = {"jax", "inductor"}  # Their compilers choose kernels by timing them.


def median(outcomes: list[Outcome]) -> Outcome:
    """Or a failure, if there was one."""
    failures = [outcome for outcome in outcomes if outcome.ms is None]
    return (failures or sorted(outcomes, key=lambda o: o.ms or 0)[len(outcomes) // 2 :])[0]


def is_shared(case: Case) -> bool:
    """Whether every contender can take the same inputs on the device."""
    return case.timing == "steady" and case.name not in OUR_CASES and not starts_on_host(case)


def is_timed_from_c(case: Case) -> bool:
    """By `anygpu bench`: where the call is short, or is more than an expression can say."""
    is_short = case.size < 1 << 20
    return not case.family and (not is_shared(case) or case.reuses_output or is_short)


@dataclass
class Build:
    """One build of anygpu."""

    command: bench.Command
    team: workers.Team
    bare_team: workers.Team | None  # with no vendor's library

    def team_for(self, case: Case) -> workers.Team:
        return self.bare_team if self.bare_team and case.is_portable else self.team

    def time(self, case: Case) -> Outcome:
        if is_timed_from_c(case):
            return self.command.measure(case.name)
        return self.team_for(case).time_ours(case)


@dataclass
class Contest:
    run: Run  # It may start with the peers' figures from another.
    ours: Build
    baseline: Build | None
    peers: list[workers.Team]
    portable: dict[str, workers.Team]  # by device
    wait_for_teams: Callable[[], None]  # until every process has started
    save: Callable[[], None]
    start: float = field(default_factory=time.monotonic)

    def tell(self, news: str) -> None:
        print(f"{time.monotonic() - self.start:5.1f} s  {news}", file=sys.stderr, flush=True)

    def tell_of(self, case: Case) -> None:
        ours, others = self.run.anygpu[case.name], self.run.peers.get(case.name, {})
        peer_ms = fastest(others)[1]
        if self.baseline:
            others = others | {"baseline": self.run.baseline[case.name]}
            peer_ms = peer_ms or others["baseline"].ms
        ratio = f"{peer_ms / ours.ms:6.2f}x" if peer_ms and ours.ms else " " * 7
        figure = f"{ours.ms:.4g} ms" if ours.ms else f"FAILED, {ours.error}"
        steps = f", steps: {ours.steps}" if case.family in LISTED else ""
        times = (f"; {name} {f'{o.ms:.4g}' if o.ms else 'failed'}" for name, o in others.items())
        self.tell(f"{ratio}  {case.name}: {figure}{steps}{''.join(times)}")

    def peers_for(self, case: Case) -> list[workers.Team]:
        return [t for t in self.peers if (t.name == "by-hand") == (case.family == "kernels")]

    def time_peers(self, case: Case, ours: Outcomes) -> None:
        """`ours` is a witness of their results."""
        outcomes = self.run.peers.setdefault(case.name, {})
        for team in self.peers_for(case):
            sound = {form: verify.confirmed(one, ours) for form, one in outcomes.items()}
            outcomes |= team.time(case, fastest(sound)[1])
        for form, outcome in outcomes.items() if self.peers else ():
            others = {name: other for name, other in (ours | outcomes).items() if name != form}
            outcomes[form] = verify.confirmed(outcome, others)

    def time_shared(self, case: Case) -> None:
        ours = self.ours.team_for(case).time_ours(case)
        self.time_peers(case, {OURS: ours})
        self.run.anygpu[case.name] = verify.confirmed(ours, self.run.peers[case.name])
        witnesses = {OURS: ours} | self.run.peers[case.name]
        for device, team in self.portable.items() if case.name in PORTABLE_SHARES else ():
            outcome = verify.confirmed(team.time_ours(case), witnesses)
            self.run.portable.setdefault(device, {})[case.name] = outcome

    def time_by_turns(self, case: Case) -> None:
        rounds: dict[str, list[Outcome]] = defaultdict(list)
        for _ in range(ROUNDS if self.peers else 1):
            rounds[OURS].append(self.ours.time(case))
            for team in self.peers_for(case):
                for form, outcome in team.time(case).items():
                    rounds[form].append(outcome)
        medians = {who: median(outcomes) for who, outcomes in rounds.items()}
        self.run.anygpu[case.name] = medians.pop(OURS)
        self.run.peers.setdefault(case.name, {}).update(medians)

    def time_baseline(self, case: Case, baseline: Build) -> None:
        """What looks like a loss is timed twice more on both sides, and the medians count."""
        ours, theirs = [self.run.anygpu[case.name]], [baseline.time(case)]
        looks_slower = (theirs[0].ms or math.inf) < (1 - TIE) * (ours[0].ms or 0)
        for _ in range(2 if looks_slower and case.timing in ("steady", "generic") else 0):
            ours.append(self.ours.time(case))
            theirs.append(baseline.time(case))
        self.run.baseline[case.name] = median(theirs)
        witnesses = self.run.peers.get(case.name, {}) | {"the baseline": theirs[0]}
        self.run.anygpu[case.name] = verify.confirmed(median(ours), witnesses)

    def time_case(self, case: Case) -> None:
        if case.name in ALTERNATED_CASES:
            self.time_by_turns(case)
        else:
            if is_shared(case):
                self.time_shared(case)
            elif case.name == "upload":
                self.time_peers(case, {})
            if is_timed_from_c(case):
                self.run.anygpu[case.name] = self.ours.time(case)
        if self.baseline:
            self.time_baseline(case, self.baseline)
        self.tell_of(case)
        self.save()

    def prepare(self, cases: list[Case]) -> None:
        """For the table, the compilers that tune come last, to find the device quiet."""
        first: dict[workers.Team, list[Case]] = defaultdict(list)
        last: dict[workers.Team, list[Case]] = defaultdict(list)
        for case in filter(is_shared, cases):
            teams = [build.team_for(case) for build in (self.ours, self.baseline) if build]
            teams += self.portable.values() if case.name in PORTABLE_SHARES else ()
            for team in *teams, *self.peers_for(case):
                (last if team.name in TUNERS and not case.family else first)[team].append(case)
        workers.prepare(first)
        workers.prepare(last)

    def measure(self) -> None:
        """In groups, so that a run that is cut short has finished some."""
        groups: dict[str, list[Case]] = defaultdict(list)
        for case in self.run.cases:
            groups["listed" if case.family in LISTED else case.family].append(case)
            if case.timing in ("first", "process"):  # while the peers have run nothing
                self.wait_for_teams()
                self.time_peers(case, {})
        for cases in groups.values():
            self.prepare(cases)
            self.wait_for_teams()
            self.tell(f"cases prepared: {len(cases)}")
            for case in cases:
                self.time_case(case)
