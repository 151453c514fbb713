"""As much of anygpu's C API as the measurements need, through ctypes."""

import contextlib
import ctypes
from collections.abc import Callable, Iterator, Sequence
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p, sizeof
from functools import cache
from typing import Any

import numpy as np

from . import native

TRACE = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_char_p)


COMPILE_EAGER = 2


class QueueOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("selector", c_char_p),
        ("pool_bytes", POINTER(c_uint64)),
        ("trace", TRACE),
        ("trace_data", c_void_p),
        ("compile", ctypes.c_int),
    )


class Usage(Structure):
    _fields_ = (("size", c_size_t), ("in_use", c_uint64), ("pooled", c_uint64))


class Device(Structure):
    _fields_ = (("size", c_size_t), ("id_and_backend", c_char_p * 2), ("name", ctypes.c_char * 128))


class Argument(Structure):
    _fields_ = (("name", c_char_p), ("array", c_void_p), ("number", c_void_p))


class Output(Structure):
    _fields_ = (("name", c_char_p), ("out", POINTER(c_void_p)))


class AnygpuError(Exception):
    pass


class Array:
    def __init__(self, library: ctypes.CDLL, handle: c_void_p) -> None:
        self.library, self.handle = library, handle

    def __del__(self) -> None:
        self.library.ag_array_release(self.handle)

    @property
    def shape(self) -> tuple[int, ...]:
        extents = self.library.ag_array_shape(self.handle)
        return tuple(extents[: self.library.ag_array_ndim(self.handle)])

    @property
    def address(self) -> c_void_p:
        address = c_void_p()
        self.library.ag_array_get_native(self.handle, byref(address), None)
        return address

    @property
    def dtype(self) -> str:
        return str(self.library.ag_dtype_name(self.library.ag_array_dtype(self.handle)).decode())


class Queue:
    """With default settings, unless `is_eager`. `trace` is told the implementation of each step."""

    def __init__(
        self,
        path: str,
        selector: str | None,
        trace: Callable[[bytes], None] | None = None,
        is_eager: bool = False,
    ) -> None:
        self.library = library = ctypes.CDLL(path, ctypes.RTLD_GLOBAL)  # for programs.c
        for text in (library.ag_error_message, library.ag_dtype_name, library.ag_version):
            text.restype = c_char_p
        library.ag_array_shape.restype = POINTER(ctypes.c_int64)
        library.ag_queue_device.restype = POINTER(Device)
        self.handle = c_void_p()
        options = QueueOptions(sizeof(QueueOptions), selector.encode() if selector else None)
        if is_eager:
            options.compile = COMPILE_EAGER
        if trace:
            options.trace = self.trace = TRACE(lambda data, step, who: trace(who))
        self.check(library.ag_queue_open(byref(options), byref(self.handle)))

    def check(self, status: int) -> None:
        if status:
            raise AnygpuError(self.library.ag_error_message().decode())

    def device_name(self) -> str:
        return str(self.library.ag_queue_device(self.handle).contents.name.decode())

    def wait(self) -> None:
        self.check(self.library.ag_queue_wait(self.handle))

    def trim(self) -> None:
        self.check(self.library.ag_queue_trim(self.handle))

    def bytes_held(self) -> int:
        usage = Usage(sizeof(Usage))
        self.check(self.library.ag_queue_describe(self.handle, byref(usage)))
        return int(usage.in_use + usage.pooled)

    def function(
        self, text: str, parameters: Sequence[str], results: Sequence[str] = ()
    ) -> Callable[..., Any]:
        """It gives the text's value, or a tuple of the names in `results`."""
        encoded, count = text.encode(), len(results) or 1
        arguments = (Argument * len(parameters))(*(Argument(n.encode()) for n in parameters))
        outputs = (Output * count)(*(Output(name.encode()) for name in results))
        library, given, handles = self.library, list(arguments), [c_void_p() for _ in outputs]
        for output, handle in zip(outputs, handles, strict=True):
            output.out = ctypes.pointer(handle)
        evaluate = library.ag_eval_outputs

        def taken(handle: c_void_p) -> Array:
            array, handle.value = Array(library, c_void_p(handle.value)), None
            return array

        def call(*inputs: Array) -> Any:
            for i, array in enumerate(inputs):
                given[i].array = array.handle
            self.check(evaluate(self.handle, encoded, len(inputs), arguments, None, count, outputs))
            return tuple(map(taken, handles)) if results else taken(handles[0])

        return call

    def download(self, array: Array) -> Any:
        host = np.empty(array.shape, array.dtype)
        address = c_void_p(host.ctypes.data)
        self.check(self.library.ag_download(array.handle, address, c_size_t(host.nbytes)))
        return host


@cache
def programs_library() -> ctypes.CDLL:
    library = native.load("programs.c", "-lm")
    library.program_array.restype = c_void_p
    return library


class RunningProgram:
    """One of native/programs.c."""

    def __init__(self, queue: Queue) -> None:
        self.queue, self.library, self.handle = queue, programs_library(), c_void_p()

    @staticmethod
    @contextlib.contextmanager
    def started(queue: Queue, name: str, n: int) -> Iterator["RunningProgram"]:
        program = RunningProgram(queue)
        try:
            arguments = queue.handle, name.encode(), ctypes.c_int64(n), byref(program.handle)
            queue.check(program.library.program_start(*arguments))
            yield program
        finally:
            program.library.program_release(program.handle)

    def record(self) -> None:
        self.queue.check(self.library.program_record(self.handle))

    def advance(self, iterations: int) -> None:
        self.queue.check(self.library.program_advance(self.handle, iterations))

    def array(self, name: str) -> Array:
        handle = self.library.program_array(self.handle, name.encode())
        return Array(self.queue.library, c_void_p(handle))


class Loan:
    """Lends an array to another library until `end`, in the older DLPack form that all can read."""

    DELETER_AT, TENSOR_AT, TENSOR_BYTES, DEVICE_AT = 16, 32, 48, 8

    # A borrower looks for a deleter here when it lets go, however late that is.
    descriptions: list[Any] = []

    def __init__(self, queue: Queue, array: Array) -> None:
        tensor = c_void_p()
        queue.check(queue.library.ag_to_dlpack(array.handle, None, byref(tensor)))
        self.address = tensor.value or 0
        self.description = (c_uint64 * 8)()
        ctypes.memmove(self.description, self.address + self.TENSOR_AT, self.TENSOR_BYTES)
        # JAX insists on a deleter, so it gets a function that does nothing.
        self.description[-1] = ctypes.cast(ctypes.CDLL(None).getpid, c_void_p).value or 0
        self.descriptions.append(self.description)

    def __dlpack_device__(self) -> tuple[int, ...]:
        return tuple((c_int * 2).from_buffer(self.description, self.DEVICE_AT))

    def __dlpack__(self, **options: Any) -> Any:
        make = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)
        return make(("PyCapsule_New", ctypes.pythonapi))(self.description, b"dltensor", None)

    def end(self) -> None:
        deleter = c_void_p.from_address(self.address + self.DELETER_AT).value or 0
        ctypes.CFUNCTYPE(None, c_void_p)(deleter)(self.address)
