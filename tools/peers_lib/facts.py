"""The figures that have no peer, and come from other programs."""

import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from .bench import Command
from .binding import Queue
from .report import figure


def output_of(*words: str | Path) -> str:
    """Nothing, if the program is absent or fails."""
    try:
        return subprocess.run(words, capture_output=True, check=True, text=True, timeout=120).stdout
    except (OSError, subprocess.SubprocessError):
        return ""


def driver(device: dict[str, str]) -> dict[str, str]:
    query = ("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader")
    versions = output_of(*query).split() if "NVIDIA" in device.get("name", "") else []
    return {"driver": versions[0]} if versions else {}


def core_size(command: Command) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        stripped = Path(folder, "core")
        output_of("strip", "-o", stripped, command.library())
        size = stripped.stat().st_size if stripped.exists() else 0
    return {"the stripped core": f"{size / 1000:.0f} KB"} if size else {}


def scheduling_times(command: Command) -> dict[str, str]:
    """A text's first call on a new size builds, schedules and runs its graph, on tiny arrays."""
    step = "r = sum(x * x); y = y + x / r; x = x - a * (roll(y, 1) + roll(y, -1)) * y\n"
    nodes_a_step = 10
    queue = Queue(command.library(), "cpu")
    facts = {}
    for nodes in (1000, 10000):
        run = queue.function("x = a; y = a\n" + step * (nodes // nodes_a_step) + "x + y", ["a"])
        seconds = []
        for size in range(40, 48):
            a = queue.function(f"linspace(1, 2, {size})", [])()
            start = time.thread_time()
            run(a)
            seconds.append(time.thread_time() - start)
        facts[f"scheduling and running a new graph of {nodes:,} nodes"] = (
            f"{figure(min(seconds) * 1e3)} ms"
        )
    return facts


def first_results_from(pack: Path, command: Command) -> dict[str, str]:
    """A copy of the library and its plugins, with no other pack, is loaded in their place."""
    library, plugins = Path(command.library()), "anygpu/plugins-1"
    facts = {}
    with tempfile.TemporaryDirectory() as folder:
        no_packs = shutil.ignore_patterns("*.agpack")
        shutil.copytree(library.parent / plugins, Path(folder, plugins), ignore=no_packs)
        shutil.copy(library, folder)
        shutil.copy(pack, Path(folder, plugins, "ptx.agpack"))
        apart = {"LD_LIBRARY_PATH": folder, "ANYGPU_PLUGIN_PATH": ""}
        caches = {
            "the first time on a machine": {"CUDA_CACHE_DISABLE": "1"},
            "in later processes": {"CUDA_CACHE_PATH": f"{folder}/driver"},
        }
        for when, cache in caches.items():
            ms = replace(command, environment=apart | cache).measure("first-result").ms
            facts[f"the first result from a pack of PTX, {when}"] = (
                f"{figure(ms)} ms" if ms else "failed"
            )
    return facts
