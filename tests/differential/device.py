"""NumPy arrays on an anygpu device, through the C API."""

from ctypes import POINTER, Structure, byref, c_int, c_int64, c_size_t, c_uint64, c_void_p

import numpy as np
from binding import Array, call, library

# In the order of ag_dtype. NumPy has no bfloat16.
CODES = [None, "?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", None]
CODES += ["f4", "f8", "c8", "c16"]
DTYPES = {np.dtype(code): number for number, code in enumerate(CODES) if code}
OPEN = -(2**63)
RANGE, AT, NEW_AXIS, ELLIPSIS = range(4)

library.ag_array_shape.restype = POINTER(c_int64)


class Index(Structure):
    _fields_ = (("kind", c_int), ("start", c_int64), ("stop", c_int64), ("step", c_int64))


def counted(kind, items):
    return len(items), (kind * len(items))(*items)


def memory_of(x):
    return c_void_p(x.ctypes.data), c_size_t(x.nbytes)


def upload(queue, x):
    array = Array(queue)
    shape = counted(c_int64, x.shape)
    call("ag_upload", queue.handle, *memory_of(x), DTYPES[x.dtype], *shape, byref(array.handle))
    return array


def shape_of(array):
    return tuple(library.ag_array_shape(array.handle)[: library.ag_array_ndim(array.handle)])


def download(array):
    x = np.empty(shape_of(array), CODES[library.ag_array_dtype(array.handle)])
    call("ag_download", array.handle, *memory_of(x))
    return x


def bytes_in_use(queue):
    info = (c_uint64 * 2)(16)  # the start of an ag_queue_info
    call("ag_queue_describe", queue.handle, info)
    return info[1]


def index_of(item):
    if item is None or item is ...:
        return Index(NEW_AXIS if item is None else ELLIPSIS)
    if not isinstance(item, slice):
        return Index(AT, item)
    ends = (OPEN if end is None else end for end in (item.start, item.stop))
    return Index(RANGE, *ends, item.step or 1)


def view(array, window):
    """What `window.of` is to a NumPy array."""
    shaped = array.view("ag_slice", *counted(Index, [index_of(window.run)]))
    shaped = shaped.view("ag_reshape", *counted(c_int64, window.block))
    sliced = shaped.view("ag_slice", *counted(Index, [*map(index_of, window.subscript)]))
    return sliced.view("ag_transpose", *counted(c_int, window.axes))
