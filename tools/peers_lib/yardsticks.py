"""What a job costs with no array library at all."""

import contextlib
import ctypes
import ctypes.util
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .peer import Form, Peer, Setting
from .records import Case, Outcome, Outcomes
from .targets import BARE_LAUNCH, BARE_START, DIRECT_BLAS


class BareLaunch(Peer):
    """The CUDA driver alone: the least that a call, or a whole process, can cost."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        with self.built("-shared", "-fPIC") as library:
            self.library = ctypes.CDLL(library)
        self.version = f"cuLaunchKernel, CUDA driver {self.call('open_driver')}"

    @staticmethod
    @contextlib.contextmanager
    def built(*options: str) -> Iterator[str]:
        with tempfile.TemporaryDirectory() as folder:
            path, source = f"{folder}/bare_launch", Path(__file__).with_name("bare_launch.c")
            compiler = os.environ.get("CC", "cc")
            subprocess.run([compiler, "-O2", *options, "-o", path, source, "-ldl"], check=True)
            yield path

    def measure(self, case: Case, is_timed: bool, best_ms: float | None) -> Outcomes:
        if case.timing != "process":
            return super().measure(case, is_timed, best_ms)
        times = []
        with self.built() as program:
            for _ in range(5):
                start = time.perf_counter()
                subprocess.run([program], check=True)
                times.append(time.perf_counter() - start)
        return {BARE_START: Outcome(1e3 * statistics.median(times))}

    def call(self, name: str, *arguments: Any) -> int:
        status = int(getattr(self.library, name)(*arguments))
        if status < 0:
            failure = ctypes.c_char.in_dll(self.library, "failure")
            raise RuntimeError(ctypes.string_at(ctypes.addressof(failure)).decode())
        return status

    def forms(self, case: Case) -> dict[str, Form]:
        return {BARE_LAUNCH: np.add} if case.name == "small-add" else {}

    def run_batch(self, form: Form, inputs: list[Any], calls: int) -> tuple[float, Any]:
        out, seconds = np.zeros_like(inputs[0]), ctypes.c_double()
        pointers = [ctypes.c_void_p(array.ctypes.data) for array in (*inputs, out)]
        self.call("add_repeatedly", *pointers, out.size, calls, ctypes.byref(seconds))
        return seconds.value / calls, out


class Blas(Peer):
    """The system's BLAS, which anygpu opens too."""

    ROW_MAJOR, AS_IS = 101, 111

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        files = map(ctypes.util.find_library, ("openblas", "flexiblas", "blis", "cblas", "blas"))
        self.version = next(filter(None, files), "libblas.so.3")
        self.sgemm = ctypes.CDLL(self.version).cblas_sgemm

    def multiply(self, a: Any, b: Any) -> Any:
        out, n = np.empty_like(a), len(a)
        pa, pb, pc = (ctypes.c_void_p(array.ctypes.data) for array in (a, b, out))
        one, zero = ctypes.c_float(1), ctypes.c_float(0)
        self.sgemm(self.ROW_MAJOR, self.AS_IS, self.AS_IS, n, n, n, one, pa, n, pb, n, zero, pc, n)
        return out

    def forms(self, case: Case) -> dict[str, Form]:
        return {DIRECT_BLAS: self.multiply} if case.name == "matmul-f32" else {}
