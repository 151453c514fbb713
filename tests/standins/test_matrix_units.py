"""Products on each kind of matrix unit, as the stand-ins emulate them. Runs as

python3 test_matrix_units.py ON_STANDIN COMMAND [TEST...]
"""

import os
import subprocess
import sys
import unittest

ON_STANDIN, COMMAND, *TESTS = sys.argv[1:]
HOPPER, AMPERE, CDNA = ("cuda", "sm_90"), ("cuda", "sm_80"), ("rocm5", "gfx90a")

# Whole numbers, so that the answer is exact in every type.
OPERANDS = "i = arange({n}); a = astype((i[:, None] * i[:{k}] + i[:{k}] // 3) % 3 - 1, {dtype}); "
MISMATCHES = "sum({product} != sum(a[:, None] * {other}, axis=2))"


class Units(unittest.TestCase):
    def run_on(self, device, *arguments, disable="libraries", **standin):
        settings = {f"ANYGPU_STANDIN_{name.upper()}": value for name, value in standin.items()}
        environment = os.environ | settings | {"ANYGPU_DISABLE": disable, "ANYGPU_LOG": "info"}
        done = subprocess.run(
            [ON_STANDIN, *device, COMMAND, *arguments],
            env=environment,
            capture_output=True,
            text=True,
        )
        if done.returncode == 77:
            self.skipTest(done.stderr)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def multiply(self, device, dtype, product, other, n=136, k=72, **settings):
        """Checks the product, and returns what was said of it."""
        text = (OPERANDS + MISMATCHES).format(n=n, k=k, dtype=dtype, product=product, other=other)
        done = self.run_on(device, "eval", "--explain", text, **settings)
        self.assertEqual(done.stdout.split()[-1], "0")
        return done.stdout + done.stderr

    def assert_on_units(self, device, dtype, **settings):
        said = self.multiply(device, dtype, "a @ a[::-1].T", "a[::-1]", **settings)
        self.assertIn("matrix units] matmul", said)

    def test_each_layout_of_amd_and_intel_gives_the_product(self):
        for unit in ["MFMA", "WMMA3", "WMMA4", "XMX8", "XMX16"]:
            with self.subTest(unit):
                self.assert_on_units(CDNA, "float16", matrix_unit=f"AG_{unit}")

    def test_plain_tiles_give_the_product(self):
        self.assert_on_units(CDNA, "float16", matrix_unit="0")

    def test_mma_gives_the_product(self):
        self.assert_on_units(AMPERE, "float16")
        self.assert_on_units(AMPERE, "float64", n=256)
        self.assert_on_units(AMPERE, "float32", n=384, k=64)

    def test_faulty_units_are_found_once_and_passed_over(self):
        for fault in ["transposes", "flushes"]:
            with self.subTest(fault):
                product = "(a @ a[::-1].T + a @ a.T)"
                said = self.multiply(CDNA, "float16", product, "(a[::-1] + a)", faulty_units=fault)
                self.assertEqual(said.count("failed their check"), 1)
                self.assertNotIn("matrix units]", said)
                self.assertNotIn("matrix units, ", said)

    def test_units_that_flush_bfloat16_still_keep_its_subnormals(self):
        self.assert_on_units(CDNA, "bfloat16", faulty_units="flushes")
        case = ["check", "--group", "products", "--case", "row of subnormals"]
        self.assertIn(
            "0 failed, 0 skipped", self.run_on(CDNA, *case, faulty_units="flushes").stdout
        )

    def test_float32_is_split_only_where_that_pays(self):
        sizes = {"n": 384, "k": 64, "disable": ""}
        self.assert_on_units(HOPPER, "float32", **sizes)
        said = self.multiply(("cuda", "sm_89"), "float32", "a @ a.T", "a", **sizes)
        self.assertIn("[cuBLAS] matmul", said)

    def test_a_symmetric_or_hermitian_product_computes_one_triangle(self):
        cases = [
            ("float32", "a @ a.T", "a"),
            ("complex64", "(a * 1j) @ conj(a * 1j).T", "a"),
            ("complex64", "conj((a * 1j).T).T @ (a * 1j).T", "a"),
        ]
        for dtype, product, other in cases:
            with self.subTest(product):
                said = self.multiply(HOPPER, dtype, product, other, n=384, k=64, disable="")
                self.assertIn("one triangle", said)

    def test_a_library_gets_a_hermitian_product_that_the_units_do_not(self):
        said = self.multiply(HOPPER, "complex128", "a @ conj(a).T", "a", n=192, k=64, disable="")
        self.assertIn("[cuBLAS] matmul", said)

    def test_an_epilogue_is_fused(self):
        text = OPERANDS.format(n=384, k=64, dtype="float32")
        text += "expected = sum(a[:, None] * a[::-1], axis=2) + a[:, :1]; "
        text += "sum(sort(a @ a[::-1].T + a[:, :1]) != sort(expected))"
        done = self.run_on(HOPPER, "eval", "--explain", text, disable="")
        self.assertEqual(done.stdout.split(), ["0"])
        self.assertRegex(done.stderr, "matrix units.*fused with its result")

    def test_little_memory_cuts_a_product_into_passes(self):
        cases = [
            "check",
            "--group",
            "products",
            "--case",
            r"conj|a batch of|long sum|an infinity t",
        ]
        self.assertIn("0 failed, 0 skipped", self.run_on(HOPPER, *cases, memory_mib="32").stdout)


if __name__ == "__main__":
    result = unittest.main(argv=[sys.argv[0], *TESTS], exit=False).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
