#!/usr/bin/env python3
"""Random programs against NumPy: as text and as plain calls, on ordinary and deferred queues."""

import argparse
import collections
import dataclasses
import faulthandler
import gc
import os
import re
import sys
from ctypes import POINTER, Structure, byref, c_char_p, c_int64, c_void_p, pointer
from random import Random

os.environ["NPY_PROMOTION_STATE"] = "weak"  # NumPy 2's rules, in 1.24 and later
try:
    import numpy as np
except ImportError:
    print("skipped: needs NumPy")
    sys.exit(77)

import binding
import device
from chains import Calls, Value
from reference import TYPE_NAMES, Ambiguous, Reference, require
from statements import Writer


class Output(Structure):
    _fields_ = (("name", c_char_p), ("out", POINTER(c_void_p)))


@dataclasses.dataclass
class Program:
    seed: int
    statements: list
    buffers: dict
    arguments: dict
    outputs: dict
    memory: str

    def used_arguments(self):
        names = set(re.findall(r"\w+", " ".join(self.statements)))
        return {name: x for name, x in self.arguments.items() if name in names}

    def describe(self, place):
        buffer = self.buffers[place.buffer]
        x = place.window.of(buffer)
        start = (x.ctypes.data - buffer.ctypes.data) // x.itemsize
        strides = tuple(stride // x.itemsize for stride in x.strides)
        return f"{x.dtype} {x.shape}, strides {strides} from {place.buffer}[{start}]"

    def __str__(self):
        lines = [f"# {name}: {self.describe(x)}" for name, x in self.used_arguments().items()]
        lines += self.statements
        lines += [
            f"# {name} -> {self.describe(x) if x else 'new'}" for name, x in self.outputs.items()
        ]
        return "\n".join(f"    {line}" for line in [f"# in {self.memory} memory", *lines])


class Expected:
    """Each argument starts in its own copy of its buffer, so that no two are aliases."""

    def __init__(self, program, queue):
        reference = Reference(queue)
        arguments = program.used_arguments()
        self.copies = {name: program.buffers[x.buffer].copy() for name, x in arguments.items()}
        reference.variables = {
            name: x.window.of(self.copies[name]) for name, x in arguments.items()
        }
        for statement in program.statements:
            reference.run(statement)
        bound = {re.match(r"\w+", statement)[0] for statement in program.statements}
        require(program.outputs and bound >= program.outputs.keys())
        self.values = {name: np.array(reference.variables[name]) for name in program.outputs}
        for name, place in program.outputs.items():
            x = self.values[name]
            given = place.window.of(program.buffers[place.buffer]) if place else x
            require((given.shape, given.dtype) == (x.shape, x.dtype))


def assert_same(what, got, wanted):
    """Zeros of either sign are equal: NumPy's own sign for a tie depends on the processor."""
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), (
        f"{what} is {got.dtype} {got.shape} for {wanted.dtype} {wanted.shape}"
    )
    wrong = np.argwhere(got != wanted)
    if len(wrong):
        at = tuple(map(int, wrong[0]))
        raise AssertionError(f"{what}{list(at)} is {got[at]} for {wanted[at]}; {len(wrong)} differ")


class Memory:
    """A buffer on the device. The scheduler may move one that is "private", but not one whose
    address is "known". One that is "borrowed" stays NumPy's, and each view of it is imported."""

    def __init__(self, queue, data, kind):
        can_borrow = (
            queue.native.backend == b"cpu" and np.lib.NumpyVersion(np.__version__) >= "2.1.0"
        )
        self.queue = queue
        self.borrowed = data.copy() if kind == "borrowed" and can_borrow else None
        self.array = device.upload(queue, data)
        if kind == "known":
            binding.call(
                "ag_array_get_native", self.array.handle, byref(c_void_p()), byref(c_int64())
            )

    def view(self, window):
        if self.borrowed is None:
            return device.view(self.array, window)
        return self.queue.from_dlpack(window.of(self.borrowed))

    def contents(self):
        self.queue.wait()
        return device.download(self.array) if self.borrowed is None else self.borrowed


def run_as_text(program, expected, queue):
    """Only the outputs change the caller's memory."""
    buffers = {name: Memory(queue, x, program.memory) for name, x in program.buffers.items()}
    arrays = {
        name: buffers[x.buffer].view(x.window) for name, x in program.used_arguments().items()
    }
    results = {
        name: buffers[x.buffer].view(x.window) if x else binding.Array(queue)
        for name, x in program.outputs.items()
    }
    arguments = [binding.Argument(name.encode(), x.handle) for name, x in arrays.items()]
    outputs = [Output(name.encode(), pointer(x.handle)) for name, x in results.items()]
    binding.call(
        "ag_eval_outputs",
        queue.handle,
        "\n".join(program.statements).encode(),
        *device.counted(binding.Argument, arguments),
        None,
        *device.counted(Output, outputs),
    )
    wanted = {name: x.copy() for name, x in program.buffers.items()}
    for name, place in program.outputs.items():
        assert_same(name, device.download(results[name]), expected.values[name])
        if place:
            place.window.of(wanted[place.buffer])[...] = expected.values[name]
    for name, buffer in buffers.items():
        assert_same(name, buffer.contents(), wanted[name])


def run_as_calls(program, expected, queue):
    """Assignments change the arguments. An array is released after its last use, or else reused."""
    calls, random = Calls(queue), Random(program.seed)
    copies, variables = {}, {}
    for name, x in program.used_arguments().items():
        copies[name] = Memory(queue, program.buffers[x.buffer], program.memory)
        variables[name] = Value(calls, copies[name].view(x.window))
        if random.random() < 0.3:
            del copies[name]
    functions = calls.names() | TYPE_NAMES
    words = [set(re.findall(r"\w+", statement)) for statement in program.statements]
    for i, statement in enumerate(program.statements):
        exec(statement, functions, variables)
        live = set(program.outputs).union(*words[i + 1 :])
        for name in sorted(variables.keys() - live):
            if variables[name].is_alone and random.random() < 0.5:
                calls.spares.append(variables[name])
            del variables[name]
        if random.random() < 0.04:
            binding.call("ag_queue_flush", queue.handle)
    calls.spares.clear()
    for name in program.outputs:
        assert_same(name, device.download(variables[name]), expected.values[name])
    for name, buffer in copies.items():
        assert_same(f"the memory of {name}", buffer.contents(), expected.copies[name])


def find_failure(program, expected, run, queue):
    """The second run finds its schedule in a cache."""
    try:
        for _ in range(2):
            run(program, expected, queue)
    except (AssertionError, RuntimeError) as failure:
        return str(failure)
    return None


def simpler_programs(program):
    statements, outputs = program.statements, program.outputs
    for count in range(1, len(statements)):
        last = re.match(r"\w+", statements[count - 1])[0]
        yield dataclasses.replace(program, statements=statements[:count], outputs={last: None})
    for name, place in outputs.items():
        yield dataclasses.replace(program, outputs={k: v for k, v in outputs.items() if k != name})
        if place:
            yield dataclasses.replace(program, outputs=outputs | {name: None})
    for i in reversed(range(len(statements))):
        yield dataclasses.replace(program, statements=statements[:i] + statements[i + 1 :])


def shrink(program, failure, plain_queue, run, queue):
    """Drops statements and outputs for as long as the program still fails."""
    candidates = simpler_programs(program)
    while simpler := next(candidates, None):
        try:
            found = find_failure(simpler, Expected(simpler, plain_queue), run, queue)
        except Ambiguous:
            continue
        if found:
            program, failure, candidates = simpler, found, simpler_programs(simpler)
    return program, failure


def write_program(seed, queue):
    writer = Writer(Random(seed), queue)
    while not writer.statements:
        writer.write()
    outputs = writer.choose_outputs()
    memory = writer.random.choice(["private", "private", "known", "borrowed"])
    return Program(seed, writer.statements, writer.buffers, writer.arguments, outputs, memory)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0, help="of the first case; each has its own")
    parser.add_argument("--verbose", action="store_true", help="print each program before it runs")
    parser.add_argument("--text", action="store_true", help="only as text, which compiles least")
    arguments = parser.parse_args()
    faulthandler.enable()
    plain = binding.Queue(arguments.device)
    deferred = binding.Queue(arguments.device, deferred=True)
    ways = {
        "as text": (run_as_text, plain),
        "as deferred text": (run_as_text, deferred),
        "as calls": (run_as_calls, plain),
        "as deferred calls": (run_as_calls, deferred),
    }
    if arguments.text:
        ways = {"as text": ways["as text"]}
    tally = collections.Counter()
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        program = write_program(seed, plain)
        if arguments.verbose:
            print(f"seed {seed}", program, sep="\n", flush=True)
        expected = Expected(program, plain)
        tally.update(programs=1, statements=len(program.statements))
        for way, (run, queue) in ways.items():
            if failure := find_failure(program, expected, run, queue):
                tally["FAILED"] += 1
                program, failure = shrink(program, failure, plain, run, queue)
                print(f"seed {seed}, {way}: {failure}", program, sep="\n", flush=True)
                break
    gc.collect()
    for queue in plain, deferred:
        binding.call("ag_queue_flush", queue.handle)
        binding.call("ag_queue_trim", queue.handle)
        assert device.bytes_in_use(queue) == 0, "memory is still in use"
    print(", ".join(f"{count} {kind}" for kind, count in sorted(tally.items())))
    return 1 if tally["FAILED"] else 0


if __name__ == "__main__":
    sys.exit(main())
