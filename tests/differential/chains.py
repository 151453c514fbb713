"""NumPy's spelling for plain C calls, so that Python can run a program one call at a time."""

import ctypes
from ctypes import POINTER, Structure, byref, c_bool, c_double, c_int, c_int64, c_size_t, c_uint64

import device
import numpy as np
from binding import Array, call, library
from device import DTYPES, counted

INT, REAL = 0, 3
PAD_MODES = ["constant", "edge", "reflect", "symmetric", "wrap"]
TAKE_MODES = ["raise", "wrap", "clip"]
ELEMENTWISE = "add subtract multiply divide maximum minimum where abs floor rint sqrt exp sin tanh"
ELEMENTWISE += " real imag"
REDUCTIONS = "sum mean var min max argmin argmax any"
OPERATORS = {"add": "add", "sub": "subtract", "mul": "multiply", "mod": "remainder"}
OPERATORS |= {"matmul": "matmul", "lt": "less", "gt": "greater"}


class Number(Structure):
    _fields_ = (("kind", c_int), ("integer", c_int64), ("real", c_double), ("imag", c_double))


def number(x):
    return Number(REAL, 0, x) if isinstance(x, float) else Number(INT, x)


def options(*fields):
    """An options struct with these (type, value) pairs after its size."""
    kinds = [("size", c_size_t), *((f"field{i}", kind) for i, (kind, _) in enumerate(fields))]
    struct = type("Options", (Structure,), {"_fields_": kinds})
    return byref(struct(ctypes.sizeof(struct), *(value for _, value in fields)))


def listed(items):
    return items if isinstance(items, tuple) else (items,)


def code(dtype):
    return DTYPES[np.dtype(dtype)]


class Value:
    """An array, with NumPy's operators."""

    def __init__(self, calls, array):
        self.calls, self.array, self.handle = calls, array, array.handle
        self.is_alone = False  # no other value has ever shared its memory
        self.shape = device.shape_of(array)
        self.dtype = np.dtype(device.CODES[library.ag_array_dtype(array.handle)])

    def view(self, function, *arguments):
        self.is_alone = False
        return Value(self.calls, self.array.view(f"ag_{function}", *arguments))

    def part(self, subscript):
        return self.view(
            "slice", *counted(device.Index, [*map(device.index_of, listed(subscript))])
        )

    def __getitem__(self, subscript):
        part = self.part(subscript)
        return part if part.shape else self.calls.make("copy", part)

    def __setitem__(self, subscript, value):
        part = self.part(subscript)
        value = self.calls.broadcast_to(self.calls.operand(value, part), part.shape)
        call("ag_copy", value.handle, byref(part.handle))

    def combine(self, function, other):
        return self.calls.make(function, self, self.calls.operand(other, self))

    def update(self, function, other):
        other = self.calls.operand(other, self)
        call(f"ag_{function}", self.handle, other.handle, byref(self.handle))
        return self


for operator, name in OPERATORS.items():
    setattr(Value, f"__{operator}__", lambda a, b, name=name: a.combine(name, b))
    setattr(Value, f"__i{operator}__", lambda a, b, name=name: a.update(name, b))


class Calls:
    """The functions of a program. A call that one of the `spares` suits is made again, into that
    array, whose contents are no longer needed."""

    def __init__(self, queue):
        self.queue, self.spares = queue, []

    def make(self, function, *arguments):
        handles = [x.handle if isinstance(x, Value) else x for x in arguments]
        out = Array(self.queue)
        call(f"ag_{function}", *handles, byref(out.handle))
        made = Value(self, out)
        made.is_alone = True
        spare = next(
            (x for x in self.spares if (x.shape, x.dtype) == (made.shape, made.dtype)), None
        )
        if spare is None:
            return made
        self.spares.remove(spare)
        call(f"ag_{function}", *handles, byref(spare.handle))
        return spare

    def operand(self, x, beside):
        return x if isinstance(x, Value) else self.full((), x, dtype=beside.dtype)

    def names(self):
        found = {name: getattr(self, name) for name in dir(self) if not name.startswith("_")}
        for name in ELEMENTWISE.split():
            function = "round" if name == "rint" else name
            found[name] = lambda *arrays, function=function: self.make(function, *arrays)
        for name in REDUCTIONS.split():
            found[name] = lambda x, name=name, **named: self.reduce(name, x, **named)
        return found

    def reduce(self, function, x, axis, keepdims):
        count, axes = counted(c_int, listed(axis))
        fields = (POINTER(c_int), axes), (c_int, count), (c_bool, keepdims)
        return self.make(function, x, options(*fields, (c_int, 0), (c_double, 0)))

    def cumsum(self, x, axis):
        return self.make("cumsum", x, options((POINTER(c_int), (c_int * 1)(axis)), (c_int, 0)))

    def fft(self, x):
        return self.make("fft", x, None)

    def ifft(self, x):
        return self.make("ifft", x, None)

    def astype(self, x, dtype):
        return self.make("astype", x, code(dtype))

    def full(self, shape, value, dtype):
        filling = byref(number(value))
        return self.make("full", self.queue.handle, filling, code(dtype), *counted(c_int64, shape))

    def arange(self, start, stop, step, dtype):
        numbers = [byref(number(x)) for x in (start, stop, step)]
        return self.make("arange", self.queue.handle, *numbers, code(dtype))

    def eye(self, rows, columns, k, dtype):
        return self.make("eye", self.queue.handle, *map(c_int64, (rows, columns, k)), code(dtype))

    def integers(self, low, high, size, dtype, seed, stream):
        bounds = byref(number(low)), byref(number(high))
        chosen = options((c_uint64, seed), (c_uint64, stream), (c_uint64, 0))
        shape = counted(c_int64, size)
        return self.make("random_integers", self.queue.handle, *bounds, code(dtype), *shape, chosen)

    def standard_normal(self, size, dtype, seed, stream):
        chosen = options((c_uint64, seed), (c_uint64, stream), (c_uint64, 0))
        shape = counted(c_int64, size)
        return self.make("random_normal", self.queue.handle, code(dtype), *shape, chosen)

    def reshape(self, x, shape):
        return x.view("reshape", *counted(c_int64, shape))

    def broadcast_to(self, x, shape):
        return x.view("broadcast_to", *counted(c_int64, shape))

    def transpose(self, x, axes):
        return x.view("transpose", *counted(c_int, axes))

    def diagonal(self, x, offset):
        return x.view("diagonal", c_int64(offset), 0, 1)

    def sliding_window_view(self, x, window, axis):
        return x.view("sliding_window_view", *counted(c_int64, [window]), (c_int * 1)(axis))

    def roll(self, x, shift, axis):
        axes = None if axis is None else counted(c_int, listed(axis))[1]
        return self.make("roll", x, *counted(c_int64, listed(shift)), axes)

    def pad(self, x, widths, mode):
        chosen = options((c_int, PAD_MODES.index(mode)), (POINTER(Number), None))
        return self.make("pad", x, *counted(c_int64, [n for pair in widths for n in pair]), chosen)

    def concatenate(self, arrays, axis):
        return self.make("concatenate", *counted(ctypes.c_void_p, [x.handle for x in arrays]), axis)

    def stack(self, arrays, axis):
        return self.make("stack", *counted(ctypes.c_void_p, [x.handle for x in arrays]), axis)

    def tril(self, x, k):
        return self.make("tril", x, c_int64(k))

    def triu(self, x, k):
        return self.make("triu", x, c_int64(k))

    def take(self, x, indices, axis, mode):
        chosen = options((POINTER(c_int), (c_int * 1)(axis)), (c_int, TAKE_MODES.index(mode)))
        return self.make("take", x, indices, chosen)

    def take_along_axis(self, x, indices, axis):
        chosen = options((POINTER(c_int), (c_int * 1)(axis)), (c_int, 0))
        return self.make("take_along_axis", x, indices, chosen)
