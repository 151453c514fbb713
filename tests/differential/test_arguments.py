#!/usr/bin/env python3
"""Calls every function on arrays with random arguments, most of them wrong, as an FFI user might.

A call may succeed or fail. It must not crash or leak, and a failure has a message and no result.
"""

import argparse
import collections
import ctypes
import re
import sys
from ctypes import byref, c_bool, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from random import Random

from binding import Queue, call, library

HEADERS = Path(__file__).resolve().parents[2] / "include" / "anygpu"
TEXT = re.sub(r"(?s)/\*.*?\*/", "", "".join(path.read_text() for path in HEADERS.glob("*.h")))
TEXT = " ".join(TEXT.split())

ARRAYS = ["array(2.5)", "array(1)", "zeros(0)", "zeros((0, 0))", "zeros((2, 0, 3), float32)"]
ARRAYS += ["arange(3)", "arange(3.0)", "int32([0, 1, 2])", "array([True, False, True])", "eye(3)"]
ARRAYS += ["eye(3, dtype=complex64) + 1", "ones((2, 3, 3), float16)", "ones((3, 2), uint8)"]
ARRAYS += ["full((3, 3), nan)", "ones((1, 2, 1, 1, 1, 1, 2, 2))", "int32([-1, 9, 2**30])"]
SMALL = [-1, 0, 0, 1, 1, 1, 2, 2, 3]
INTS = SMALL * 3 + [-2, 7, 8, 9, 12, 13, 14, 16, 255, 2**31 - 1, -(2**31)]
SIZES = SMALL * 3 + [-2, 9, 2**62, 2**63 - 1, -(2**63), -(2**63) + 1]
REALS = [0, 1, -1, 0.5, 2, 1e300, 1e-320, float("inf"), float("-inf"), float("nan")]
LIST_LENGTH = 10
COUNTS = SMALL * 2 + [8, 9, LIST_LENGTH]


def declarations(text, separator):
    """Each parameter's or field's type and name."""
    for declaration in filter(None, map(str.strip, text.split(separator))):
        first, *others = declaration.split(", ")
        kind, name = re.fullmatch(r"(.*?) ?(\w+)", first).groups()
        yield from ((kind, each) for each in [name, *(other.lstrip("*") for other in others)])


class Usage(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("bytes_in_use", c_uint64))


class Caller:
    def __init__(self, device, seed):
        self.random = Random(seed)
        self.queue, self.other_queue = Queue(device), Queue(device)
        self.arrays = [self.queue.eval(text) for text in ARRAYS]
        self.arrays += [self.arrays[9].view("ag_flip", 0, None), self.other_queue.eval("eye(3)")]
        self.outputs = [self.queue.eval(text) for text in ["eye(3)", "zeros(3)", "array(1j)"]]
        self.kept, self.results = [], []

    def pointer(self, value):
        self.kept.append(value)
        return c_void_p(ctypes.addressof(value) if self.random.random() < 0.93 else None)

    def handle(self, owners):
        return self.random.choice(owners).handle if self.random.random() < 0.95 else c_void_p()

    def struct(self, name):
        (body,) = re.findall(rf"struct {name} \{{(.*?)\}}", TEXT)
        values = [
            (field, self.value(kind, field))
            for kind, field in declarations(body.replace("uint32_t : 32", "int padding"), ";")
        ]
        fields = [(field, type(value)) for field, value in values]
        made = type(name, (ctypes.Structure,), {"_fields_": fields})()
        is_options = values[0][0] == "size"
        for field, value in values:
            if not is_options or self.random.random() < 0.5:
                setattr(made, field, value)
        if is_options:
            made.size = self.random.choice([ctypes.sizeof(made)] * 20 + [0, 8])
        return made

    def value(self, kind, name):
        choice = self.random.choice
        if kind == "ag_index":
            return self.struct(kind)
        if kind == "ag_array **":
            given = choice(self.outputs).handle.value if self.random.random() < 0.15 else None
            self.results.append((c_void_p(given), given))
            return self.pointer(self.results[-1][0])
        if kind == "ag_array *":
            return self.handle(self.outputs)
        if kind in ["const ag_array *", "ag_queue *"]:
            return self.handle(self.arrays if "array" in kind else [self.queue])
        if item := re.fullmatch(r"const (.*?) ?(?:const )?\*", kind):
            is_struct = item[1].startswith("ag_") and "*" not in item[1]
            item = item[1] if "*" not in item[1] else "const " + item[1]
            count = 1 if item.endswith(("options", "number")) else LIST_LENGTH
            items = [self.struct(item) if is_struct else self.value(item, "") for _ in range(count)]
            return self.pointer(ctypes.create_string_buffer(b"".join(map(bytes, items))))
        if kind == "int" and name.endswith(("count", "ndim")):
            return c_int(choice(COUNTS))
        numbers = {"int64_t": c_int64, "uint64_t": c_uint64, "size_t": c_size_t}
        if kind in numbers:
            return numbers[kind](choice(SIZES))
        if kind in ["double", "bool"]:
            return c_double(choice(REALS)) if kind == "double" else c_bool(choice([False, True]))
        return c_int(choice(INTS))

    def try_out(self, name, parameters):
        """Whether the call succeeded."""
        self.kept, self.results = [], []
        status = getattr(library, name)(*(self.value(*each) for each in parameters))
        assert status == 0 or library.ag_error_message(), f"{name} failed with no message"
        for result, given in self.results:
            assert status == 0 or result.value == given, f"{name} failed, yet gave a result"
            if result.value != given:
                library.ag_array_release(result)
        return status == 0

    def bytes_in_use(self):
        call("ag_queue_trim", self.queue.handle)
        usage = Usage(ctypes.sizeof(Usage))
        call("ag_queue_describe", self.queue.handle, byref(usage))
        return usage.bytes_in_use


def functions():
    """Those that take no text, and no memory of the caller's."""
    for name, text in re.findall(r"AG_API ag_status (\w+)\((.*?)\);", TEXT):
        is_maths = "ag_array **" in text or text.startswith("ag_array *x,")
        if is_maths and not re.search(r"\b(char|void|struct) ", text):
            yield name, list(declarations(text, ","))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("count", type=int, help="of calls to each function")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    caller = Caller(arguments.device, arguments.seed)
    in_use = caller.bytes_in_use()
    tally = collections.Counter()
    for name, parameters in sorted(functions()):
        print(name, flush=True)
        tally.update(caller.try_out(name, parameters) for _ in range(arguments.count))
        assert caller.bytes_in_use() == in_use, f"{name} leaked"
    print(f"{tally[True]} calls succeeded, and {tally[False]} were refused")
    return 0 if min(tally[True], tally[False]) > 20 * arguments.count else 1


if __name__ == "__main__":
    sys.exit(main())
