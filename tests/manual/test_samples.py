"""The manual's fragments of C compile, and its commands run.

Whole programs, kernels, builds and the plugin guide are run by the tests of their own topics.
"""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from pages import OPTION, ROOT, blocks, options_of, shell

# What the fragments take as given.
CONTEXT = """#include <anygpu/anygpu.h>
ag_queue *q, *queue;
ag_array *a, *b, *c, *f, *v, *x, *y, *total, *order, *sorted_y, *noise;
ag_array *image, *coefficients, *blur, *smooth, *response, *filtered, *signals;
int n, steps, rows, columns, groups, threads;
"""
CUDA_CONTEXT = "__global__ void produce(float *), consume(float *);\n"
INPUTS = """
anygpu eval 'sin(arange(64.0))' -o in.npy -o signal.npy
printf '%%%%MatrixMarket matrix array real general\\n2 2\\n2\\n1\\n1\\n2\\n' >stiffness.mtx
"""


def command_lines():
    """Each use of the command, and the lines shown as its output."""
    for page, code in blocks("sh", "console"):
        if page == "plugins.md":
            continue
        code = code.replace("\\\n", " ").replace("build/tools/anygpu", "anygpu")
        for line, output in re.findall(r"^\$ (.*)\n((?:(?!\$).*\n)*)", code, re.M):
            yield line, output
        for line in re.findall(r"^(?:\w+=\S+ )*anygpu .*", code, re.M):
            yield line, None


class Samples(unittest.TestCase):
    def compile_fragments(self, compiler, is_cuda):
        fragments = [
            (page, code)
            for page, code in blocks("c")
            if not re.search(r"^(int main|AG_\w*KERNEL)", code, re.M) and ("<<<" in code) == is_cuda
        ]
        self.assertTrue(fragments)
        for page, code in fragments:
            with self.subTest(page), tempfile.TemporaryDirectory() as folder:
                source = CONTEXT + CUDA_CONTEXT * is_cuda + f"void sample(void)\n{{\n{code}}}\n"
                Path(folder, "sample.c").write_text(source)
                shell(f"{compiler} -I'{ROOT}/include' -c sample.c", folder)

    def test_fragments_of_c_compile(self):
        self.compile_fragments("cc -std=c11 -Wall -Werror -Wno-unused", is_cuda=False)

    def test_fragments_of_cuda_compile(self):
        nvcc = shutil.which("nvcc", path=f"{os.environ['PATH']}:/usr/local/cuda/bin")
        if not nvcc:
            self.skipTest("needs nvcc")
        self.compile_fragments(f"{nvcc} -x cu -std=c++20", is_cuda=True)

    def test_the_example_of_a_function_is_the_real_one(self):
        example = (ROOT / "docs/architecture.md").read_text().split("   ```c\n")[1]
        source = " ".join((ROOT / "core/ops/products.c").read_text().split())
        for piece in re.split(r"\n\n|\[\] = \{", example.split("/* ... */")[0]):
            self.assertIn(" ".join(piece.split()), source)

    def test_commands_run(self):
        """Those that take minutes, or need a vendor's software, have only their options checked."""
        ran = 0
        with tempfile.TemporaryDirectory() as folder:
            shell(INPUTS, folder)
            for line, output in command_lines():
                with self.subTest(line):
                    subcommand, arguments = re.search(r"anygpu (\w+)(.*)", line).groups()
                    arguments = re.sub(r"'.*?'|#.*", "", arguments)
                    self.assertLessEqual(set(re.findall(OPTION, arguments)), options_of(subcommand))
                    if subcommand in ["eval", "devices", "cache"]:
                        printed = shell(line, folder)
                        self.assertEqual(printed, printed if output is None else output)
                        ran += 1
        self.assertGreaterEqual(ran, 5)


if __name__ == "__main__":
    unittest.main()
