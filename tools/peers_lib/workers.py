"""The contenders' processes, as their parent sees them. They speak in lines of JSON."""

import contextlib
import json
import os
import select
import subprocess
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .peer import Setting
from .records import OURS, Case, Outcome, Outcomes

START_SECONDS = 120


class WorkerError(Exception):
    pass


class Worker:
    """Starts at once. One that dies in a case is started again for the next."""

    def __init__(self, name: str, setting: Setting, environment: dict[str, str]) -> None:
        self.name, self.setting, self.environment = name, setting, environment
        self.start()

    def start(self) -> None:
        self.greeting: dict[str, str] = {}
        words = ["-B", "-m", "peers_lib.serve", self.name, json.dumps(asdict(self.setting))]
        self.process = subprocess.Popen(
            [sys.executable, *words],
            cwd=Path(__file__).resolve().parent.parent,
            env={"XLA_PYTHON_CLIENT_PREALLOCATE": "false", **os.environ, **self.environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            with contextlib.suppress(OSError):
                if pipe:
                    pipe.close()

    def receive(self, seconds: float) -> dict[str, Any]:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], seconds)[0]:
            raise WorkerError(f"no answer in {seconds:g} s")
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise WorkerError(f"ended with status {self.process.wait()}")
        return dict(json.loads(line))

    def is_ready(self) -> bool:
        """Waits until it is, or has failed to start."""
        try:
            self.greeting = self.greeting or self.receive(START_SECONDS)
        except WorkerError as error:
            self.greeting = {"error": str(error)}
        return "version" in self.greeting

    def measure(self, case: Case, is_timed: bool, best_ms: float | None = None) -> Outcomes:
        """By the name of each form that the contender has for the case."""
        if not self.is_ready():
            return {}
        assert self.process.stdin
        try:
            self.process.stdin.write(json.dumps([asdict(case), is_timed, best_ms]).encode() + b"\n")
            self.process.stdin.flush()
            answer = self.receive(self.setting.time_limit)
            return {form: Outcome(**fields) for form, fields in answer.items()}
        except (WorkerError, OSError) as error:
            self.stop()
            self.start()
            self.is_ready()
            return {self.name: Outcome(error=str(error))}


class Team:
    """One contender's processes. A case is timed by the one that prepared it."""

    def __init__(self, name: str, setting: Setting, size: int, environment: dict[str, str]) -> None:
        self.name = name
        self.workers = [Worker(name, setting, environment) for _ in range(size)]
        self.owners: dict[Case, Worker] = {}
        self.prepared: dict[Case, Outcomes] = {}

    def version(self) -> str:
        """Waits until every process is idle."""
        absent = [worker.greeting["error"] for worker in self.workers if not worker.is_ready()]
        return f"absent ({absent[0]})" if absent else self.workers[0].greeting["version"]

    def prepare_some(self, worker: Worker, left: deque[Case]) -> None:
        done: list[Case] = []
        with contextlib.suppress(IndexError):
            while worker.is_ready():
                case, process = left.popleft(), worker.process
                self.owners[case], self.prepared[case] = worker, worker.measure(case, False)
                done.append(case)
                if worker.process is not process:  # It died, with all that it had compiled.
                    left.extend(done[:-1])
                    done.clear()

    def time(self, case: Case, best_ms: float | None = None) -> Outcomes:
        prepared = self.prepared.get(case)
        if prepared is not None and all(o.error and not o.lacked_memory for o in prepared.values()):
            return prepared
        return self.owners.get(case, self.workers[0]).measure(case, True, best_ms)

    def time_ours(self, case: Case) -> Outcome:
        return self.time(case).get(OURS) or Outcome(error=self.version())

    def stop(self) -> None:
        for worker in self.workers:
            worker.process.kill()
        for worker in self.workers:
            worker.stop()


def prepare(work: dict[Team, list[Case]]) -> None:
    """Has each team's processes compile and check, all at once. Nothing may be timed meanwhile."""
    with ThreadPoolExecutor(sum(len(team.workers) for team in work) or 1) as threads:
        tasks = []
        for team, cases in work.items():
            # The slowest first. A broadcast of all pairs may even hang a compiler.
            left = deque(
                sorted(cases, key=lambda c: (not c.is_fusible, "None" not in c.expression))
            )
            tasks += [threads.submit(team.prepare_some, w, left) for w in team.workers]
        for task in tasks:
            task.result()
