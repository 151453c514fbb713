"""Builds the C and CUDA sources of this folder when they are needed, so that they serve any build
of anygpu."""

import contextlib
import ctypes
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
HEADERS = FOLDER.parents[2] / "include"


@contextlib.contextmanager
def built(source: str, *options: str) -> Iterator[str]:
    compiler = os.environ.get("CC", "cc")
    if source.endswith(".cu"):
        compiler = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/built"
        words = [compiler, "-O3", f"-I{HEADERS}", "-o", path, str(FOLDER / source), *options]
        done = subprocess.run(words, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{source} does not build: {done.stderr}")
        yield path


def load(source: str, *options: str) -> ctypes.CDLL:
    movable = "-Xcompiler=-fPIC" if source.endswith(".cu") else "-fPIC"
    with built(source, "-shared", movable, *options) as path:
        return ctypes.CDLL(path)
