#!/usr/bin/env python3
"""Calls in the core flow one way, down this list. Usage: layers.py BUILD_FOLDER"""

import json
import subprocess
import sys
from pathlib import Path

LAYERS = ["precompile", "expr", "interop", "kernels", "ops"]
LAYERS += ["graph", "schedule", "runtime", "loader", "packs", "base", "shared"]
HANDED_TO_PLUGINS = {"host_services", "host_portable_services"}


def symbols(build):
    """Each global symbol of the core's objects, with its source and whether that only uses it."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if entry["output"].startswith("core/"):
            listing = subprocess.check_output(["nm", "-gP", build / entry["output"]], text=True)
            for name, kind, *_ in map(str.split, listing.splitlines()):
                yield name, entry["file"].rsplit("core/", 1)[1], kind == "U"


def depth(source):
    return LAYERS.index(source.split("/")[0])


found = list(symbols(Path(sys.argv[1])))
homes = {name: source for name, source, is_use in found if not is_use}
uses = [(source, name) for name, source, is_use in found if is_use and name in homes]
upward = {name for source, name in uses if depth(homes[name]) < depth(source)}
for source, name in uses:
    if name in upward - HANDED_TO_PLUGINS and depth(homes[name]) < depth(source):
        print(f"{source} uses {name} from {homes[name]}, which is above it")
sys.exit(upward != HANDED_TO_PLUGINS)
