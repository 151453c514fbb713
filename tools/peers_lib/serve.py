"""A peer's process: greets its parent, then measures each case that it is sent."""

import importlib
import json
import os
import sys
from dataclasses import asdict

from .records import Case, describe


def serve(name: str, table: str) -> None:
    # The answers get a descriptor of their own, because the peers may print.
    with os.fdopen(os.dup(1), "w", buffering=1) as answers:
        os.dup2(2, 1)
        try:
            peer = importlib.import_module("peers_lib.libraries").PEERS[name](table)
            print(json.dumps({"version": peer.version}), file=answers)
        except Exception as error:
            print(json.dumps({"error": describe(error)}), file=answers)
            return
        for line in sys.stdin:
            try:
                outcomes = peer.measure(Case(**json.loads(line)))
                answer = {form: asdict(outcome) for form, outcome in outcomes.items()}
            except Exception as error:
                answer = {name: {"error": describe(error)}}
            print(json.dumps(answer), file=answers)


if __name__ == "__main__":
    serve(*sys.argv[1:])
