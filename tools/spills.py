#!/usr/bin/env python3
"""Reports the portable kernels' registers, and what spills out of them, on each vendor's GPUs.

No GPU is needed: `anygpu precompile` builds the kernels of some expressions, and their figures are
read from the compilers' output. The exit status is 1 if any kernel spills.
"""

import argparse
import ctypes
import fnmatch
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TARGETS = [
    "cuda:sm_90",
    *(f"hip:{name}" for name in ["gfx90a", "gfx942", "gfx1030", "gfx1100"]),
    *(f"levelzero:{name}" for name in ["tgllp", "dg2", "pvc"]),
]
WITHOUT_FLOAT64 = ["levelzero:tgllp", "levelzero:dg2"]
FAMILIES = (
    "matmul_",
    "factor_",
    "eigen_",
    "condense_",
    "tridiagonal_",
    "general_",
    "fft_",
    "filter_tiles",
    "ag_fused",
    "scan_",
    "sweep_",
    "select_",
    "count_s",
    "narrow_selection",
    "end_selection",
    "count_indices",
    "find_exponents",
    "add_weights",
)

STRIP_ROWS = [512, 1024, 2048, 4096]  # which give each height of strip

# Each is a function of arrays of these shapes.
WORK = {
    "matmul-large": ("a @ a", (65536, 65536)),
    "matmul-transposed": ("a.T @ a", (65536, 65536)),
    "matmul-odd": ("a @ a", (65599, 65599)),
    "matmul-medium": ("a @ a", (4096, 64, 64)),
    "matmul-small": ("a @ a.mT", (4096, 32, 64)),
    "matmul-thin": ("a @ a[:512, :16]", (1 << 20, 512)),
    "matmul-deep": ("a @ a[:, :8]", (65536, 65536)),
    "matmul-vector": ("a @ a[0]", (4096, 4096)),
    "matmul-ends": ("tanh((a + 1) @ a[:32].T + a[0])", (1 << 20, 32)),
    "matmul-rows": ("argmin(a[0].real - (a @ a[:32].T).real, axis=1)", (1 << 22, 32)),
    "matmul-4": ("a @ a", (1 << 20, 4, 4)),
    "matmul-16": ("a @ a", (1 << 16, 16, 16)),
    "matmul-39": ("a @ a", (1 << 16, 39, 39)),
    "matmul-55": ("a @ a", (1 << 16, 55, 55)),
    "inv-4": ("inv(a, info=True)[0]", (4096, 4, 4)),
    "inv-8": ("inv(a, info=True)[0]", (4096, 8, 8)),
    "inv-16": ("inv(a, info=True)[0]", (4096, 16, 16)),
    "inv-32": ("inv(a, info=True)[0]", (4096, 32, 32)),
    "triangle-128": ("solve_triangular(a, a, info=True)[0]", (128, 128)),
    "cholesky-128": ("cholesky(a, info=True)[0]", (128, 128)),
    "cholesky-64": ("cholesky(a, info=True)[0]", (4096, 64, 64)),
    **{f"lu-{m}": ("lu_factor(a, info=True)[0]", (4096, m, 16)) for m in STRIP_ROWS},
    **{f"qr-{m}": ("qr(a, mode='r')", (4096, m, 16)) for m in STRIP_ROWS},
    "eigh-3": ("eigvalsh(a, info=True)[0]", (4096, 3, 3)),
    "eigh-100": ("eigh(a, info=True)[1]", (100, 100)),
    "convolve": ("convolve(a, a[:7, :7], 'same', 'direct')", (4096, 4096)),
    "eig-8": ("eigvals(a, info=True)[0]", (4096, 8, 8)),
    "fft-small": ("fft(a)", (4, 64)),
    "fft-256": ("fft(a)", (65536, 256)),
    "fft-1000": ("fft(a)", (65536, 1000)),
    "fft-1009": ("fft(a)", (65536, 1009)),
    "fft-1024": ("fft(a)", (65536, 1024)),
    "fft-4096": ("fft(a)", (65536, 4096)),
    "fft-long": ("fft(a)", (1 << 26,)),
    "scan": ("cumsum(a)", (1 << 26,)),
    "scan-fused": ("cumsum(a * a[::-1]) + 1", (1 << 26,)),
    "sort": ("sort(a.real)", (1 << 26,)),
    "select": ("median(a.real)", (1 << 26,)),
    "fft-joined": ("fft2(a, norm='ortho')", (4096, 2048)),
    "fft-pair": ("ifft2(fft2(a * a[0]) * a)", (2048, 2048)),
    "fft-real-pair": ("irfft2(rfft2(a.real) * a[:, :2049])", (4096, 4096)),
    "fft-real-filter": ("irfft(rfft(a.real) * a[0, :513])", (65536, 1024)),
    "fft-periodogram": ("mean(abs(rfft(a.real * a[0].real))**2, axis=0)", (65536, 1024)),
    "fft-peaks": ("argmax(abs(fft(a)), axis=1)", (65536, 1000)),
    "fused-rows": (
        "t = exp(a - mean(a, axis=1)[:, None]); t / sum(t, axis=1)[:, None]",
        (32768, 4096),
    ),
    "fused-stencil": (
        "a + roll(a, 1, 0) + roll(a, -1, 0) + roll(a, 1, 1) + roll(a, 1, 2)",
        (512,) * 3,
    ),
    "fused-sums": ("sum(a * a, axis=0) / sum(a, axis=0)", (1 << 20, 64)),
    "fused-total": ("sum(a * a) / sum(a)", (1 << 24,)),
    "count": ("bincount(int32(real(a)) & 255, minlength=256)", (1 << 26,)),
    "count-weights": ("bincount(int32(real(a)) & 255, real(a), 256)", (1 << 26,)),
    "fused-pairs": ("sum(1 / (1 + sum((a[:, None] - a) ** 2, axis=2)), axis=1)", (65536, 8)),
}
TYPES = ["float32", "float64", "complex64", "complex128"]
CASES = {
    f"{name}-{dtype}": f"a = empty({shape}, {dtype}); {text}"
    for name, (text, shape) in WORK.items()
    for dtype in TYPES + ["float16"] * name.startswith("matmul")
}


class Kernel(NamedTuple):
    name: str
    registers: str
    spilled: int  # the bytes that a thread keeps in device memory, arrays included


def sections(elf: bytes) -> dict[str, bytes]:
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    size, count, names_index = struct.unpack_from("<3H", elf, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", elf, table + i * size) for i in range(count)]
    names = elf[headers[names_index][1] :]
    return {text_at(names, name): elf[start : start + length] for name, start, length in headers}


def text_at(data: bytes, start: int) -> str:
    return data[start:].partition(b"\0")[0].decode()


def read_cubin(parts: dict[str, bytes]) -> Iterator[Kernel]:
    """Each record of .nv.info gives one attribute of a function, by its place among the symbols."""
    register_count, stack_size = 0x2F, 0x12
    records = struct.iter_unpack("<xBxxII", parts[".nv.info"])
    values = {(attribute, symbol): value for attribute, symbol, value in records}
    for symbol, (name,) in enumerate(struct.iter_unpack("<I20x", parts[".symtab"])):
        if (register_count, symbol) in values:
            registers, stack = values[register_count, symbol], values[stack_size, symbol]
            yield Kernel(text_at(parts[".strtab"], name), str(registers), stack)


def message_values(message: bytes, key: str) -> Iterator[bytes]:
    """What follows each use of a short key in a MessagePack document."""
    return iter(message.split(bytes([0xA0 + len(key)]) + key.encode())[1:])


def message_numbers(message: bytes, key: str) -> Iterator[int]:
    for value in message_values(message, key):
        width = {0xCC: 1, 0xCD: 2, 0xCE: 4}.get(value[0])
        yield int.from_bytes(value[1 : 1 + width], "big") if width else value[0]


def read_code_object(note: bytes) -> Iterator[Kernel]:
    names = (re.findall(rb"(\w+)\.kd", value)[0] for value in message_values(note, ".symbol"))
    registers = message_numbers(note, ".vgpr_count")
    private = message_numbers(note, ".private_segment_fixed_size")
    for name, count, spilled in zip(names, registers, private, strict=True):
        yield Kernel(name.decode(), str(count), spilled)


def intel_kernel(name: str, registers: int, lanes: int, scratch: int, private: int) -> Kernel:
    """A hardware thread's registers and scratch are shared by its lanes."""
    return Kernel(name, f"{registers} for {lanes} lanes", scratch // lanes + private)


def read_patch_tokens(binary: bytes) -> Iterator[Kernel]:
    """The format of older Intel compilers: each kernel's code is followed by a list of tokens."""
    scratch_slots, environment, private_memory = (18, 55), 23, 38
    count, skipped = struct.unpack_from("<16xI4xI", binary)
    at = 28 + skipped
    for _ in range(count):
        name_size, tokens_size, *heaps = struct.unpack_from("<12x6I", binary, at)
        name = text_at(binary, at + 40)
        at += 40 + name_size + sum(heaps)
        tokens, end = {}, at + tokens_size
        while at < end:
            token, size = struct.unpack_from("<II", binary, at)
            tokens[token] = struct.unpack_from(f"<{size // 4 - 2}I", binary, at + 8)
            at += size
        scratch = sum(tokens[slot][1] for slot in scratch_slots if slot in tokens)
        private = tokens[private_memory][3] if private_memory in tokens else 0
        yield intel_kernel(name, tokens[environment][20], tokens[environment][3], scratch, private)


def read_ze_info(text: str) -> Iterator[Kernel]:
    """The format of newer ones, in YAML."""
    for entry in re.split(r"^  - name: +", text, flags=re.MULTILINE)[1:]:
        fields = dict(re.findall(r"(\w+): +(\d+)$", entry, re.MULTILINE))
        if "simd_size" not in fields:
            continue
        sizes = {"scratch": 0, "global": 0}
        for kind, size in re.findall(r"type: +(scratch|global)\n.*usage:.*\n +size: +(\d+)", entry):
            sizes[kind] += int(size)
        registers, lanes = int(fields["grf_count"]), int(fields["simd_size"])
        yield intel_kernel(entry.split()[0], registers, lanes, sizes["scratch"], sizes["global"])


def read_module(code: bytes) -> Iterator[Kernel]:
    parts = sections(code)
    if ".nv.info" in parts:
        return read_cubin(parts)
    if ".ze_info" in parts:
        return read_ze_info(parts[".ze_info"].decode())
    if "Intel(R) OpenCL Device Binary" in parts:
        return read_patch_tokens(parts["Intel(R) OpenCL Device Binary"])
    return read_code_object(parts[".note"])


def read_pack(pack: bytes) -> Iterator[bytes]:
    """The code of each module. docs/packs.md has the format."""
    decompress = ctypes.CDLL("liblz4.so.1").LZ4_decompress_safe
    (count,) = struct.unpack_from("<I", pack, 12)
    for start, length, size in struct.iter_unpack("<32x3Q", pack[24 : 24 + 56 * count]):
        code = ctypes.create_string_buffer(size)
        if decompress(pack[start : start + length], code, length, size) != size:
            raise ValueError("the pack is damaged")
        yield code.raw


class CannotBuild(Exception):
    pass


def compile_modules(command: str, target: str, *recipe: str) -> list[bytes]:
    """`recipe` is the arguments of `anygpu precompile` that say what to build."""
    with tempfile.TemporaryDirectory() as folder:
        pack = Path(folder, "spills.agpack")
        arguments = [command, "precompile", target, "--no-generic", "-o", str(pack), *recipe]
        done = subprocess.run(arguments, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise CannotBuild(done.stderr.strip())
        return list(read_pack(pack.read_bytes()))


def build(command: str, target: str, *recipe: str) -> list[Kernel]:
    return [k for code in compile_modules(command, target, *recipe) for k in read_module(code)]


def kernels_of(command: str, target: str, case: str) -> list[Kernel]:
    if target in WITHOUT_FLOAT64 and case.endswith(("float64", "complex128")):
        return []
    return [k for k in build(command, target, "-e", CASES[case]) if k.name.startswith(FAMILIES)]


def report(command: str, target: str, cases: list[str]) -> bool:
    """Prints a row for each kernel, and returns whether all is well."""
    is_well = True
    print(f"{target:32}{'kernel':26}{'registers':20}bytes spilled")
    for case in cases:
        for k in kernels_of(command, target, case):
            print(f"  {case:30}{k.name:26}{k.registers:20}{k.spilled or '-'}", flush=True)
            is_well &= k.spilled == 0
    return is_well


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"A case is one of {', '.join(WORK)}; then a dash and a type."
    )
    parser.add_argument("cases", nargs="*", default=["*"], help="patterns, such as 'inv-*-float32'")
    parser.add_argument("-t", "--target", action="append", help=f"default: {', '.join(TARGETS)}")
    parser.add_argument("--command", default="build/tools/anygpu", help="default: %(default)s")
    options = parser.parse_args()
    cases = [case for pattern in options.cases for case in fnmatch.filter(CASES, pattern)]
    if not cases:
        parser.error("no case matches")
    is_well = True
    for target in options.target or TARGETS:
        try:
            is_well &= report(options.command, target, cases)
        except CannotBuild as error:
            print(error, file=sys.stderr)
            is_well = False
    return 0 if is_well else 1


if __name__ == "__main__":
    sys.exit(main())
