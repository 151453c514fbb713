"""Writes random programs, a statement at a time. Those that the reference refuses are dropped."""

import contextlib
import math
from dataclasses import dataclass

import numpy as np
from chains import PAD_MODES
from layouts import Window, random_window
from reference import MOST_ELEMENTS, Ambiguous, Reference, require

SHORT, LONG = [1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 16, 17], [32, 33, 64, 100, 129, 257, 1024, 4099]
TYPES = ["float32"] * 6 + ["float64", "float64", "int32", "int64", "float16", "complex64", "uint8"]


@dataclass
class Argument:
    """A window onto a flat buffer, which other arguments may share."""

    buffer: str
    window: Window


def subscript(items):
    return f"[{', '.join(items) or '...'}]"


class Writer:
    def __init__(self, random, queue):
        self.random, self.reference = random, Reference(queue)
        self.statements, self.buffers, self.arguments = [], {}, {}
        self.most_elements = random.choice([100, 2000, 2000, 50000])
        self.dtype = random.choice(TYPES)
        self.recent = []

    def value(self, name):
        return self.reference.variables[name]

    def any_shape(self):
        while True:
            ndim = self.random.choice([1, 1, 2, 2, 2, 3, 3, 4])
            shape = tuple(self.random.choices(SHORT + LONG * 2, k=ndim))
            if self.most_elements / 50 <= math.prod(shape) <= self.most_elements:
                return shape

    def any_type(self):
        return self.dtype if self.random.random() < 0.8 else self.random.choice(TYPES)

    def new_buffer(self, dtype, length):
        """Small whole numbers or quarters, whose sums are exact, or any."""
        source = np.random.default_rng(self.random.getrandbits(32))
        data = source.integers(0 if dtype == "uint8" else -4, 5, length)
        if np.dtype(dtype).kind in "fc" and self.random.random() < 0.4:
            data = data / 4 if self.random.random() < 0.5 else source.normal(size=length)
        name = f"buffer{len(self.buffers)}"
        self.buffers[name] = (data + 1j * data[::-1] if dtype == "complex64" else data).astype(
            dtype
        )
        return name

    def window_onto(self, shape, dtype, taken=()):
        """In a buffer that is already read, if one is large enough, or else in a new one."""
        window = random_window(self.random, shape)
        for name, buffer in self.buffers.items():
            suits = buffer.dtype == dtype and len(buffer) >= window.run.stop and name not in taken
            if suits and self.random.random() < 0.3:
                return Argument(name, window)
        return Argument(self.new_buffer(dtype, window.run.stop + 3), window)

    def new_argument(self, shape, dtype):
        name = f"a{len(self.arguments)}"
        self.arguments[name] = argument = self.window_onto(shape, dtype)
        self.reference.variables[name] = argument.window.of(self.buffers[argument.buffer].copy())
        self.recent.append(name)
        return name

    def pick(self, least_ndim=0):
        names = [name for name in self.recent if self.value(name).ndim >= least_ndim]
        if not names:
            return self.new_argument((self.any_shape() + (3, 2))[: max(least_ndim, 2)], self.dtype)
        return names[-1 - min(int(self.random.expovariate(0.6)), len(names) - 1)]

    def pick_axis(self, least_ndim=1):
        name = self.pick(least_ndim)
        axis = self.random.randrange(self.value(name).ndim)
        return name, axis, self.value(name).shape[axis]

    def fitting(self, shape, fits=None):
        """A name whose array broadcasts to this shape, or whose shape `fits` accepts."""

        def broadcasts(other):
            pairs = zip(other[::-1], shape[::-1], strict=False)
            return len(other) <= len(shape) and all(n in (1, m) for n, m in pairs)

        names = [name for name in self.recent if (fits or broadcasts)(self.value(name).shape)]
        if names and (len(self.arguments) > 6 or self.random.random() < 0.75):
            return self.random.choice(names)
        if not fits and self.random.random() < 0.3:
            shape = tuple(self.random.choice([1, n]) for n in shape)
        return self.new_argument(shape, self.any_type())

    def add(self, statement):
        self.reference.run(statement)
        self.statements.append(statement)

    def bind(self, expression):
        is_rebound = self.random.random() < 0.1 and self.recent
        name = self.random.choice(self.recent) if is_rebound else f"t{len(self.statements)}"
        self.add(f"{name} = {expression}")
        self.recent = [other for other in self.recent if other != name] + [name]
        return name

    def small_whole(self, name, dtype="float32"):
        """Numbers from 0 to 4."""
        x = f"real({name})" if self.value(name).dtype.kind == "c" else name
        return f"astype(astype({x}, int32) % 5, {dtype})"

    def combine(self, a, b, dtypes):
        forms = ["{} + {}", "{} - {}", "multiply({}, {})"]
        if all(dtype.kind != "c" for dtype in dtypes):
            forms += ["{} * {}", "{} * 2 - {}", "maximum({}, {})", "where({0} < {1}, {1}, {0} + 1)"]
            require(all(dtype.kind != "b" for dtype in dtypes))
        return self.random.choice(forms).format(a, b)

    def binary(self):
        a = self.pick()
        b = self.fitting(self.value(a).shape)
        a, b = self.random.sample([a, b], 2)
        self.bind(self.combine(a, b, [self.value(a).dtype, self.value(b).dtype]))

    def total(self):
        """Makes much of the program live, and one kernel too small for it."""
        x = self.pick()
        shape = self.value(x).shape
        names = [name for name in self.recent if self.value(name).shape == shape]
        self.bind(" + ".join(names[-60:]))

    def unary(self):
        x = self.pick()
        forms = {
            "c": ["real({})", "imag({})", "abs({})"],
            "f": ["exp(sin({}))", "tanh({})", "sqrt(abs({}))", "{} * 0.3 + 1.7", "floor({})"],
            "b": ["astype({}, float32)"],
        }.get(self.value(x).dtype.kind, ["{} * 3 + 1", "{} % 7", "astype({} % 9, float64)"])
        if self.value(x).dtype.kind == "f":
            forms += ["divide({0}, {0} * {0} + 1)", "astype({}, float32)", "{} > 0"]
        self.bind(self.random.choice(forms).format(x))

    def any_range(self, extent):
        forms = [":", ":", "1:", ":-1", "1:-1", "::2", "1::2", "::-1", "-2::-3"]
        start = self.random.randrange(extent + 1)
        return self.random.choice([*forms, f"{start}:", f":{start}"] if extent > 2 else forms[:1])

    def any_subscript(self, shape, may_add_axis=False):
        items = []
        for extent in shape:
            if may_add_axis and self.random.random() < 0.1:
                items.append("None")
            is_single = extent and self.random.random() < 0.15
            items.append(
                str(self.random.randrange(-extent, extent)) if is_single else self.any_range(extent)
            )
        return subscript(items)

    def slice(self):
        x = self.pick(1)
        self.bind(x + self.any_subscript(self.value(x).shape, may_add_axis=True))

    def transpose(self):
        x = self.pick(2)
        ndim = self.value(x).ndim
        self.bind(f"transpose({x}, {tuple(self.random.sample(range(ndim), ndim))})")

    def reshape(self):
        x, axis, extent = self.pick_axis()
        shape = self.value(x).shape
        factor = self.random.choice([n for n in range(1, 9) if extent % n == 0])
        split = (*shape[:axis], factor, extent // factor, *shape[axis + 1 :])
        merged = (*shape[:axis], math.prod(shape[axis : axis + 2]), *shape[axis + 2 :])
        self.bind(f"reshape({x}, {self.random.choice([split, merged, shape[::-1], (-1,)])})")

    def repeating_view(self):
        x, axis, extent = self.pick_axis()
        window = self.random.randint(1, max(min(extent, 9), 1))
        shape = tuple(3 if n == 1 else n for n in self.value(x).shape)
        forms = [f"sliding_window_view({x}, {window}, axis={axis})"] * 2
        forms += [f"broadcast_to({x}, {(2, *shape)})", f"diagonal({x}, {window - 2})"]
        self.bind(self.random.choice(forms))

    def stencil(self):
        x, axis, extent = self.pick_axis()
        reach = self.random.choice([1, 1, 2, 3, 20])
        require(extent > reach and self.value(x).dtype.kind != "b")
        parts = [f"{n}:{n - reach or ''}" for n in range(reach + 1)]
        self.bind(" - ".join(x + subscript([":"] * axis + [part]) for part in parts))

    def pairs(self):
        a, b = self.pick(1), self.pick(1)
        b = self.random.choice([a, b])
        require(self.value(a).size * len(self.value(b)) <= MOST_ELEMENTS)
        require(self.value(a).shape[1:] == self.value(b).shape[1:])
        dtypes = [self.value(a).dtype, self.value(b).dtype]
        self.bind(self.combine(f"{a}[:, None]", f"{b}[None]", dtypes))

    def rolled(self, x):
        ndim = self.value(x).ndim
        axes = tuple(self.random.sample(range(ndim), self.random.randint(1, min(ndim, 2))))
        shifts = tuple(self.random.choice([1, -1, 2, self.random.randint(-99, 99)]) for _ in axes)
        if self.random.random() < 0.1:
            return f"roll({x}, {shifts[0]}, None)"
        return f"roll({x}, {shifts}, {axes})"

    def roll(self):
        x = self.pick(1)
        self.bind(" + ".join(self.rolled(x) for _ in range(self.random.choice([1, 1, 2, 4, 9]))))

    def pad(self):
        x = self.pick(1)
        choices = [0, 0, 1, 1, 2, 3] + [70] * (self.value(x).size < 200)
        widths = tuple(tuple(self.random.choices(choices, k=2)) for _ in self.value(x).shape)
        padded = [n + sum(pair) for pair, n in zip(widths, self.value(x).shape, strict=True)]
        require(math.prod(padded) <= MOST_ELEMENTS)
        mode = self.random.choice(PAD_MODES + ["constant"])
        # Before 2.0, NumPy reflects and wraps wide borders of unequal widths in its own way.
        is_wide = any(max(pair) >= n for pair, n in zip(widths, self.value(x).shape, strict=True))
        require(not is_wide or mode in ("constant", "edge") or np.__version__ >= "2")
        self.bind(f"pad({x}, {widths}, mode='{mode}')")

    def join(self):
        x, axis, _ = self.pick_axis()
        shape, stacks = self.value(x).shape, self.random.random() < 0.4

        def fits(other):
            if stacks or len(other) != len(shape):
                return other == shape
            return other[:axis] + other[axis + 1 :] == shape[:axis] + shape[axis + 1 :]

        count = self.random.choices([1, 2, 5, 11, 70], [8, 4, 4, 2, 1])[0]
        require(count * self.value(x).size <= MOST_ELEMENTS)
        parts = [x] + [self.fitting(shape, fits) for _ in range(count)]
        self.random.shuffle(parts)
        parts = [self.rolled(name) if self.random.random() < 0.2 else name for name in parts]
        self.bind(f"{'stack' if stacks else 'concatenate'}([{', '.join(parts)}], axis={axis})")

    def triangle(self):
        function = self.random.choice(["tril", "triu"])
        self.bind(f"{function}({self.pick(2)}, {self.random.randint(-2, 2)})")

    def gather(self):
        x, axis, extent = self.pick_axis()
        require(extent and self.value(x).size and self.value(x).dtype.kind != "c")
        if self.random.random() < 0.3:
            places = self.bind(f"argmax({x}, axis={axis}, keepdims=True)")
            self.bind(f"take_along_axis({x}, {places}, axis={axis})")
            return
        if self.random.random() < 0.5:
            name = by = self.new_argument(self.random.choice([(7,), (2, 3), (extent,)]), "int32")
        else:
            name = self.pick()
            by = self.small_whole(name, self.random.choice(["int32", "int64"]))
        require(self.value(x).size // extent * self.value(name).size <= MOST_ELEMENTS)
        mode = self.random.choice(["wrap", "clip"])
        self.bind(f"take({x}, {by} * {extent // 3 + 1} - 1, axis={axis}, mode='{mode}')")

    def source(self):
        shape, dtype = self.value(self.pick(2)).shape, self.any_type()
        start, step = self.random.randint(0, 3), self.random.choice([1, 1, 2])
        seed = self.random.randint(1, 3)
        forms = [
            f"arange({start}, {start + step * shape[-1]}, {step}, dtype=int32)",
            f"eye({shape[-2]}, {shape[-1]}, {start - 1}, dtype={dtype})",
            f"full({shape}, {start}, dtype={dtype})",
            f"integers(0, 9, {shape}, dtype=int32, seed={seed}, stream=0)",
            f"standard_normal({shape}, dtype=float32, seed={seed}, stream=0)",
        ]
        self.bind(self.random.choice(forms))

    def reduce(self):
        x, axis, _ = self.pick_axis()
        ndim = self.value(x).ndim
        function = self.random.choice(
            ["sum"] * 5 + ["mean", "mean", "var", "max", "min", "argmin", "any"]
        )
        require(self.value(x).size and (function == "sum" or self.value(x).dtype.kind != "c"))
        if function != "argmin" and self.random.random() < 0.3:
            axis = tuple(sorted(self.random.sample(range(ndim), self.random.randint(1, ndim))))
        keepdims = self.random.random() < 0.6
        form = f"{function}({{}}, axis={axis}, keepdims={keepdims})"
        try:
            result = self.bind(form.format(x))
        except Ambiguous:
            result = self.bind(form.format(self.small_whole(x)))
        if keepdims and self.random.random() < 0.7:
            self.bind(self.combine(x, result, [self.value(x).dtype, self.value(result).dtype]))

    def opaque(self):
        x, axis, _ = self.pick_axis()
        length, whole = self.value(x).shape[-1], self.small_whole(x)
        require(self.value(x).size and length <= 300)
        matrix = self.fitting((length, 3), lambda shape: shape[:1] == (length,) and len(shape) < 3)
        require(self.value(x).size * self.value(matrix).size <= MOST_ELEMENTS * length**2)
        kernel = self.small_whole(self.fitting((length,), lambda shape: shape == (length,)))
        circular = f"astype(rint(real(ifft(fft({whole}) * fft({kernel})))), float32)"
        product = f"{whole} @ {self.small_whole(matrix)}"
        self.bind(self.random.choice([product, circular, f"cumsum({x}, axis={axis})"]))

    def assign(self):
        x = self.pick(1)
        target = self.value(x)
        require(target.dtype.kind != "b")
        part = self.any_subscript(target.shape) if self.random.random() < 0.75 else ""
        shape = eval(f"x{part}", {"x": target}).shape
        others = [self.any_subscript(target.shape) for _ in range(8)]
        others = [x + other for other in others if eval(f"x{other}", {"x": target}).shape == shape]
        choice = self.random.random()
        if choice < 0.2:
            value = str(self.random.randint(0, 3))
        elif choice < 0.55 and others:
            value = self.random.choice(["{}", "{} + 1", f"{{}} - {others[-1]}"]).format(others[0])
        elif choice < 0.65 and shape:
            value = f"roll({x}{part}, 1, 0)"
        else:
            value = self.fitting(shape)
            require(np.can_cast(self.value(value).dtype, target.dtype))
        operators = ["+=", "-="] + ["*="] * (target.dtype.kind != "c") + ["="] * 4 * bool(part)
        self.add(f"{x}{part} {self.random.choice(operators)} {value}")

    def write(self):
        kinds = [self.binary] * 6 + [self.unary, self.reduce, self.slice] * 3 + [self.assign] * 4
        kinds += [self.roll, self.pad, self.join, self.transpose, self.reshape, self.stencil] * 2
        kinds += [self.repeating_view, self.pairs, self.triangle, self.gather, self.source]
        kinds = self.random.sample([*kinds, self.opaque], self.random.choice([4, 10, len(kinds)]))
        length = self.random.choices([2, 4, 8, 16, 40, 300], [10, 10, 20, 10, 10, 1])[0]
        self.most_elements = min(self.most_elements, 2000000 // length)
        self.new_argument(self.any_shape(), self.dtype)
        for _ in range(4 * length):
            try:
                self.random.choice([*kinds, self.binary])()
            except Ambiguous:
                continue
            if len(self.statements) >= length:
                break
        if length > 8:
            with contextlib.suppress(Ambiguous):
                self.total()

    def choose_outputs(self):
        """Each name's place: None for a new array, or a window. No two share a buffer."""
        outputs = {}
        bound = [
            name
            for name in self.recent
            if any(s.startswith((f"{name} ", f"{name}[")) for s in self.statements)
        ]
        count = self.random.choice([0, 1, 1, 2, 3, 4, 40])
        for name in bound[-1:] + self.random.sample(bound, min(count, len(bound))):
            x = self.value(name)
            taken = [place.buffer for place in outputs.values() if place]
            same = [
                place
                for place in self.arguments.values()
                if place.buffer not in taken
                and self.buffers[place.buffer].dtype == x.dtype
                and place.window.of(self.buffers[place.buffer]).shape == x.shape
            ]
            choice = self.random.random()
            if name in outputs or choice < 0.3:
                outputs.setdefault(name, None)
            elif choice < 0.85 and same:
                own = self.arguments.get(name)
                place = own if own in same else self.random.choice(same)
                is_shifted = choice < 0.4 and place.window.run.stop < len(
                    self.buffers[place.buffer]
                )
                outputs[name] = Argument(place.buffer, place.window.shifted(int(is_shifted)))
            else:
                outputs[name] = self.window_onto(x.shape, x.dtype.name, taken)
        return outputs
