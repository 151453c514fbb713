"""Just enough of a ctypes binding to speak Python's DLPack protocol. ANYGPU_LIBRARY is the core."""

import ctypes
import os
from ctypes import Structure, byref, c_bool, c_char_p, c_int32, c_size_t, c_void_p

library = ctypes.CDLL(os.environ["ANYGPU_LIBRARY"])
library.ag_error_message.restype = c_char_p

python = ctypes.pythonapi
python.PyCapsule_New.restype = ctypes.py_object
python.PyCapsule_New.argtypes = [c_void_p, c_char_p, c_void_p]
python.PyCapsule_GetPointer.restype = c_void_p
python.PyCapsule_GetPointer.argtypes = [ctypes.py_object, c_char_p]
python.PyCapsule_SetName.argtypes = [ctypes.py_object, c_char_p]
FRESH, USED = b"dltensor_versioned", b"used_dltensor_versioned"  # capsules keep these pointers

LEGACY_STREAM = 1  # the protocol's name for CUDA's default stream


class NativeQueue(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("backend", c_char_p),
        ("stream", c_void_p),
        ("context", c_void_p),
        ("device", c_void_p),
        ("dlpack_type", c_int32),
        ("index", c_int32),
    )


class Argument(Structure):
    _fields_ = (("name", c_char_p), ("array", c_void_p), ("number", c_void_p))


def call(name, *arguments):
    if getattr(library, name)(*arguments) != 0:
        raise RuntimeError(library.ag_error_message().decode())


class Queue:
    """Around a stream, or with `stream=None` on one of anygpu's own."""

    def __init__(self, backend, stream=None, deferred=False):
        self.handle = c_void_p()
        self.consumers = {}
        self.native = NativeQueue(ctypes.sizeof(NativeQueue), backend.encode(), stream)
        if stream is None:
            options = QueueOptions(ctypes.sizeof(QueueOptions), backend.encode(), deferred=deferred)
            call("ag_queue_open", byref(options), byref(self.handle))
        else:
            call("ag_queue_wrap", byref(self.native), None, byref(self.handle))
        call("ag_queue_get_native", self.handle, byref(self.native))

    def consumer(self, stream):
        if stream not in self.consumers:
            self.consumers[stream] = Queue(self.native.backend.decode(), stream)
        return self.consumers[stream]

    def wait(self):
        call("ag_queue_wait", self.handle)

    def from_dlpack(self, source):
        stream = None if self.native.backend == b"cpu" else self.native.stream or LEGACY_STREAM
        capsule = source.__dlpack__(stream=stream, max_version=(1, 0))
        array = Array(self)
        tensor = c_void_p(python.PyCapsule_GetPointer(capsule, FRESH))
        call("ag_from_dlpack", self.handle, tensor, None, byref(array.handle))
        python.PyCapsule_SetName(capsule, USED)
        return array

    def eval(self, text, out=None, **arrays):
        out = out or Array(self)
        arguments = [Argument(name.encode(), x.handle) for name, x in arrays.items()]
        listed = (Argument * len(arguments))(*arguments)
        call("ag_eval", self.handle, text.encode(), len(arguments), listed, byref(out.handle))
        return out


class QueueOptions(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("selector", c_char_p),
        ("pool_bytes", c_void_p),
        ("trace", c_void_p),
        ("trace_data", c_void_p),
        ("compile", c_int32),
        ("padding", c_int32),
        ("deferred", c_bool),
    )


class Array:
    def __init__(self, queue):
        self.queue, self.handle = queue, c_void_p()

    def __del__(self, release=library.ag_array_release):
        release(self.handle)

    def view(self, function, *arguments):
        view = Array(self.queue)
        call(function, self.handle, *arguments, byref(view.handle))
        return view

    def address(self):
        address = c_void_p()
        call("ag_array_get_native", self.handle, byref(address), None)
        return address.value

    def __dlpack_device__(self):
        return self.queue.native.dlpack_type, self.queue.native.index

    def __dlpack__(self, stream=None, **_):
        consumer = None if stream is None else self.queue.consumer(stream).handle
        tensor = c_void_p()
        call("ag_to_dlpack", self.handle, consumer, byref(tensor))
        return python.PyCapsule_New(tensor, FRESH, None)
