"""Products of the half types compile to matrix instructions, and spill nothing. Runs as

python3 test_instructions.py COMMAND TARGET

with tools/ on Python's path. It exits with 77 where the target's compiler is absent.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import spills
from compilers import require_compiler

COMMAND, TARGET = sys.argv[1:]

# For float16 and bfloat16.
INSTRUCTIONS = {
    "hip:gfx90a": (r"v_mfma_f32_16x16x16f16", r"v_mfma_f32_16x16x16bf16_1k"),
    "hip:gfx942": (r"v_mfma_f32_16x16x16_f16", r"v_mfma_f32_16x16x16_bf16"),
    "hip:gfx1100": (r"v_wmma_f32_16x16x16_f16", r"v_wmma_f32_16x16x16_bf16"),
    "hip:gfx1201": (r"v_wmma_f32_16x16x16_f16", r"v_wmma_f32_16x16x16_bf16"),
    "levelzero:dg2": (r"dpas\.8x8 \(8\|.*:hf", r"dpas\.8x8 \(8\|.*:bf"),
    "levelzero:pvc": (r"dpas\.8x8 \(16\|.*:hf", r"dpas\.8x8 \(16\|.*:bf"),
}


class Handle(ctypes.Structure):
    _fields_ = [("number", ctypes.c_uint64)]


def disassemble_amd(module):
    """With comgr, which knows every target that its hiprtc does."""
    code = spills.sections(module)[".text"]
    root = os.environ.get("ROCM_PATH")
    comgr = ctypes.CDLL(f"{root}/lib/libamd_comgr.so.2" if root else "libamd_comgr.so.2")
    number, pointer = ctypes.c_uint64, ctypes.c_void_p
    lines = []

    @ctypes.CFUNCTYPE(number, number, pointer, number, pointer)
    def read(start, to, size, _):
        piece = code[start : start + size]
        ctypes.memmove(to, piece, len(piece))
        return len(piece)

    show = ctypes.CFUNCTYPE(None, ctypes.c_char_p, pointer)(lambda text, _: lines.append(text))
    annotate = ctypes.CFUNCTYPE(None, number, pointer)(lambda *_: None)
    name, info = f"amdgcn-amd-amdhsa--{TARGET.split(':')[1]}".encode(), Handle()
    comgr.amd_comgr_create_disassembly_info(name, read, show, annotate, ctypes.byref(info))
    at, size = 0, number()
    while at < len(code):
        failed = comgr.amd_comgr_disassemble_instruction(info, number(at), None, ctypes.byref(size))
        at += 4 if failed else size.value
    return b"\n".join(lines).decode()


def disassemble_intel(module):
    """ocloc opens its disassembler by a name that only the development package has."""
    with tempfile.TemporaryDirectory() as folder:
        for library in Path("/usr/lib").glob("*/libiga64.so.[0-9]"):
            Path(folder, "libiga64.so").symlink_to(library)
            break
        Path(folder, "module.bin").write_bytes(module)
        subprocess.run(
            ["ocloc", "disasm", "-file", "module.bin", "-device", TARGET.split(":")[1]],
            cwd=folder,
            env=os.environ | {"LD_LIBRARY_PATH": folder},
            capture_output=True,
            check=True,
        )
        return "".join(path.read_text() for path in Path(folder).rglob("*.asm"))


class Instructions(unittest.TestCase):
    def test_a_large_product_uses_the_matrix_units(self):
        disassemble = disassemble_amd if TARGET.startswith("hip") else disassemble_intel
        for dtype, instruction in zip(["float16", "bfloat16"], INSTRUCTIONS[TARGET], strict=True):
            with self.subTest(dtype):
                text = f"a = empty((4096, 4096), {dtype}); a @ a"
                (module,) = spills.compile_modules(COMMAND, TARGET, "-e", text)
                self.assertEqual([k for k in spills.read_module(module) if k.spilled], [])
                self.assertRegex(disassemble(module), instruction)


if __name__ == "__main__":
    require_compiler(COMMAND, TARGET)
    unittest.main(argv=sys.argv[:1])
