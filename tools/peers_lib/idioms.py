"""Short expressions that programs are made of, and those that the command line gives."""

import ast
import re
import typing
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .records import Case, Input, Kind
from .sweeps import C64, F16, F64, I32, K, M, Shape, case, matrices, shrunk

SOFTMAX = "t = exp(a - max(a, axis=-1, keepdims=True)); t / sum(t, axis=-1, keepdims=True)"
LAYER_NORM = (
    "(a - mean(a, axis=-1, keepdims=True)) / sqrt(var(a, axis=-1, keepdims=True) + 1e-5) * b + c"
)
LAPLACIAN = "roll(a, 1, 0) + roll(a, -1, 0) + roll(a, 1, 1) + roll(a, -1, 1) - 4*a"
NEAREST = "argmin(sum((a[:, None] - b)**2, axis=2), axis=1)"
FORCES = (
    "d = a[None] - a[:, None]; r2 = sum(d*d, axis=-1) + 0.01; "
    "sum(d * (b / (r2 * sqrt(r2)))[:, :, None], axis=1)"
)


def fused(text: str, *shapes: Shape, **options: Any) -> Case:
    return case(text, *shapes, fusible=True, **options)


def with_b(one: Case, b: Input) -> Case:
    return replace(one, inputs=(one.inputs[0], b, *one.inputs[2:]))


def spelled(one: Case, for_peers: str) -> Case:
    return replace(one, peer_expression=for_peers)


def idioms(side: int) -> Iterator[tuple[str, float, Case]]:
    """Each with its label, which starts with its number, and its target on a GPU."""
    square, product = (4096, 4096), "a @ b"
    yield "1", 0.97, spelled(fused(SOFTMAX, (32 * K, 2048)), "softmax(a)")
    yield "2", 0.97, spelled(fused(LAYER_NORM, (64 * K, 1000), 1000), "layer_norm(a, b, c)")
    yield "3", 1, fused("(a - mean(a, axis=0)) / std(a, axis=0)", (M, 64))
    yield "4", 0.97, fused("sum(a*b) / sqrt(sum(a*a) * sum(b*b))", 64 * M)
    yield "5", 0.97, fused(LAPLACIAN, (8192, 8192))
    yield "6", 0.97, fused("f = a*b; f[1:] - f[:-1]", 64 * M)
    yield "7", 0.97, fused("concatenate([a*2, b+1])", 32 * M)
    yield "8", 1, with_b(fused("a[b] * c", M, 32 * M), Input(I32, (32 * M,), "indices"))
    yield "9", 3, fused(NEAREST, (256 * K, 16), (256, 16))
    yield "10", 1.5, fused(FORCES, (16 * K, 3), 16 * K)
    yield "11", 1.6, fused("cumsum(a*b)", 64 * M)
    yield "12", 2.5, fused("mean(abs(rfft(a*b))**2, axis=0)", (64 * K, 1024), 1024)
    response = Input(C64, (side, side // 2 + 1), "spectrum")
    yield "13", 2, with_b(case("irfft2(rfft2(a) * b)", (side, side)), response)
    yield "14", 2, case(product, square)
    yield "14 complex64", 2, case(product, square, dtype=C64)
    yield "15", 3, case("a.T @ a", (128 * K, 1024))
    yield "16", 1, fused("tanh(a @ b + c)", (16 * K, 1024), (1024, 4096), 4096, dtype=F16)
    yield "17", 2.5, spelled(case("convolve(a, b, 'same')", square, (7, 7)), "convolve_image(a, b)")
    yield "18", 5, case("median(a)", 32 * M)
    counts = case("bincount(a, minlength=256)", 64 * M, dtype=I32, kind="bytes")
    yield "19", 3, spelled(counts, "count_labels(a, 256)")
    yield "20", 1.1, case("sort(a)", 64 * M)
    yield "21", 2, matrices("cholesky", 2 * K, 128)
    yield "22", 3, case("qr(a)", (500_000, 64))
    yield "23", 2, spelled(case("svdvals(a)", (100_000, 256)), "singular_values(a)")
    yield "24", 1.4, matrices("inv", 1, 4096)
    for dtype, share in (F16, 0.6), (F64, 0.8):
        yield f"25 {dtype}", share, replace(case(product, square, dtype=dtype), is_portable=True)


NUMBERS = range(1, 26)


def chosen(numbers: list[int], is_small: bool) -> Iterator[Case]:
    for label, target, one in idioms(side=12 if is_small else 4096):
        if int(label.split()[0]) in numbers:
            named = replace(one, name=f"idiom {label}", family="idioms", target=target)
            yield shrunk(named) if is_small else named


def read_input(word: str) -> tuple[str, Input]:
    kinds = "|".join(typing.get_args(Kind))
    extent = r"[1-9]\d*[KM]?"
    found = re.fullmatch(rf"(\w+)=(\w*)\[({extent}(?:, *{extent})*)\](?::({kinds}))?", word)
    if not found:
        raise ValueError(
            f"{word!r} is not an input such as a=float32[64K,1000] or i=int32[9]:bytes"
        )
    name, dtype, extents, kind = found.groups()
    shape = (int(n.rstrip("KM")) * {"K": K, "M": M}.get(n[-1], 1) for n in extents.split(","))
    return name, Input(dtype or "float32", tuple(shape), typing.cast(Kind, kind or "general"))


def ad_hoc(words: list[str]) -> Case:
    """An expression, and then its inputs."""
    text, inputs = words[0], dict(map(read_input, words[1:]))
    if not inputs:
        raise ValueError(f"{text!r} needs its inputs after it, such as a=float32[1M]")
    try:
        ast.parse(text)
    except SyntaxError as error:
        raise ValueError(f"{text!r} is not an expression: {error.msg}") from error
    arrays, names = tuple(inputs.values()), " ".join(inputs)
    return Case(" ".join(words), text, arrays, "expressions", is_fusible=True, names=names)
