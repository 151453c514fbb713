"""The cases around those of `anygpu bench`: other sizes, types, layouts and axes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .programs import user_kernels
from .records import Case, Input, Kind, dimensions, names_in

K, M = 1 << 10, 1 << 20
F16, F32, F64, C64, C128 = "float16", "float32", "float64", "complex64", "complex128"
I8, I32, I64 = "int8", "int32", "int64"
FUSED = "exp(-a*a)*sin(b) + 0.5*c"
FILTER = "ifft(fft(a) * b)"
TAKE = "take(a, b, axis=0, mode='clip')"

Shape = int | tuple[int, ...]


def case(
    text: str, *shapes: Shape, dtype: str = F32, kind: Kind = "general", fusible: bool = False
) -> Case:
    """The last shape serves the remaining inputs too. `kind` is a's."""
    count = len(names_in(text))
    given = [(shape,) if isinstance(shape, int) else shape for shape in shapes]
    inputs = [Input(dtype, shape) for shape in (given + given[-1:] * count)[:count]]
    inputs[0] = replace(inputs[0], kind=kind)
    if text == TAKE:
        inputs[1] = Input(I64, inputs[1].shape, "indices")
    name = f"{text} {dtype} {','.join(map(dimensions, given))}"
    return Case(name, text, tuple(inputs), is_fusible=fusible)


def rows(total: int, length: int) -> tuple[int, int]:
    return max(total // length, 1), length


def matrices(routine: str, count: int, n: int, dtype: str = F32) -> Case:
    """A count of 1 is no batch."""
    batch = (count,) if count > 1 else ()
    if routine == "solve":
        return case("solve(a, b)", (*batch, n, n), (*batch, n, 1), dtype=dtype)
    kinds: dict[str, Kind] = {"cholesky": "definite", "eigh": "symmetric"}
    return case(f"{routine}(a)", (*batch, n, n), dtype=dtype, kind=kinds.get(routine, "general"))


def elementwise(n: int, side: int) -> Iterator[Case]:
    yield from (case("a + b", size) for size in (n // 64 + 7, n // 4 - 3, n - 5))
    yield from (case("a + b", n, dtype=t) for t in (F16, F64, C64, I8, I32))
    yield from (case(FUSED, n, dtype=t, fusible=True) for t in (F16, F64))
    yield case(FUSED, n - 5, fusible=True)
    yield from (case(text, n) for text in ("a[1:] + b[1:]", "a[1:] + b[:-1]", "a[::2] + b[::2]"))
    yield from (case("a[1:] + b[:-1]", n, dtype=t) for t in (F16, I8))
    yield from (case(text, n) for text in ("a[::-1] + b", "where(a > 0, a, b)", "a / b", "tanh(a)"))
    yield from (case(text, n // 2, dtype=C64) for text in ("a * b", "abs(a)", "exp(a)"))
    yield case("a // (b + 1)", n, dtype=I32)
    yield case("a[1:-1, 1:-1] + a[2:, 1:-1] + a[1:-1, 2:]", (side, side), fusible=True)
    for shape in (side, side), (side - 1, side + 1), rows(n, 3):
        yield from (case("a + b", shape, other) for other in (shape[1], (shape[0], 1)))
    yield case("a * b", (side, 1), side)
    yield case("a + b", (side // 32, 255, side // 8), (255, 1))
    yield case("a[:, :3] + b[:, 1:]", rows(n, 4))
    yield case("a + b.T", (side - 1, side + 1), (side + 1, side - 1), fusible=True)
    yield from (case("a + b.T", (side, side), dtype=t) for t in (F16, F64, I8))
    yield from (case("copy(a.T)", s) for s in ((side, side), rows(n, 3), rows(n, 3)[::-1]))
    yield from (case("copy(a.swapaxes(1, 2))", (n // m**2, m, m)) for m in (4, 100))
    yield case("copy(a.swapaxes(0, 1))", (side // 16, side // 16, 250))


def reductions(n: int, side: int) -> Iterator[Case]:
    yield from (case("sum(a)", size) for size in (n // 64 + 7, n - 5))
    yield from (case("sum(a)", n, dtype=t) for t in (F16, F64, C64, I8, I32))
    yield from (case(text, n) for text in ("sum(a[1:])", "sum(a[::2])"))
    yield case("sum(a * b)", n - 5, fusible=True)
    for name in "max", "argmax", "mean", "var":
        yield case(f"{name}(a)", n)
        for shape, axis in ((side, side), 0), ((side, side), 1), (rows(n, 8), 1):
            yield case(f"{name}(a, axis={axis})", shape)
    yield from (case("max(a)", n, dtype=t) for t in (F16, I8))
    for length in 3, 17, 100, 1001, side + 1, n // 61, n // 3:
        yield from (case(f"sum(a, axis={axis})", rows(n, length)) for axis in (0, 1))
    for dtype in F16, F64:
        yield from (case(f"sum(a, axis={axis})", rows(n, 128), dtype=dtype) for axis in (0, 1))
    cube = (n // (255 * 500), 255, 500)
    yield from (case(f"sum(a, axis={axis})", cube) for axis in (1, (0, 2)))
    yield case("sum(a, axis=1)", (n // 15, 5, 3))
    yield case("sum(a * b, axis=1)", (side, side), side, fusible=True)


def scans() -> Iterator[Case]:
    yield from (case("cumsum(a)", size) for size in (M + 7, 64 * M - 5))
    yield from (case("cumsum(a)", 32 * M, dtype=t) for t in (F64, C64, I32, I64))
    yield case("cumsum(a[1:])", 64 * M)
    yield case("cumsum(a, axis=0)", (M, 2))
    for length in 3, 100, 4097, M:
        yield case("cumsum(a, axis=1)", rows(32 * M, length))
    for length in 100, 4097, M:
        yield case("cumsum(a, axis=0)", rows(32 * M, length))
    yield case("cumsum(a, axis=1)", (255, 256, 500))


def sorts() -> Iterator[Case]:
    for name in "sort", "argsort":
        yield from (case(f"{name}(a)", size) for size in (M + 7, 32 * M - 5))
        yield from (case(f"{name}(a)", 16 * M, dtype=t) for t in (F64, I32))
        yield from (case(f"{name}(a)", rows(8 * M, length)) for length in (16, 1000, 100_000))
    yield case("sort(a, axis=0)", (2048, 4096))


def indexing() -> Iterator[Case]:
    yield from (case(TAKE, size, 32 * M) for size in (1000, M, 32 * M))
    yield case(TAKE, M, 32 * M, dtype=F64)
    yield from (case(TAKE, rows(32 * M, length), 32 * M // length) for length in (3, 128, 1001))


def products() -> Iterator[Case]:
    yield from (case("a @ b", (n, n)) for n in (512, 1000, 2049, 4093))
    yield from (case("a @ b", (2049, 2049), dtype=t) for t in (F16, F64, C64, C128))
    yield from (
        case(text, (2048, 2048)) for text in ("a.T @ b", "a @ b.T", "a[1:, 1:] @ b[1:, 1:]")
    )
    for m, k, n in (M, 16, 16), (4 * M, 3, 3), (16, M, 16), (8192, 32, 8192), (8192, 8192, 8):
        yield case("a @ b", (m, k), (k, n))
    yield from (
        case("a @ b", shape, shape[1]) for shape in ((8192, 8192), (8191, 8193), (4 * M, 8))
    )
    yield case("a @ b", 8192, (8192, 8192))
    yield case("a @ b", 64 * M)


def batched_products(total: int, sides: Iterable[int]) -> Iterator[Case]:
    yield from (case("a @ b", (total // n**2, n, n)) for n in sides)
    for dtype in F64, C64:
        yield from (case("a @ b", (total // 2 // n**2, n, n), dtype=dtype) for n in (3, 16))
    yield from (case("a @ b", (total // n**2, n, n), (total // n**2, n, 1)) for n in (3, 32))


def batched_factorisations() -> Iterator[Case]:
    for routine in "inv", "solve", "det", "cholesky":
        yield from (matrices(routine, 8 * M // max(n, 4) ** 2, n) for n in (2, 5, 8, 17, 32, 64))
        yield matrices(routine, 32 * K, 12, F64)
    yield matrices("inv", 64 * K, 8, C64)
    # Some peers take these a matrix at a time, so the batches are short.
    for routine in "qr", "eigh", "svd":
        counts = {2: 4096, 5: 4096, 8: 4096, 17: 2048, 32: 1024, 64: 128}
        yield from (matrices(routine, count, n) for n, count in counts.items())
        yield matrices(routine, 2048, 12, F64)


def factorisations() -> Iterator[Case]:
    for routine in "inv", "solve", "cholesky", "qr":
        yield from (matrices(routine, 1, n, t) for n, t in ((257, F64), (2047, F32)))
    for routine in "eigh", "svd":
        yield from (matrices(routine, 1, n, t) for n, t in ((257, F64), (1001, F32)))
    yield matrices("solve", 1, 1024, C64)
    yield case("qr(a)", (64 * K, 64))


def transforms() -> Iterator[Case]:
    total = 16 * M
    powers = (8, 16, 64, 256, 2048, 4096, 8192, 16 * K, 64 * K, M, 16 * M)
    smooth, primes = (12, 100, 243, 1000, 3000, 10_000, 10**6), (17, 127, 4099, 65_537, 1_000_003)
    yield from (case("fft(a)", rows(total, n), dtype=C64) for n in (*powers, *smooth, *primes))
    yield from (case("ifft(a)", rows(total, n), dtype=C64) for n in (64, 1000, 16 * K, M))
    yield from (case("fft(a)", rows(total, n), dtype=C128) for n in (64, 1000, 1009, 4096, M))
    yield from (case("rfft(a)", rows(2 * total, n)) for n in (16, 1000, 1001, 4096, M))
    for n in 16, 1000, 4096, M:
        yield case("irfft(a)", rows(total, n // 2 + 1), dtype=C64, kind="spectrum")
    yield case("rfft(a)", rows(total, 1024), dtype=F64)
    yield from (case("fft(a, axis=0)", rows(total, n), dtype=C64) for n in (16, 4096, 256 * K))
    yield case("fft(a, axis=1)", (255, 256, 257), dtype=C64)
    yield case("fft(a[:, 1:])", rows(total, 1025), dtype=C64)
    for shape in (4096, 4096), (3000, 3000), (2039, 2039), (4096, 64, 64):
        yield case("fft2(a)", shape, dtype=C64)
    yield case("rfft2(a)", (4096, 4096))
    yield from (case("fftn(a)", (n, n, n), dtype=C64) for n in (256, 200))
    yield case("rfftn(a)", (300, 300, 300))


def signals() -> Iterator[Case]:
    total = 16 * M
    yield from (case("dct(a)", rows(total, n)) for n in (8, 64, 1000, 1001, 1009, 4096, 64 * K))
    yield case("dct(a)", rows(total, 1024), dtype=F64)
    yield case("idct(a)", rows(total, 1024))
    yield case("dct(a, axis=0)", (4096, 4096))
    yield from (case("dctn(a, axes=(-2, -1))", shape) for shape in ((4096, 4096), (256 * K, 8, 8)))
    yield from (case(FILTER, rows(total, n), n, dtype=C64) for n in (64, 1000, 1009, 4096, 64 * K))
    yield case(FILTER, rows(total, 1024), 1024, dtype=C128)


def cpu_elementwise(n: int) -> Iterator[Case]:
    yield from (case("a + b", n - 5, dtype=t) for t in (F32, F64, C64, I8))
    yield from (case(FUSED, n - 5, dtype=t, fusible=True) for t in (F32, F64))
    yield from (case(text, n) for text in ("a[1:] + b[:-1]", "a[::2] + b[::2]", "tanh(a)"))
    yield from (case("a + b", rows(n, length), length) for length in (3, 2047))
    yield case("a + b.T", (2047, 2047))


def cpu_reductions(n: int) -> Iterator[Case]:
    yield from (case("sum(a)", n - 5, dtype=t) for t in (F32, F64, I32))
    yield from (case(f"{name}(a)", n) for name in ("max", "argmax", "var"))
    for length in 8, 2047:
        yield from (case(f"sum(a, axis={axis})", rows(n, length)) for axis in (0, 1))


def cpu_linear_algebra() -> Iterator[Case]:
    yield from batched_products(M, (2, 8, 17, 64))
    yield from (case("a @ b", (1001, 1001), dtype=t) for t in (F32, F64))
    yield case("a @ b", (2047, 2047), 2047)
    for routine in "inv", "solve", "cholesky":
        yield from (matrices(routine, M // 4 // n**2, n) for n in (4, 17, 64))


def cpu_transforms(total: int) -> Iterator[Case]:
    yield from (case("fft(a)", rows(total, n), dtype=C64) for n in (8, 1000, 1009, 64 * K, total))
    yield case("fft(a)", rows(total, 1024), dtype=C128)
    yield from (case(f"{name}(a)", rows(total, 1024)) for name in ("rfft", "dct"))
    yield case("fft2(a)", rows(total, 1024), dtype=C64)


def bytecode() -> Iterator[Case]:
    n = 64 * M
    yield from (case(text, n) for text in ("sum(a)", "max(a)", "argmax(a)", "sum((a-b)**2)"))
    yield from (case(f"sum(a, axis={axis})", rows(n, 128)) for axis in (0, 1))
    yield from (case("a + b", n, dtype=t) for t in (F64, F16, I8))


def growth(n: int, side: int, scanned: str = "float32") -> Iterator[Case]:
    """A case of each domain, and the same with ten times the elements."""
    sizes = (n, 10 * n)
    for text in "a + b", "sum(a)", "cumsum(a)", "sort(a)":
        dtype = scanned if text == "cumsum(a)" else "float32"
        yield from (case(text, size, dtype=dtype) for size in sizes)
    yield from (case(TAKE, 1000, size) for size in sizes)
    yield from (case("fft(a)", size // 2, dtype=C64) for size in sizes)
    yield from (case("dct(a)", rows(size, 1024)) for size in sizes)
    yield from (matrices("inv", size // 64, 4) for size in sizes)
    sides = (side, round(side * 10**0.5 / 8) * 8)
    yield from (case("a @ b", (m, m)) for m in sides)
    yield from (matrices("solve", 1, m) for m in sides)


def families(table: str) -> dict[str, Iterator[Case]]:
    if table == "cpu":
        return {
            "elementwise": cpu_elementwise(8 * M),
            "reduce": cpu_reductions(8 * M),
            "linalg": cpu_linear_algebra(),
            "fft": cpu_transforms(2 * M),
            # NumPy's own running sums of so many floats drift too far to check ours by.
            "growth": growth(8 * M, 1024, scanned="int64"),
            "kernels": user_kernels(table),
        }
    return {
        "elementwise": elementwise(64 * M, 8192),
        "reduce": reductions(64 * M, 8192),
        "fft": transforms(),
        "signals": signals(),
        "matmul": products(),
        "matmul-batch": batched_products(32 * M, (2, 5, 8, 12, 17, 24, 32, 48, 64)),
        "factor-batch": batched_factorisations(),
        "factor": factorisations(),
        "scan": scans(),
        "sort": sorts(),
        "take": indexing(),
        "bytecode": bytecode(),
        "growth": growth(8 * M, 2048),
        "kernels": user_kernels(table),
    }


def shrunk(case: Case) -> Case:
    """Equal extents stay equal, and the greater of two stays no less. A user's kernel gets a
    multiple of four."""
    unit = 4 if case.iterations else 1
    inputs = tuple(
        replace(one, shape=tuple(min(n, unit * (8 + n.bit_length())) for n in one.shape))
        for one in case.inputs
    )
    return replace(case, inputs=inputs)


def chosen(table: str, pattern: str, is_small: bool) -> list[Case]:
    """Those in whose name, which starts with its family and a colon, the pattern is found."""
    cases = (
        replace(one, name=f"{family}: {one.name}", family=family)
        for family, members in families(table).items()
        for one in members
    )
    return [shrunk(one) if is_small else one for one in cases if re.search(pattern, one.name)]
