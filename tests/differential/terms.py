"""Random expressions whose every step has one right answer, each with NumPy's value."""

from dataclasses import dataclass

import numpy as np
from layouts import TYPES, random_data, random_window, shrunk

REAL, ANY = "biuf", "biufc"

# A template, and the kinds of operand on which both libraries must agree to the bit. Where NumPy
# has no such operation, anygpu must refuse it too.
UNARY = [
    *((text, ANY) for text in ["-A", "~A", "conj(A)", "real(A)", "imag(A)", "logical_not(A)"]),
    *((text, ANY) for text in ["isnan(A)", "isinf(A)", "isfinite(A)"]),
    *((text, REAL) for text in ["abs(A)", "sqrt(A)", "square(A)", "sign(A)"]),
    *((text, "f") for text in ["floor(A)", "ceil(A)", "trunc(A)", "rint(A)", "reciprocal(A)"]),
]
BINARY = [
    *((f"A {sign} B", ANY) for sign in ["+", "+", "+", "-", "-", "==", "!=", "&", "|", "^"]),
    *((f"A {sign} B", REAL) for sign in ["*", "*", "*", "//", "%", "<", "<=", ">", ">="]),
    *((f"A {sign} B", REAL) for sign in ["<<", ">>"]),
    *((f"logical_{name}(A, B)", ANY) for name in ["and", "or", "xor"]),
    *((f"{name}(A, B)", REAL) for name in ["fmod", "maximum", "minimum"]),
    ("A / B", REAL),
]
NUMBERS = [0, 1, 2, 3, 7, 100, 0.5, -1.25, 0.1, 1e-3, True, 2j]


class Undefined(Exception):
    """NumPy refuses these types."""


@dataclass
class Term:
    text: str
    value: object

    @property
    def kind(self):
        return np.asarray(self.value).dtype.kind


def weak_where(condition, a, b):
    """NumPy 1's takes a plain number as a 64-bit one."""
    dtype = (np.zeros((), a.dtype) * b).dtype
    return np.where(condition, a.astype(dtype), np.asarray(b).astype(dtype))


NAMES = vars(np) | vars(np.fft)
if np.__version__.startswith("1."):
    NAMES["where"] = weak_where


def apply(template, *terms):
    """The template with A, B and C filled in. NumPy evaluates the same words."""
    names = dict(zip("ABC", terms, strict=False))
    text = "".join(f"({names[c].text})" if c in names else c for c in template)
    try:
        value = eval(template, NAMES, {k: t.value for k, t in names.items()})
    except TypeError as error:
        raise Undefined(text) from error
    return Term(text, np.asarray(value))


@dataclass
class Input:
    buffer: np.ndarray
    window: object


class Builder:
    """Makes terms, and the inputs that they read."""

    def __init__(self, random):
        self.random = random
        self.inputs = {}
        self.types = random.choices(TYPES, k=random.choice([1, 1, 2, 3]))

    def array(self, shape, dtype=None):
        window = random_window(self.random, shape)
        dtype = dtype or self.random.choice(self.types)
        buffer = random_data(self.random, dtype, window.run.stop + self.random.choice([0, 40]))
        name = f"x{len(self.inputs)}"
        self.inputs[name] = Input(buffer, window)
        return Term(name, window.of(buffer))

    def leaf(self, shape):
        """Maybe a second view of memory that is read already."""
        known = [Term(name, x.window.of(x.buffer)) for name, x in self.inputs.items()]
        known = [term for term in known if term.value.shape == shape]
        if not known or self.random.random() < 0.6:
            return self.array(shape)
        views = ["A", "A"] + ["flip(A)", "A[..., ::-1]"] * (len(shape) > 0)
        views += ["A.T"] * (shape == shape[::-1])
        return apply(self.random.choice(views), self.random.choice(known))

    def operand(self, shape, depth):
        if self.random.random() < 0.25:
            number = self.random.choice(NUMBERS)
            return Term(repr(number), number)
        return self.term(shrunk(self.random, shape), depth)

    def operation(self, table, *terms):
        """Mostly one that is defined, so that few cases end in a refusal."""
        kinds = {term.kind for term in terms}
        templates = [template for template, allowed in table if kinds <= set(allowed)]
        while True:
            try:
                return apply(self.random.choice(templates), *terms)
            except Undefined:
                if self.random.random() < 0.05:
                    raise

    def cast(self, term):
        """NumPy leaves it open what a float out of range becomes."""
        dtype = np.dtype(self.random.choice(TYPES))
        if term.kind in "fc" and dtype.kind in "iu":
            term = apply("where(abs(real(A)) < 100, abs(real(A)), 0)", term)
        elif term.kind == "c" and dtype.kind == "f":
            term = apply("real(A)", term)
        return apply(f"A.astype('{dtype}')", term)

    def term(self, shape, depth):
        if depth == 0:
            return self.leaf(shape)
        choice = self.random.random()
        first = self.term(shape, depth - 1)
        if choice < 0.2:
            return self.operation(UNARY, first)
        if choice < 0.3:
            return self.cast(first)
        second = self.operand(shape, self.random.randrange(depth))
        if choice < 0.4:
            mask = self.term(shrunk(self.random, shape), 0)
            return apply("where(C, A, B)", first, second, mask)
        pair = [first, second]
        self.random.shuffle(pair)
        return self.operation(BINARY, *pair)
