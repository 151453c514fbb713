#!/usr/bin/env python3
"""matmul, linear algebra and FFTs with the system's libraries, and without them."""

import ctypes
import os
import sys
import unittest

from harness import Case, np, run, sample


def installed(*files):
    try:
        return all(ctypes.CDLL(file) for file in files)
    except OSError:
        return False


class Library(Case):
    def check_on_and_off(self, texts, arrays, name, word, epsilons):
        for disable in ["", word]:
            results, account = run(texts, arrays, disable)
            self.assertEqual(name in account, not disable, account)
            self.assert_right(texts, arrays, results, epsilons)


@unittest.skipUnless(installed("libopenblas.so.0"), "needs OpenBLAS")
class Blas(Library):
    def test_layouts_vectors_and_batches(self):
        texts = ["a @ b", "b.T @ a.T", "a.T @ a", "b @ b.T", "a[::2, ::-1] @ b[:, ::3]"]
        texts += ["a @ b[:, 2]", "a @ a[3]", "a.T @ a[:, 1]", "a[4] @ b", "b[:, 5] @ a.T"]
        texts += ["a[1] @ b[:, 1]", "a[:, :1] @ b[:1]", "a[:, :1] @ b[:1, :1]", "a[:1, :1] @ b[:1]"]
        texts += ["c @ c.swapaxes(1, 2)", "c @ b[:24]", "c @ c[:, 0, :, None]", "c[:, :1] @ b[:24]"]
        for dtype in ["f4", "f8", "c8", "c16"]:
            shapes = {"a": (67, 45), "b": (45, 83), "c": (301, 20, 24)}
            arrays = {key: sample(shape, dtype) for key, shape in shapes.items()}
            self.check_on_and_off(texts, arrays, "OpenBLAS", "blas", epsilons=16)

    def test_other_types_go_to_the_portable_kernel(self):
        for dtype in ["i4", "f2"]:
            arrays = {"a": sample((40, 40), dtype)}
            results, account = run(["a @ a"], arrays)
            self.assertNotIn("OpenBLAS", account)
            self.assert_right(["a @ a"], arrays, results, epsilons=1)


@unittest.skipUnless(installed("libopenblas.so.0"), "needs OpenBLAS")
class Lapack(Library):
    def test_it_can_be_turned_off(self):
        texts = ["linalg.solve(a, b)", "linalg.inv(a)", "linalg.cholesky(a @ a.conj().T)"]
        for dtype in ["f8", "c16"]:
            arrays = {"a": sample((70, 70), dtype) + 40 * np.eye(70), "b": sample((70, 3), dtype)}
            self.check_on_and_off(texts, arrays, "LAPACK", "lapack", epsilons=64)

    def test_threads_share_a_batch(self):
        texts = ["linalg.solve(a, a * a)", "linalg.pinv(a)", "linalg.eigvalsh(a)"]
        texts += ["linalg.qr(a, mode='r')"]
        arrays = {"a": sample((50, 40, 40), "c16") + 30 * np.eye(40)}
        results, account = run(texts, arrays, threads=3)
        self.assertIn("LAPACK", account)
        self.assert_right(texts, arrays, results, epsilons=64)

    def test_a_determinant_is_exact_where_its_partial_products_overflow(self):
        exponents = np.repeat([100, -100, -120, 60], [65, 65, 20, 40])
        a = np.diag(np.ldexp(1.0, exponents)).astype("f4")[::-1]
        a[0] *= 3
        results, account = run(["det(a)"], {"a": a})
        self.assertIn("LAPACK", account)
        self.assertEqual(results[0], -3)

    def test_scaling_keeps_the_least_elements(self):
        diagonal = np.ldexp(1.0, np.linspace(1020, -960, 40).astype(int))
        results, account = run(["inv(a)"], {"a": np.diag(diagonal)})
        self.assertIn("LAPACK", account)
        np.testing.assert_array_equal(results[0], np.diag(1 / diagonal))


@unittest.skipUnless(installed("libfftw3.so.3", "libfftw3f.so.3"), "needs FFTW")
@unittest.skipUnless(os.environ["CPU_OPENS_FFTW"] == "true", "built without FFTW")
class Fftw(Library):
    def test_axes_groups_and_alignment(self):
        texts = [
            f"{name}({x}, axis={axis})"
            for name, x in [("fft", "z"), ("ifft", "z"), ("rfft", "x"), ("irfft", "z")]
            for axis in range(3)
        ]
        texts += ["fftn(z)", "ifftn(z * 2)", "rfftn(x)", "irfftn(z)", "fft(z[1:])", "rfft(x[1:])"]
        texts += ["fftn(z[:, :, :1])", "rfftn(x[:, :1])", "irfft(z, 9)", "z"]
        for real, complex_ in [("f4", "c8"), ("f8", "c16")]:
            arrays = {"x": sample((21, 149, 35), real), "z": sample((21, 149, 35), complex_)}
            self.check_on_and_off(texts, arrays, "FFTW", "fftw", epsilons=16)

    def test_one_long_transform(self):
        arrays = {"x": sample(3 << 16, "f4")}
        texts = ["fft(x)", "rfft(x)", "irfft(rfft(x))", "rfft(x[1:-1])"]
        self.check_on_and_off(texts, arrays, "FFTW", "libraries", epsilons=16)

    def test_ignored_parts_may_be_nan(self):
        clean = sample((5, 33), "c8")
        spoilt = clean.copy()
        spoilt.imag[:, [0, -1]] = np.nan
        texts = ["irfft(z)"]
        self.assert_right(texts, {"z": clean}, run(texts, {"z": spoilt})[0], epsilons=16)


if __name__ == "__main__":
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
