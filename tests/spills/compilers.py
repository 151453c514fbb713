"""Finds the vendor's compiler for a target."""

import os
import subprocess
import sys

NEED_ROCM_6 = ("hip:gfx942", "hip:gfx1100", "hip:gfx1201")


def require_compiler(command, target):
    """Exits with 77 if there is none. A back end lists its targets when given an unknown one."""
    if target in NEED_ROCM_6 and "ANYGPU_TEST_ROCM" in os.environ:
        os.environ["ROCM_PATH"] = os.environ["ANYGPU_TEST_ROCM"]
    backend, name = target.split(":")
    arguments = [command, "precompile", f"{backend}:unknown", "-o", "unwritten.agpack"]
    if name not in subprocess.run(arguments, capture_output=True, text=True).stderr.split():
        print(f"skipped: no compiler here builds for {target}", file=sys.stderr)
        sys.exit(77)
