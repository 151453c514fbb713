"""A peer's process, as its parent sees it. They speak in lines of JSON."""

import contextlib
import json
import os
import select
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .records import Case, Outcome

TIME_LIMIT_SECONDS = 120
CACHE_VARIABLES = ("CUPY_CACHE_DIR", "PYTORCH_KERNEL_CACHE_PATH", "CUDA_CACHE_PATH")


class WorkerError(Exception):
    pass


class Worker:
    """Starts at once. One that dies in a case is started again for the next."""

    def __init__(self, name: str, table: str, has_empty_caches: bool) -> None:
        self.caches = tempfile.TemporaryDirectory() if has_empty_caches else None
        self.name = name
        self.table = table
        self.version = "not started"
        self.is_ready = False
        self.process = self.start()

    def start(self) -> "subprocess.Popen[bytes]":
        caches = dict.fromkeys(CACHE_VARIABLES, self.caches.name) if self.caches else {}
        return subprocess.Popen(
            [sys.executable, "-B", "-m", "peers_lib.serve", self.name, self.table],
            cwd=Path(__file__).resolve().parent.parent,
            env={"XLA_PYTHON_CLIENT_PREALLOCATE": "false", **os.environ, **caches},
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

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], TIME_LIMIT_SECONDS)[0]:
            raise WorkerError(f"no answer in {TIME_LIMIT_SECONDS} s")
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise WorkerError(f"ended with status {self.process.wait()}")
        return dict(json.loads(line))

    def wait_until_ready(self) -> None:
        try:
            greeting = self.receive()
        except WorkerError as error:
            greeting = {"error": str(error)}
        self.is_ready = "version" in greeting
        self.version = greeting["version"] if self.is_ready else f"absent ({greeting['error']})"

    def measure(self, case: Case) -> dict[str, Outcome]:
        """By the name of each form that the peer has for the case."""
        if not self.is_ready:
            return {}
        assert self.process.stdin
        try:
            self.process.stdin.write(json.dumps(asdict(case)).encode() + b"\n")
            self.process.stdin.flush()
            return {form: Outcome(**fields) for form, fields in self.receive().items()}
        except (WorkerError, OSError) as error:
            self.stop()
            self.process = self.start()
            self.wait_until_ready()
            return {self.name: Outcome(error=str(error))}
