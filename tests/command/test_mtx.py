"""Matrix Market files: every storage, field and symmetry, and what is wrong with damaged ones."""

import itertools
import unittest
from pathlib import Path

from harness import CommandTest, np

random = np.random.default_rng(4)
MIRRORS = {
    "symmetric": lambda x: x.T,
    "skew-symmetric": lambda x: -x.T,
    "hermitian": lambda x: x.conj().T,
}
REAL = "%%MatrixMarket matrix coordinate real general\n"


def matrix_of(field, symmetry):
    shape = (3, 4) if symmetry == "general" else (4, 4)
    x = {
        "real": random.normal(size=shape),
        "integer": random.integers(-(2**62), 2**62, shape),
        "complex": random.normal(size=shape) + 1j * random.normal(size=shape),
        "pattern": np.ones(shape),
    }[field]
    x[2, 1] = 0
    if symmetry == "general":
        return x
    below = np.tril(x, -1)
    diagonal = {"symmetric": x, "hermitian": x.real, "skew-symmetric": 0 * x}[symmetry]
    return below + MIRRORS[symmetry](below) + np.diag(np.diag(diagonal))


def file_of(x, storage, field, symmetry):
    lowest = {"general": -x.shape[1], "skew-symmetric": 1}.get(symmetry, 0)
    lines = []
    for j, i in itertools.product(range(x.shape[1]), range(x.shape[0])):
        value = x[i, j].item()
        words = {"pattern": [], "complex": [value.real, value.imag]}.get(field, [value])
        if i - j >= lowest and storage == "array":
            lines.append(words)
        elif i - j >= lowest and value:
            lines.append([i + 1, j + 1, *words])
    sizes = [*x.shape] if storage == "array" else [*x.shape, len(lines)]
    body = "".join(" ".join(map(repr, words)) + "\n" for words in [sizes, *lines])
    return f"%%MatrixMarket matrix {storage} {field} {symmetry}\n% a comment\n{body}"


class MatrixMarket(CommandTest):
    def read(self, text):
        Path("a.mtx").write_bytes(text.encode())
        return self.computed("a", "a=a.mtx")

    def test_every_storage_field_and_symmetry(self):
        for form in itertools.product(
            ["array", "coordinate"],
            ["real", "integer", "complex", "pattern"],
            ["general", *MIRRORS],
        ):
            if form[:2] != ("array", "pattern"):
                with self.subTest(form):
                    x = matrix_of(*form[1:])
                    self.assert_same(self.read(file_of(x, *form)), x)

    def test_files_as_other_programs_write_them(self):
        text = "\ufeff%%matrixmarket  MATRIX Coordinate Double General\r\n\r\n 2\t2 4\r\n"
        text += "1 1 1.5D+01\r\n% between\r\n2 1 +.5\r\n2 1 2.\r\n2 2 -inf"
        self.assert_same(self.read(text), np.array([[15, 0], [2.5, -np.inf]]))
        self.assert_same(self.read(REAL + "0 3 0\n"), np.zeros((0, 3)))
        unsigned = "%%MatrixMarket matrix array unsigned-integer general\n1 1\n"
        self.assert_same(self.read(unsigned + str(2**64 - 1)), np.array([[2**64 - 1]], "u8"))

    def test_damage_is_refused_with_its_line(self):
        integers = REAL.replace("real", "integer")
        for text, words in [
            ("", "does not begin with %%MatrixMarket"),
            (REAL.replace("real", "quaternion"), "a.mtx:1: expected one of real,"),
            ("%%MatrixMarket matrix array pattern general\n1 1\n", "to have values"),
            (REAL, "ends before the line with its sizes"),
            (REAL + "2 -2 0\n", "a.mtx:2: expected the number of columns, not `-2`"),
            (REAL + f"{2**40} {2**40} 0\n", "overflows"),
            (REAL + "2 2 2\n1 1 1\n", "has 1 of its 2 entries"),
            (
                REAL.replace("coordinate", "array") + "99999 99999\n1\n",
                "has 1 of its 9999800001 entries",
            ),
            (REAL + "2 2 1\n1 1 1\n2 2 2\n", "a.mtx:4: expected no more entries"),
            (REAL + "2 2 1\n3 1 1\n", "a.mtx:3: expected a row from 1 to 2, not `3`"),
            (REAL + "2 2 1\n1 0 1\n", "a column from 1 to 2"),
            (REAL + "2 2 1\n1 1\n", "expected a number, but the line ends"),
            (REAL + "2 2 1\n1 1 1,5\n", "expected a number, not `1,5`"),
            (REAL + "2 2 1\n1 1 1\x005\n", "expected a number"),
            (REAL + "2 2 1\n1 1 1 2\n", "expected the end of the line"),
            (integers + "1 1 1\n1 1 1.5\n", "a 64-bit integer"),
            (integers + f"1 1 1\n1 1 {2**63}\n", "a 64-bit integer"),
            (REAL.replace("general", "symmetric") + "2 3 0\n", "the shape (2, 3)"),
        ]:
            with self.subTest(text):
                Path("a.mtx").write_text(text)
                self.assert_refused(words, "a", "a=a.mtx")

    def test_it_is_not_written(self):
        self.assert_refused("only read", "eye(2)", "-o", "a.mtx", status=2)


unittest.main()
