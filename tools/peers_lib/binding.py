"""As much of anygpu's C API as the measurements need, through ctypes."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p, sizeof
from typing import Any

import numpy as np

COMPILE_EAGER, COMPILE_NEVER = 2, 3
POOL_BYTES = 2 << 30  # many processes share the device


class QueueOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("selector", c_char_p),
        ("pool_bytes", POINTER(c_uint64)),
        ("trace", c_void_p),
        ("trace_data", c_void_p),
        ("compile", c_int),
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
    def dtype(self) -> str:
        return str(self.library.ag_dtype_name(self.library.ag_array_dtype(self.handle)).decode())


class Queue:
    def __init__(self, path: str, selector: str | None, policy: int) -> None:
        self.library = library = ctypes.CDLL(path)
        for text in (library.ag_error_message, library.ag_dtype_name, library.ag_version):
            text.restype = c_char_p
        library.ag_array_shape.restype = POINTER(ctypes.c_int64)
        library.ag_queue_device.restype = POINTER(Device)
        self.handle = c_void_p()
        options = QueueOptions(sizeof(QueueOptions), selector.encode() if selector else None)
        options.pool_bytes, options.compile = ctypes.pointer(c_uint64(POOL_BYTES)), policy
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

    def function(self, text: str, results: Sequence[str] = ()) -> Callable[..., Any]:
        """Of a, b and c. It gives the text's value, or a tuple of the names in `results`."""
        encoded, count = text.encode(), len(results) or 1
        arguments = (Argument * 3)(Argument(b"a"), Argument(b"b"), Argument(b"c"))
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
