"""What a job costs with no array library at all."""

import ctypes
import ctypes.util
import statistics
import subprocess
import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from . import native
from .binding import RunningProgram
from .namespaces import Form
from .ours import Anygpu
from .peer import Peer, Setting
from .programs import BY_HAND
from .records import Case, Outcome, Outcomes
from .targets import BARE_LAUNCH, BARE_START, DIRECT_BLAS


class BareLaunch(Peer):
    """The CUDA driver alone: the least that a call, or a whole process, can cost."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.library = native.load("bare_launch.c", "-ldl")
        self.version = f"cuLaunchKernel, CUDA driver {self.call('open_driver')}"

    def measure(self, case: Case, is_timed: bool, best_ms: float | None) -> Outcomes:
        if case.timing != "process":
            return super().measure(case, is_timed, best_ms)
        times = []
        with native.built("bare_launch.c", "-ldl") as program:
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


class ByHand(Anygpu):
    """Hand-written CUDA or OpenMP beside a user's kernels, on arrays that anygpu holds."""

    def __init__(self, setting: Setting) -> None:
        if setting.table == "gpu":
            super().__init__(replace(setting, device="cuda:0"))
            self.library = native.load("cuda.cu", "-arch=native")
        else:
            super().__init__(replace(setting, device="cpu"))
            self.library = native.load("openmp.c", "-fopenmp", "-march=native")
        self.library.repeat.restype = ctypes.c_bool

    def repeat(self, function: str, case: Case, program: RunningProgram) -> Any:
        arrays = [program.array(name) for name in ("y", "x", "b")]
        operands = (ctypes.c_void_p * 4)(case.inputs[0].shape[0], *(x.address for x in arrays))
        if not self.library.repeat(getattr(self.library, function), operands, case.iterations):
            raise RuntimeError(f"{function} failed")
        return arrays[0]

    def forms(self, case: Case) -> dict[str, Form]:
        return {
            style: partial(self.repeat, function, case)
            for function, style in BY_HAND[self.setting.table].items()
            if case.family == "kernels" and function.startswith(f"{case.expression}_")
        }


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
