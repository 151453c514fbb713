"""Real matrices and NIST's regressions, from the folder that ANYGPU_TEST_DATA names.

The limits are those of LAPACK's own tests, on residuals scaled by size and epsilon.
"""

import unittest

from harness import CommandTest, data_folder, np

DATA = data_folder()
EPSILON = np.finfo(float).eps
SQUARE = ["494_bus", "west0479", "young1c"]


def norm(x):
    return np.linalg.norm(x, 1)


def adjoint(x):
    return x.conj().T


class Matrices(CommandTest):
    def results(self, matrix, text, names):
        outputs = [word for name in ["a", *names] for word in ("-o", f"{name}={name}.npy")]
        self.eval(f"a = m; {text}", f"m={DATA / 'mtx' / matrix}.mtx", *outputs)
        return [np.load(f"{name}.npy") for name in ["a", *names]]

    def assert_small(self, residual, scale, limit):
        self.assertLess(norm(residual) / (scale * EPSILON), limit)

    def assert_orthonormal(self, q, limit):
        self.assert_small(adjoint(q) @ q - np.eye(q.shape[1]), len(q), limit)

    def test_files_read_with_their_known_condition_numbers(self):
        known = {"494_bus": 2.4e6, "west0479": 3.3e11, "young1c": 4.2e2, "ash219": 3}
        for matrix, expected in known.items():
            with self.subTest(matrix):
                _, c = self.results(matrix, "c = cond(a)", "c")
                self.assertAlmostEqual(c / expected, 1, delta=0.02)

    def test_solve_and_inverse(self):
        for matrix in SQUARE:
            with self.subTest(matrix):
                text = "b = sum(a, axis=1); x = solve(a, b); y = lu_solve(lu_factor(a), b)"
                a, b, x, y, z = self.results(matrix, text + "; z = inv(a)", "bxyz")
                self.assert_small(b - a @ x, norm(a) * norm(x), 30)
                self.assert_small(b - a @ y, norm(a) * norm(y), 30)
                self.assert_small(a @ z - np.eye(len(a)), len(a) * norm(a) * norm(z), 30)

    def test_cholesky_and_eigh(self):
        a, c, w, v = self.results("494_bus", "c = cholesky(a); w, v = eigh(a)", "cwv")
        self.assert_small(c @ c.T - a, len(a) * norm(a), 30)
        self.assert_small(v * w @ v.T - a, len(a) * norm(a), 60)
        self.assert_orthonormal(v, 60)

    def test_qr_and_svd(self):
        for matrix in [*SQUARE, "ash219"]:
            with self.subTest(matrix):
                text = "q, r = qr(a); u, s, h = svd(a, full_matrices=False)"
                a, q, r, u, s, h = self.results(matrix, text, "qrush")
                self.assert_small(q @ r - a, len(a) * norm(a), 30)
                self.assert_orthonormal(q, 30)
                self.assert_small(u * s @ h - a, len(a) * norm(a), 50)
                self.assert_orthonormal(u, 50)
                self.assert_orthonormal(adjoint(h), 50)

    def test_eig(self):
        for matrix in SQUARE:
            with self.subTest(matrix):
                a, w, v = self.results(matrix, "w, v = eig(a)", "wv")
                self.assert_small(a @ v - v * w, len(a) * norm(a), 60)
                np.testing.assert_allclose(np.linalg.norm(v, axis=0), 1, len(a) * EPSILON)
                self.assertLess(abs(w.sum() - a.trace()), 60 * len(a) * norm(a) * EPSILON)

    def test_lstsq_of_a_tall_pattern(self):
        text = "b = sin(arange(len(a))); x = lstsq(a, b)[0]"
        a, b, x = self.results("ash219", text, "bx")
        self.assert_small(a.T @ (b - a @ x), len(a) * norm(a) * norm(b), 30)

    def test_lstsq_gets_ten_certified_digits(self):
        for name, degree in {"Longley": 1, "Norris": 1, "Pontius": 2}.items():
            lines = (DATA / "nist" / f"{name}.dat").read_text().splitlines()
            rows = [line.split() for line in lines[30:60]]
            certified = np.array([float(row[1]) for row in rows if row and row[0][0] == "B"])
            table = np.loadtxt(lines[60:])
            powers = [table[:, 1:] ** (k + 1) for k in range(degree)]
            np.save("a.npy", np.column_stack([np.ones(len(table)), *powers]))
            np.save("y.npy", table[:, 0])
            x = self.computed("lstsq(a, y)[0]", "a=a.npy", "y=y.npy")
            digits = -np.log10(abs(x / certified - 1).max())
            print(f"{name}: {digits:.1f} digits")
            self.assertGreaterEqual(digits, 10, name)


unittest.main()
