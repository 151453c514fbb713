"""Each peer, in its best ordinary form. None is imported before it is chosen."""

import contextlib
import ctypes
import ctypes.util
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .expression import function_of
from .peer import Form, Peer, is_fusible
from .records import Case, Outcome
from .targets import BARE_LAUNCH, BARE_START, DIRECT_BLAS

CORES = len(os.sched_getaffinity(0))


def part_type(case: Case) -> str:
    """The type to draw random numbers in."""
    return "float64" if case.dtype in ("float64", "complex128") else "float32"


class DevicePeer(Peer):
    """Draws its random numbers on the device."""

    def uniform(self, case: Case) -> Any:
        """Between 0 and 1, of part_type."""
        raise NotImplementedError

    def cast(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype)

    def random(self, case: Case) -> Any:
        array = self.uniform(case) * 2 - 1
        if case.dtype.startswith("complex"):
            array = array + 1j * (self.uniform(case) * 2 - 1)
        return self.cast(array, case.dtype)


class CuPy(DevicePeer):
    def __init__(self, table: str) -> None:
        super().__init__(table)
        self.cupy = import_module("cupy")
        self.wait(self.cupy.empty(1))
        self.version = f"{self.cupy.__version__}, CUDA {self.cupy.cuda.runtime.runtimeGetVersion()}"

    def forms(self, case: Case) -> dict[str, Form]:
        if case.name == "dct":
            return {"CuPy": import_module("cupyx.scipy.fft").dct}
        formula = function_of(case, self.cupy, upload=self.from_host)
        if is_fusible(case) and ".T" not in case.expression:
            return {"CuPy": formula, "cupy.fuse": self.cupy.fuse()(formula)}
        return {"CuPy": formula}

    def uniform(self, case: Case) -> Any:
        return self.cupy.random.random(tuple(case.shape), dtype=np.dtype(part_type(case)).type)

    def from_host(self, array: Any) -> Any:
        return self.cupy.asarray(array)

    def to_host(self, array: Any) -> Any:
        return self.cupy.asnumpy(array)

    def wait(self, result: Any) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()

    def free_memory(self) -> None:
        self.cupy.get_default_memory_pool().free_all_blocks()


class Torch(DevicePeer):
    def __init__(self, table: str) -> None:
        super().__init__(table)
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        self.torch = import_module("torch")
        self.on_gpu = self.torch.cuda.is_available()
        self.device = "cuda" if self.on_gpu else "cpu"
        self.wait(self.torch.empty(1, device=self.device))
        self.version = f"{self.torch.__version__} on {self.device}"
        # Loading the compiler now overlaps the other peers' start. Using it shows any failure.
        with contextlib.suppress(Exception):
            import_module("torch._inductor.compile_fx")

    def forms(self, case: Case) -> dict[str, Form]:
        torch = self.torch
        if case.name == "dct":
            return {}
        if case.name in ("cumsum", "sort"):
            forms = {"cumsum": lambda a: a.cumsum(0), "sort": lambda a: a.sort().values}
            return {"PyTorch": forms[case.name]}
        # These give an `info` in place of waiting for it.
        unchecked = {
            name: getattr(torch.linalg, f"{name}_ex") for name in ("inv", "solve", "cholesky")
        }
        formula = function_of(case, torch, upload=self.from_host, **unchecked)
        if is_fusible(case):
            return {"PyTorch": formula, "torch.compile": torch.compile(formula, dynamic=False)}
        return {"PyTorch": formula}

    def uniform(self, case: Case) -> Any:
        dtype = getattr(self.torch, part_type(case))
        return self.torch.rand(case.shape, dtype=dtype, device=self.device)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.to(getattr(self.torch, dtype))

    def from_host(self, array: Any) -> Any:
        return self.torch.from_numpy(array).to(self.device)

    def to_host(self, array: Any) -> Any:
        return array.cpu().numpy()

    def wait(self, result: Any) -> None:
        if self.on_gpu:
            self.torch.cuda.synchronize()

    def free_memory(self) -> None:
        if self.on_gpu:
            self.torch.cuda.empty_cache()


class Jax(DevicePeer):
    def __init__(self, table: str) -> None:
        super().__init__(table)
        self.jax = import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.seed = 0
        self.version = f"{self.jax.__version__} on {self.jax.devices()[0].platform}"

    def forms(self, case: Case) -> dict[str, Form]:
        precision = "default" if case.dtype == "float16" else "highest"
        self.jax.config.update("jax_default_matmul_precision", precision)
        if case.name == "upload":
            return {"JAX": self.jax.device_put}
        if case.name == "dct":
            return {"JAX": self.jax.jit(import_module("jax.scipy.fft").dct)}
        numpy = import_module("jax.numpy")
        one_triangle = {
            name: partial(getattr(numpy.linalg, name), symmetrize_input=False)
            for name in ("cholesky", "eigh")
        }
        return {"JAX": self.jax.jit(function_of(case, numpy, **one_triangle))}

    def from_host(self, array: Any) -> Any:
        return self.jax.device_put(array)

    def uniform(self, case: Case) -> Any:
        """Drawn flat, so that cases of one size share a compiled generator."""
        self.seed += 1
        random, size = self.jax.random, int(np.prod(case.shape))
        flat = random.uniform(random.key(self.seed), (size,), np.dtype(part_type(case)))
        return flat.reshape(case.shape)

    def wait(self, result: Any) -> None:
        self.jax.block_until_ready(result)


class BareLaunch(Peer):
    """The CUDA driver alone: the least that a call, or a whole process, can cost."""

    def __init__(self, table: str) -> None:
        super().__init__(table)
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

    def measure(self, case: Case) -> dict[str, Outcome]:
        if case.timing != "process":
            return super().measure(case)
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


class NumPy(Peer):
    version = np.__version__

    def forms(self, case: Case) -> dict[str, Form]:
        if case.name == "add-into":
            out = np.zeros(case.shape, case.dtype)
            return {"NumPy": lambda a, b: np.add(a, b, out=out)}
        if case.name == "dct":
            return {}
        return {"NumPy": function_of(case, np, upload=np.copy)}


class NumExpr(Peer):
    def __init__(self, table: str) -> None:
        super().__init__(table)
        self.numexpr = import_module("numexpr")
        self.version = f"{self.numexpr.__version__}, {self.numexpr.get_num_threads()} threads"

    def forms(self, case: Case) -> dict[str, Form]:
        if case.name not in ("add-into", "fused"):
            return {}
        out = np.zeros(case.shape, case.dtype) if case.reuses_output else None
        # A literal would make the whole expression float64.
        text, numbers = case.expression.replace("0.5", "half"), {"half": np.float32(0.5)}

        def evaluate(*inputs: Any) -> Any:
            return self.numexpr.evaluate(
                text, dict(zip("abc", inputs, strict=False)) | numbers, out=out
            )

        return {"numexpr": evaluate}


class SciPy(Peer):
    def __init__(self, table: str) -> None:
        super().__init__(table)
        self.fft = import_module("scipy.fft")
        self.version = f"{import_module('scipy').__version__}, {CORES} workers"

    def forms(self, case: Case) -> dict[str, Form]:
        if case.name == "filter":
            fft, ifft = (partial(f, workers=CORES) for f in (self.fft.fft, self.fft.ifft))
            return {"SciPy": function_of(case, np, fft=fft, ifft=ifft)}
        if "fft" not in case.expression and case.name != "dct":
            return {}
        transform = getattr(self.fft, case.expression.removesuffix("(a)"))
        return {"SciPy": lambda a: transform(a, workers=CORES)}


class Blas(Peer):
    """The system's BLAS, which anygpu opens too."""

    ROW_MAJOR, AS_IS = 101, 111

    def __init__(self, table: str) -> None:
        super().__init__(table)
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


PEERS: dict[str, type[Peer]] = {
    "cupy": CuPy,
    "torch": Torch,
    "jax": Jax,
    "launch": BareLaunch,
    "numpy": NumPy,
    "numexpr": NumExpr,
    "scipy": SciPy,
    "blas": Blas,
}
