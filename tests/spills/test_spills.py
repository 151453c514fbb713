"""The cases' kernels spill nothing, by the vendors' own compilers. Runs as

python3 test_spills.py COMMAND TARGET CASE...

with tools/ on Python's path. It exits with 77 where the target's compiler is absent.
"""

import sys
import tempfile
import unittest
from pathlib import Path

import spills
from compilers import require_compiler

COMMAND, TARGET, *CASES = sys.argv[1:]

# An index that is known only at run time keeps an array out of the registers.
PLANTED = """
AG_KERNEL void spills(ag_position i, AG_GLOBAL const int32_t *places, AG_GLOBAL float *x)
{
    float values[1024];
    for (int32_t k = 0; k < 1024; k++)
        values[places[k] & 1023] = x[i + k];
    x[i] = values[places[i] & 1023];
}

AG_KERNEL void fits(ag_position i, AG_GLOBAL float *x)
{
    x[i] *= 2;
}
"""


class Spills(unittest.TestCase):
    def test_a_kernel_that_spills_is_told_from_one_that_does_not(self):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "planted.kernel")
            source.write_text(PLANTED)
            kernels = spills.build(COMMAND, TARGET, "--kernels", str(source))
        self.assertEqual([k.spilled for k in kernels if "fits" in k.name], [0])
        self.assertGreaterEqual(min(k.spilled for k in kernels if "spills" in k.name), 4096)

    def test_the_tuned_kernels_do_not_spill(self):
        for case in CASES:
            with self.subTest(case):
                kernels = spills.kernels_of(COMMAND, TARGET, case)
                self.assertTrue(kernels)
                self.assertEqual([k for k in kernels if k.spilled], [])


if __name__ == "__main__":
    require_compiler(COMMAND, TARGET)
    unittest.main(argv=sys.argv[:1])
