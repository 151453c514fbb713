"""Random shapes, data, and strided windows onto flat buffers."""

import math
from dataclasses import dataclass

import numpy as np

TYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
TYPES += ["float16", "float32", "float32", "float32", "float64", "float64"]
TYPES += ["complex64", "complex128"]

# Around the sizes of vectors, tiles and groups.
EXTENTS = [1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 16, 17, 31, 32, 33, 64, 100, 129, 257, 1024, 4099]
MOST_ELEMENTS = 60000


def random_shape(random):
    while True:
        shape = random.choices(EXTENTS, k=random.choice([0, 1, 1, 2, 2, 2, 3, 3, 4, 6]))
        if shape and random.random() < 0.03:
            shape[random.randrange(len(shape))] = 0
        if math.prod(max(n, 1) for n in shape) <= MOST_ELEMENTS:
            return tuple(shape)


def shrunk(random, shape):
    """A shape that broadcasts to this one."""
    if random.random() < 0.6:
        return shape
    return tuple(random.choice([1, n]) for n in shape[random.randint(0, len(shape)) :])


def random_data(random, dtype, count):
    """Small whole numbers, so that there are ties and zeros, or the type's wider range."""
    source = np.random.default_rng(random.getrandbits(32))
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        parts = random_data(random, np.finfo(dtype).dtype, 2 * count)
        return np.nan_to_num(parts, nan=1, posinf=2, neginf=-2).view(dtype)
    if dtype.kind == "b" or random.random() < 0.4:
        least = 0 if dtype.kind in "bu" else -4
        return source.integers(least, 2 if dtype.kind == "b" else 5, count).astype(dtype)
    if dtype.kind in "iu":
        return source.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, True)
    values = source.normal(0, 3, count)
    if random.random() < 0.25:
        special = source.random(count) < 0.02
        values[special] = source.choice([np.nan, np.inf, -np.inf, -0.0], special.sum())
    return values.astype(dtype)


@dataclass
class Window:
    """buffer[run].reshape(block)[subscript].transpose(axes)"""

    run: slice
    block: tuple
    subscript: tuple
    axes: tuple

    def of(self, buffer):
        return buffer[self.run].reshape(self.block)[(*self.subscript, ...)].transpose(self.axes)

    def shifted(self, distance):
        run = slice(self.run.start + distance, self.run.stop + distance, 1)
        return Window(run, self.block, self.subscript, self.axes)


def random_window(random, shape):
    """Packed, or with gaps, flips and its axes in any order; and at any alignment."""
    is_packed = random.random() < 0.4
    order = list(range(len(shape)))
    if not is_packed and random.random() < 0.5:
        random.shuffle(order)
    block, subscript = [], []
    for extent in (shape[axis] for axis in order):
        steps = [1] if is_packed or extent == 0 else [1, 1, 1, -1, 2, -2, 3]
        step = random.choice(steps if math.prod(block) < MOST_ELEMENTS else steps[:4])
        margin = 0 if is_packed or extent == 0 else random.choice([0, 0, 1])
        block.append(max(margin + (extent - 1) * abs(step) + 1, 0))
        subscript.append(slice(margin, None, step) if step > 0 else slice(None, None, step))
        if step < 0 and margin:
            subscript[-1] = slice(None, 0, step)
    start = random.choice([0, 0, 0, 1, 2, 3, 16])
    axes = tuple(order.index(axis) for axis in range(len(shape)))
    return Window(slice(start, start + math.prod(block), 1), tuple(block), tuple(subscript), axes)
