"""A contender's process: greets its parent, then measures each case that it is sent."""

import json
import os
import sys
from dataclasses import asdict

from . import libraries, ours, yardsticks
from .peer import Peer, Setting
from .records import OURS, Case, describe

CONTENDERS: dict[str, type[Peer]] = {
    OURS: ours.Ours,
    "bytecode": ours.Bytecode,
    "cupy": libraries.CuPy,
    "torch": libraries.Torch,
    "inductor": libraries.Inductor,
    "jax": libraries.Jax,
    "numpy": libraries.NumPy,
    "numexpr": libraries.NumExpr,
    "scipy": libraries.SciPy,
    "launch": yardsticks.BareLaunch,
    "by-hand": yardsticks.ByHand,
    "blas": yardsticks.Blas,
}


def serve(name: str, setting: str) -> None:
    # The answers get a descriptor of their own, because the peers may print.
    with os.fdopen(os.dup(1), "w", buffering=1) as answers:
        os.dup2(2, 1)
        try:
            peer = CONTENDERS[name](Setting(**json.loads(setting)))
            print(json.dumps(peer.greeting()), file=answers)
        except Exception as error:
            print(json.dumps({"error": describe(error)}), file=answers)
            return
        for line in sys.stdin:
            case, is_timed, best_ms = json.loads(line)
            try:
                outcomes = peer.measure(Case.read(case), is_timed, best_ms)
                answer = {form: asdict(outcome) for form, outcome in outcomes.items()}
            except Exception as error:
                answer = {name: {"error": describe(error)}}
            print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    serve(*sys.argv[1:])
