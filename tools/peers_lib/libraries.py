"""Each contender, in its best ordinary form. None is imported before it is chosen."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from . import inputs as make
from .binding import COMPILE_NEVER
from .peer import Form, Peer, Setting, formula
from .records import OURS, Case, Outcome
from .targets import BYTECODE
from .verify import FACTORISATIONS

CORES = len(os.sched_getaffinity(0))


class Anygpu(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.version = self.queue.library.ag_version().decode()

    def greeting(self) -> dict[str, str]:
        return {"version": self.version, "device": self.queue.device_name()}

    def function(self, text: str) -> Form:
        return self.queue.function(text)

    def forms(self, case: Case) -> dict[str, Form]:
        if case.routine not in FACTORISATIONS:
            return {OURS: self.function(case.expression)}
        names, call = FACTORISATIONS[case.routine], case.expression
        if case.routine != "qr":  # With an `info` a call does not wait.
            names, call = [*names, "info"], f"{call[:-1]}, info=True)"
        return {OURS: self.queue.function(f"{', '.join(names)} = {call}", names)}

    @contextlib.contextmanager
    def inputs(self, case: Case) -> Iterator[list[Any]]:
        yield make.on_device(self.queue, case)

    def to_host(self, array: Any) -> Any:
        return self.queue.download(array)

    def wait(self, result: Any) -> None:
        self.queue.wait()

    def run_form(self, case: Case, name: str, inputs: list[Any], hopeless: float | None) -> Outcome:
        outcome = super().run_form(case, name, inputs, hopeless)
        if case.family != "growth":
            return outcome
        self.queue.trim()
        before = self.queue.bytes_held()
        self.run_batch(self.known_forms[case][name], inputs, 1)
        return replace(outcome, peak_bytes=self.queue.bytes_held() - before)


class Bytecode(Anygpu):
    """anygpu with only the generic kernels of a pack."""

    policy = COMPILE_NEVER

    def __init__(self, setting: Setting) -> None:
        os.environ["ANYGPU_CACHE_DIR"] = "/dev/null/empty"  # cannot exist, so stays empty
        super().__init__(setting)

    def forms(self, case: Case) -> dict[str, Form]:
        return {BYTECODE: self.function(case.expression)} if case.family == "bytecode" else {}


class CuPy(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.cupy = import_module("cupy")
        self.wait(self.cupy.empty(1))
        cuda = self.cupy.cuda.runtime.runtimeGetVersion()
        self.version = f"{self.cupy.__version__} with CUDA {cuda // 1000}.{cuda % 1000 // 10}"

    def function(self, text: str) -> Form:
        cupy = self.cupy
        own = {
            "copy": cupy.ascontiguousarray,
            "upload": self.from_host,
            "take": lambda a, i, axis, mode: cupy.take(a, i, axis),
        }
        if "dct" in text:
            fft = import_module("cupyx.scipy.fft")
            own |= {"dct": fft.dct, "idct": fft.idct, "dctn": fft.dctn}
        return formula(text, cupy, **own)

    def forms(self, case: Case) -> dict[str, Form]:
        forms = {"CuPy": self.function(case.expression)}
        if case.is_fusible and not case.family and ".T" not in case.expression:
            forms["cupy.fuse"] = self.cupy.fuse()(forms["CuPy"])
        return forms

    def borrow(self, loan: Any) -> Any:
        return self.cupy.from_dlpack(loan)

    def from_host(self, array: Any) -> Any:
        return self.cupy.asarray(array)

    def to_host(self, array: Any) -> Any:
        return self.cupy.asnumpy(array)

    def wait(self, result: Any) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()

    def free_memory(self) -> None:
        self.cupy.get_default_memory_pool().free_all_blocks()


class Torch(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        self.torch = import_module("torch")
        self.on_gpu = self.torch.cuda.is_available()
        self.device = "cuda" if self.on_gpu else "cpu"
        self.wait(self.torch.empty(1, device=self.device))
        self.version = f"{self.torch.__version__} on {self.device}"

    def function(self, text: str) -> Form:
        torch = self.torch
        own = {
            "copy": lambda a: a.contiguous(),
            "upload": self.from_host,
            "max": lambda a, axis=(): a.amax(axis),
            "var": lambda a, axis=None: a.var(axis, correction=0),
            "cumsum": lambda a, axis=0: a.cumsum(axis),
            "sort": lambda a, axis=-1: a.sort(axis).values,
            "argsort": lambda a, axis=-1: a.argsort(dim=axis, stable=True),
            "take": lambda a, i, axis, mode: a.index_select(axis, i),
            # These give an `info` in place of waiting for it.
            **{name: getattr(torch.linalg, f"{name}_ex") for name in ("inv", "solve", "cholesky")},
        }
        return formula(text, torch, **own)

    def forms(self, case: Case) -> dict[str, Form]:
        if "dct" in case.expression or "::-" in case.expression:
            return {}
        forms = {"PyTorch": self.function(case.expression)}
        if case.is_fusible:
            forms["torch.compile"] = self.torch.compile(forms["PyTorch"], dynamic=False)
        return forms

    def borrow(self, loan: Any) -> Any:
        return self.torch.from_dlpack(loan)

    def from_host(self, array: Any) -> Any:
        return self.torch.from_numpy(array).to(self.device)

    def to_host(self, array: Any) -> Any:
        return array.resolve_conj().cpu().numpy()

    def wait(self, result: Any) -> None:
        if self.on_gpu:
            self.torch.cuda.synchronize()

    def free_memory(self) -> None:
        if self.on_gpu:
            self.torch.cuda.empty_cache()


class Jax(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.jax = import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.version = f"{self.jax.__version__} on {self.jax.devices()[0].platform}"

    def function(self, text: str, precision: str = "highest") -> Form:
        numpy, fft = import_module("jax.numpy"), import_module("jax.scipy.fft")
        own = {"copy": numpy.copy, "dct": fft.dct, "idct": fft.idct, "dctn": fft.dctn}
        for name in ("cholesky", "eigh"):
            own[name] = partial(getattr(numpy.linalg, name), symmetrize_input=False)
        traced = self.jax.default_matmul_precision(precision)(formula(text, numpy, **own))
        compiled: Form = self.jax.jit(traced)
        return compiled

    def forms(self, case: Case) -> dict[str, Form]:
        if case.routine == "upload":
            return {"JAX": self.jax.device_put}
        is_half = case.inputs[0].dtype == "float16"
        return {"JAX": self.function(case.expression, "default" if is_half else "highest")}

    def borrow(self, loan: Any) -> Any:
        return self.jax.dlpack.from_dlpack(loan)

    def from_host(self, array: Any) -> Any:
        return self.jax.device_put(array)

    def wait(self, result: Any) -> None:
        self.jax.block_until_ready(result)


class NumPy(Peer):
    version = np.__version__

    def forms(self, case: Case) -> dict[str, Form]:
        if case.reuses_output:
            out = np.zeros(case.inputs[0].shape, case.inputs[0].dtype)
            return {"NumPy": lambda a, b: np.add(a, b, out=out)}
        return {} if "dct" in case.expression else {"NumPy": self.function(case.expression)}


class NumExpr(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.numexpr = import_module("numexpr")
        self.version = f"{self.numexpr.__version__}, {self.numexpr.get_num_threads()} threads"

    def forms(self, case: Case) -> dict[str, Form]:
        first = case.inputs[0]
        if not (case.reuses_output or case.is_fusible) or "sum" in case.expression:
            return {}
        out = np.zeros(first.shape, first.dtype) if case.reuses_output else None
        # A literal would make the whole expression float64.
        text, numbers = case.expression.replace("0.5", "half"), {"half": np.float32(0.5)}

        def evaluate(*inputs: Any) -> Any:
            return self.numexpr.evaluate(
                text, dict(zip("abc", inputs, strict=False)) | numbers, out=out
            )

        return {"numexpr": evaluate}


class SciPy(Peer):
    TRANSFORMS = ("fft", "ifft", "rfft", "irfft", "fft2", "fftn", "rfftn", "dct")

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        fft = import_module("scipy.fft")
        self.own = {name: partial(getattr(fft, name), workers=CORES) for name in self.TRANSFORMS}
        self.version = f"{import_module('scipy').__version__}, {CORES} workers"

    def forms(self, case: Case) -> dict[str, Form]:
        if case.routine not in self.TRANSFORMS:
            return {}
        return {"SciPy": formula(case.expression, np, **self.own)}
