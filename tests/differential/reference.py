"""Runs a program's statements in NumPy, and refuses those that have more than one right answer.

Sums and products are let through only where every order of adding gives the same bits. A function
that is not correctly rounded takes its value from one plain call on the device, which must be near
NumPy's. So a program's results can be compared exactly."""

import re

import device
import numpy as np
from chains import Calls, Value

TYPE_NAMES = {name: np.dtype(name) for name in ("float16", "float32", "float64", "complex64")}
TYPE_NAMES |= {name: np.dtype(name) for name in ("uint8", "int32", "int64", "bool")}
SAME = "add subtract maximum minimum where floor rint min max argmin argmax any full arange eye"
SAME += " broadcast_to transpose diagonal roll pad concatenate stack tril triu take take_along_axis"
ROUNDED = "multiply divide abs sqrt exp sin tanh"
LARGEST, MOST_ELEMENTS = 1e4, 300000
ASSIGNMENT = re.compile(r"(\w+)(\[.*\])? ([-+*]?)= ")


class Ambiguous(Exception):
    pass


def require(condition):
    if not condition:
        raise Ambiguous


def require_exact_sum(x, axis):
    """Every partial sum is a multiple of one power of two, and x's type holds it."""
    if x.dtype.kind in "fc":
        wide, digits = x.astype("c16").ravel().view("f8"), np.finfo(x.dtype).nmant
        step = next((2.0**-n for n in (0, 4, 12) if not np.fmod(wide, 2.0**-n).any()), 0)
        require(abs(x.astype("c16")).sum(axis).max(initial=0) < step * 2.0**digits)


class Reference:
    def __init__(self, queue):
        self.calls, self.variables = Calls(queue), {}
        self.unwritable = []  # NumPy and anygpu may differ on whether these share memory
        self.functions = TYPE_NAMES | {name: getattr(np, name) for name in SAME.split()}
        self.functions |= {name: self.rounded(name) for name in ROUNDED.split()}
        self.functions |= {name: self.unsure_view(name) for name in ("reshape", "real", "imag")}
        self.functions |= {name: self.drawn(name) for name in ("integers", "standard_normal")}
        self.functions |= {name: getattr(self, name) for name in ("sum", "cumsum", "mean", "var")}
        self.functions |= {"fft": np.fft.fft, "ifft": np.fft.ifft}
        self.functions["astype"] = lambda x, dtype: np.array(x).astype(dtype)
        self.functions["sliding_window_view"] = np.lib.stride_tricks.sliding_window_view

    def on_device(self, x):
        return Value(self.calls, device.upload(self.calls.queue, np.array(x, order="C")))

    def rounded(self, name):
        def function(*arrays):
            wanted = getattr(np, name)(*arrays)
            got = device.download(self.calls.make(name, *map(self.on_device, arrays)))
            slack = 16 * np.finfo(got.dtype).eps if got.dtype.kind in "fc" else 0
            assert got.dtype == wanted.dtype, name
            assert np.allclose(got, wanted, slack, slack, equal_nan=True), name
            return got

        return function

    def drawn(self, name):
        return lambda *given, **named: device.download(getattr(self.calls, name)(*given, **named))

    def unsure_view(self, name):
        def function(x, *arguments):
            made = getattr(np, name)(x, *arguments)
            self.unwritable += [x, made]
            return made

        return function

    def sum(self, x, axis, keepdims):
        require_exact_sum(x, axis)
        return np.sum(x, axis=axis, keepdims=keepdims)

    def cumsum(self, x, axis):
        require_exact_sum(x, axis)
        return np.cumsum(x, axis=axis)

    def mean(self, x, axis, keepdims):
        require(x.dtype in ("f4", "f8"))
        total = self.sum(x, axis, keepdims)
        return self.functions["divide"](total, total.dtype.type(x.size // max(total.size, 1)))

    def var(self, x, axis, keepdims):
        mean = self.mean(x, axis, True)
        require((x.size // max(mean.size, 1)).bit_count() == 1)
        require_exact_sum(x * x * x.size, axis)
        return self.mean((x - mean) * (x - mean), axis, keepdims)

    def run(self, statement):
        """Changes nothing if it raises Ambiguous."""
        name, subscript, operator = ASSIGNMENT.match(statement).groups()
        old = self.variables.get(name)
        is_in_place = subscript or operator
        if is_in_place:
            require(isinstance(old, np.ndarray) and old.ndim and old.flags.writeable)
            require(not any(np.may_share_memory(old, x) for x in self.unwritable))
        saved = old.copy() if is_in_place else None
        variables = dict(self.variables)
        try:
            with np.errstate(all="raise"):
                exec(statement, self.functions, variables)
            x = variables[name]
            require(x.size <= MOST_ELEMENTS and x.ndim <= 6 and x.dtype in TYPE_NAMES.values())
            require(x.size < 10000 or sum(y.size for y in variables.values()) < 5 * MOST_ELEMENTS)
            require(x.dtype.kind not in "fc" or (abs(x) <= LARGEST).all())
        except (Ambiguous, ArithmeticError, IndexError, NameError, TypeError, ValueError):
            if is_in_place:
                old[...] = saved
            raise Ambiguous from None
        self.variables = variables
