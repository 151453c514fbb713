"""The names and parameters of linear algebra mean what they do in NumPy, which runs the same text.

Accuracy on hard matrices is the business of `anygpu check`.
"""

import unittest

from harness import CommandTest, cases, np

random = np.random.default_rng(3)
ARRAYS = {
    "a": random.normal(size=(2, 4, 4)) + 3 * np.eye(4),
    "z": random.normal(size=(4, 4)) + 1j * random.normal(size=(4, 4)) + 3 * np.eye(4),
    "t": random.normal(size=(6, 4)),
    "d": random.normal(size=(6, 2)) @ random.normal(size=(2, 4)),
    "b": random.normal(size=(3, 2, 4, 2)),
    "v": random.normal(size=4),
    "y": random.normal(size=6),
    "i": np.array([[2, 1, 0], [1, 3, 1], [0, 1, 4]]),
}

LINALG = cases("""
    solve(a, b); solve(a[0], v); solve(z, b); solve(i, i); inv(a); inv(i); det(a); det(z); det(i)
    slogdet(z)[0]; slogdet(a)[1]; cholesky(t.T @ t); det(a[:, :0, :0]); inv(a[:0])
    qr(t)[0]; qr(z)[1]; qr(t, 'complete')[1]; qr(t.T, mode='r'); qr(t[:, :0], 'complete')[0]
    eigh(a)[0]; eigvalsh(z, 'U'); eigvalsh(a, UPLO='L'); svd(t)[1]; svd(z, compute_uv=False)
    lstsq(t, y, None)[0]; lstsq(t, y, None)[1]; lstsq(t, y, None)[3]; lstsq(t.T, v, None)[0]
    lstsq(d, y, None)[0]; lstsq(d, y, None)[1]; lstsq(d.T, v, None)[0]; lstsq(t, d, rcond=0.5)[0]
    lstsq(d * [1, 1e3, 0, 1], y, None)[0]; lstsq(z[:3], v[:3], None)[0]; lstsq(0 * t, y, None)[0]
    pinv(t); pinv(d, 1e-10); pinv(a, rcond=0.6); pinv(z, hermitian=True); pinv(t[:0])
    matrix_rank(d); matrix_rank(a, tol=2.5); matrix_rank(i, hermitian=True)
    matrix_power(i, 5); matrix_power(a, 0); matrix_power(z, -3); matrix_power(a, 1)
    norm(b); norm(v, 1); norm(v, inf); norm(v, -inf); norm(v, 0); norm(v, 3); norm(v, -1.5)
    norm(z, axis=0); norm(t, 'nuc'); norm(t, 'fro', keepdims=True); norm(t, 2); norm(t, -2)
    norm(t, 1); norm(t, -1); norm(t, inf); norm(t, -inf); norm(b, 1, (2, 0), True); norm(i)
    norm(v[:0]); norm(0 * v, 3); cond(t); cond(a, 1); cond(a, -2); cond(0 * i, inf)
    """)

PRODUCTS = cases("""
    cross(t[:, :3], v[1:]); cross(i, i.T, axis=0); tensordot(a, b, 0); tensordot(t, z, 1)
    tensordot(a, z); tensordot(a, b, axes=([0, 2], [1, 2])); tensordot(t, t, (0, 0)); dot(v, v)
    dot(t, a); z.dot(v); dot(2, v); trace(t); trace(b, 1, 2, 0); i.trace(dtype=float32)
    diag(v); diag(v, -2); diag(t, 1)
    """)

# What NumPy 1.24 lacks or spells otherwise, and what it must equal.
SYNONYMS = {
    "lu_solve(lu_factor(z), v)": "linalg.solve(z, v)",
    "lu_solve(lu_factor(z), v, 1)": "linalg.solve(z.T, v)",
    "lu_solve(lu_factor(z), z, trans='C')": "linalg.solve(z.conj().T, z)",
    "solve_triangular(z, v)": "linalg.solve(triu(z), v)",
    "solve_triangular(z, v, 2, lower=True)": "linalg.solve(tril(z).conj().T, v)",
    "solve_triangular(a, b, unit_diagonal=True)": "linalg.solve(triu(a, 1) + eye(4), b)",
    "cho_solve(cholesky(z @ z.conj().T), v)": "linalg.solve(z @ z.conj().T, v)",
    "cho_solve((cholesky(i, upper=True), False), i)": "eye(3)",
    "cholesky(i, lower=False)": "linalg.cholesky(i).T",
    "cond(z, 'fro')": "linalg.cond(z, 'fro').real",
    "svdvals(a)": "linalg.svd(a)[1]",
    "abs(svd(t, full_matrices=False)[0])": "abs(linalg.svd(t, False)[0])",
    "prod(eigvals(z))": "linalg.det(z)",
    "z @ eig(z)[1] - eig(z)[1] * eig(z)[0]": "0 * z",
    "lstsq(d, y)[2]": "int64(2)",
    "matrix_rank(v)": "int64(1)",
    "vector_norm(b, ord=1, axis=(0, 2), keepdims=True)": "abs(b).sum((0, 2), keepdims=True)",
    "matrix_norm(a, ord=2)": "linalg.norm(a, 2, (1, 2))",
    "norm(v * 1e300) / 1e300": "linalg.norm(v)",
    "norm(v * 1e-300, 4) * 1e300": "linalg.norm(v, 4)",
    "linalg.trace(a, offset=1)": "trace(a, 1, 1, 2)",
    "inv([[[0.0]], [[2.0]]], info=True)[0]": "array([[[nan]], [[0.5]]])",
    "inv([[[0.0]], [[2.0]], [[inf]]], info=True)[1]": "int32([1, 0, -1])",
    "lu_solve((i, [[0, 1, 2], [0, 3, 2]]), i, info=True)[1]": "int32([0, -3])",
}


class Linalg(CommandTest):
    def test_linalg(self):
        self.assert_as_numpy([f"linalg.{text}" for text in LINALG], ARRAYS, epsilons=256)

    def test_products(self):
        self.assert_as_numpy(PRODUCTS, ARRAYS)

    def test_synonyms(self):
        self.assert_as_numpy(SYNONYMS, ARRAYS, SYNONYMS, epsilons=256)

    def test_lstsq_does_not_depend_on_the_units_of_the_columns(self):
        units = np.array([1e-120, 1, 1e150, 1e-9])
        np.save("a.npy", ARRAYS["t"] * units)
        np.save("y.npy", ARRAYS["y"])
        expected = np.linalg.lstsq(ARRAYS["t"], ARRAYS["y"], None)[0] / units
        got = self.computed("lstsq(a, y)[0]", "a=a.npy", "y=y.npy")
        np.testing.assert_allclose(got, expected, 1e-13)

    def test_errors_name_the_cause(self):
        for text, words in {
            "inv(ones((2, 3)))": "square matrices in the last two axes, not the shape (2, 3)",
            "qr(ones(3))": "qr needs matrices",
            "solve(eye(2), ones(3))": "right-hand sides (3,)",
            "solve(ones((2, 1, 1)), ones((3, 1, 1)))": "broadcast",
            "inv(ones((2, 2)))": "in inv, the matrix is singular: its pivot number 2 is zero",
            "inv(abs(arange(6000.0) - 4001).reshape(3, 2000, 1, 1))": "matrix [2, 1] is singular",
            "cholesky([eye(2), -eye(2)])": "matrix [1] is not positive definite",
            "svd([[1, inf], [1, 1]])": "holds NaN or Inf",
            "lu_solve((eye(2), [0, 2]), ones(2))": "a pivot that is not one of its rows",
            "lu_solve(eye(2), ones(2))": "the pair that lu_factor gives",
            "pinv(eye(2), -1)": "not negative",
            "norm(eye(2), 3)": "the order of a matrix norm",
            "norm(ones((2, 2, 2)), 1)": "use vector_norm",
            "cond(ones((0, 0)))": "empty",
            "svd(empty((0, 2**56)))": "overflows",
            "cross([1, 2], [3, 4])": "needs 3 elements",
            "tensordot(ones((2, 3)), ones((2, 3)), 1)": "cannot pair axis 1",
            "tensordot(ones(2), ones(2))": "cannot sum over 2 axes",
        }.items():
            with self.subTest(text):
                self.assert_refused(words, text)


unittest.main()
