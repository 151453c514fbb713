"""Each peer, in its best ordinary form. None is imported before it is chosen."""

import os
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from .namespaces import Form, JaxNamespace, Namespace, TorchNamespace
from .peer import Peer, Setting, Variables
from .programs import PROGRAMS, Arrays, Step
from .records import LISTED, Case

CORES = len(os.sched_getaffinity(0))


class CuPy(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.cupy = cupy = import_module("cupy")
        self.wait(cupy.empty(1))
        cuda = cupy.cuda.runtime.runtimeGetVersion()
        self.version = f"{cupy.__version__} with CUDA {cuda // 1000}.{cuda % 1000 // 10}"
        own = {
            "copy": cupy.ascontiguousarray,
            "upload": self.from_host,
            "take": lambda a, i, axis=None, mode=None: cupy.take(a, i, axis),
        }
        self.xp = Namespace(cupy, "cupyx.scipy", **own)

    def forms(self, case: Case) -> dict[str, Form]:
        forms = {"CuPy": self.plain_form(case)}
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
        super().free_memory()


class Torch(Peer):
    name = "PyTorch"

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        self.torch = torch = import_module("torch")
        torch.backends.cudnn.allow_tf32 = False
        self.on_gpu = setting.table == "gpu" and torch.cuda.is_available()
        self.device = "cuda" if self.on_gpu else "cpu"
        self.wait(torch.empty(1, device=self.device))
        self.version = f"{torch.__version__} on {self.device}"
        self.xp = TorchNamespace(torch, self.device, upload=self.from_host)

    def compiled(self, function: Form) -> Form:
        return function

    def forms(self, case: Case) -> dict[str, Form]:
        if "dct" in case.expression or "::-" in case.expression:
            return {}
        if not case.iterations:
            return {self.name: self.compiled(self.plain_form(case))}
        step = partial(self.compiled(PROGRAMS[case.expression].step), self.xp)
        runners: dict[str, Form] = {self.name: Variables.advance}
        if self.on_gpu and case.is_recorded:
            runners[f"{self.name} in a graph"] = self.replay
        return {n: partial(r, step=step, iterations=case.iterations) for n, r in runners.items()}

    def replay(self, variables: Variables, step: Step, iterations: int) -> Any:
        variables.graph = variables.graph or self.capture(variables, step, iterations)
        graph, result = variables.graph
        graph.replay()
        return result

    def capture(self, variables: Variables, step: Step, iterations: int) -> tuple[Any, Any]:
        """A CUDA graph of one batch, which leaves the new state where it found the old."""
        cuda = self.torch.cuda
        with cuda.stream(cuda.Stream()):
            rehearsal = replace(variables, state=tuple(map(self.copy, variables.state)))
            rehearsal.advance(step, 3)
            # A capture that fails spoils the process, so a step that waits is refused before it.
            cuda.set_sync_debug_mode("error")
            try:
                rehearsal.advance(step, 1)
            finally:
                cuda.set_sync_debug_mode("default")
            cuda.synchronize()
            graph, batch = cuda.CUDAGraph(), replace(variables)
            graph.capture_begin(capture_error_mode="thread_local")
            try:
                result = batch.advance(step, iterations)
                for old, new in zip(variables.state, [*map(self.copy, batch.state)], strict=True):
                    old.copy_(new)
            finally:
                graph.capture_end()
        cuda.synchronize()
        return graph, variables.state[0] if variables.state else result

    def borrow(self, loan: Any) -> Any:
        return self.torch.from_dlpack(loan)

    def copy(self, array: Any) -> Any:
        return array.clone()

    def from_host(self, array: Any) -> Any:
        return self.torch.from_numpy(array).to(self.device)

    def to_host(self, array: Any) -> Any:
        return array.resolve_conj().cpu().numpy()

    def wait(self, result: Any) -> None:
        if self.on_gpu:
            self.torch.cuda.synchronize()

    def free_memory(self) -> None:
        super().free_memory()
        if self.on_gpu:
            self.torch.cuda.empty_cache()


class Inductor(Torch):
    """Apart from eager PyTorch, whose figures then outlast a compile that hangs."""

    name = "torch.compile"

    def compiled(self, function: Form) -> Form:
        optimised: Form = self.torch.compile(function, dynamic=False)
        return optimised

    def forms(self, case: Case) -> dict[str, Form]:
        return super().forms(case) if case.is_fusible else {}


class Jax(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        if setting.table == "cpu":
            os.environ["JAX_PLATFORMS"] = "cpu"
        self.jax = import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.version = f"{self.jax.__version__} on {self.jax.devices()[0].platform}"
        self.xp = JaxNamespace(self.jax)

    def jit(self, function: Form, dtype: str = "", **options: Any) -> Form:
        precision = self.jax.default_matmul_precision(
            "default" if dtype == "float16" else "highest"
        )
        compiled: Form = self.jax.jit(precision(function), **options)
        return compiled

    def function(self, text: str, parameters: list[str]) -> Form:
        return self.jit(super().function(text, parameters))

    def forms(self, case: Case) -> dict[str, Form]:
        dtype = case.inputs[0].dtype
        if case.routine == "upload":
            return {"JAX": self.jax.device_put}
        if not case.iterations:
            text = case.peer_expression or case.expression
            return {"JAX": self.jit(self.xp.formula(text, case.parameters), dtype)}
        program = PROGRAMS[case.expression]
        if not program.state:  # XLA would hoist such a step out of a loop.
            step = self.jit(lambda **constants: program.step(self.xp, **constants), dtype)
            return {"JAX": partial(Variables.advance, step=step, iterations=case.iterations)}
        # Two iterations at a time bring swapped buffers back, with no copy.
        unrolled = {"JAX, unrolled": self.loop(case, 2)} if program.swaps_buffers else {}
        return {"JAX": self.loop(case, 1)} | unrolled

    def loop(self, case: Case, unroll: int) -> Form:
        step = PROGRAMS[case.expression].step

        def batch(state: Arrays, constants: dict[str, Any]) -> Any:
            fixed = {name: case.size if name == "n" else x for name, x in constants.items()}
            return self.jax.lax.fori_loop(
                0, case.iterations, lambda i, s: step(self.xp, *s, **fixed), state, unroll=unroll
            )

        compiled = self.jit(batch, donate_argnums=0)
        return lambda v: v.advance(lambda *state, **constants: compiled(state, constants), 1)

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
        return {} if "dct" in case.expression else {"NumPy": self.plain_form(case)}


class NumExpr(Peer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.numexpr = import_module("numexpr")
        self.version = f"{self.numexpr.__version__}, {self.numexpr.get_num_threads()} threads"

    def forms(self, case: Case) -> dict[str, Form]:
        first = case.inputs[0]
        is_elementwise = case.family not in LISTED and "sum" not in case.expression
        if not (case.reuses_output or case.is_fusible) or not is_elementwise:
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
    TRANSFORMS = ("fft", "ifft", "rfft", "irfft", "fft2", "ifft2", "fftn", "rfftn", "dct")

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        fft = import_module("scipy.fft")
        own = {name: partial(getattr(fft, name), workers=CORES) for name in self.TRANSFORMS}
        self.xp = Namespace(np, "scipy", **own)
        self.version = f"{import_module('scipy').__version__}, {CORES} workers"

    def forms(self, case: Case) -> dict[str, Form]:
        text = case.expression
        if case.family == "programs":
            text = " ".join(PROGRAMS[text].step.__code__.co_names)
        return {"SciPy": self.plain_form(case)} if "fft" in text or "dct" in text else {}
