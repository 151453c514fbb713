"""Text tables: read however they were saved, refused where in doubt, and written exactly."""

import itertools
import unittest
from pathlib import Path

from harness import CommandTest, np

TABLE = np.array([[1700, 5, -0.25], [1701, 11.5, 1e-7], [1702, 16, 1234.5]])


def saved(separator, decimal, quote):
    rows = [["year", "count of spots", "drift"]]
    rows += [[f"{value:g}".replace(".", decimal) for value in row] for row in TABLE]
    return [separator.join(quote + cell + quote for cell in row) for row in rows]


class Tables(CommandTest):
    def read(self, text, *options, name="t.csv", warns=""):
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        done = self.eval("t", f"t={name}", "-o", "t.npy", *options)
        self.assertIn(warns, done.stderr)
        self.assertEqual(bool(done.stderr), bool(warns), done.stderr)
        return np.load("t.npy")

    def assert_reads(self, text, expected, *options, **how):
        with self.subTest(text):
            self.assert_same(self.read(text, *options, **how), np.array(expected, float))

    def test_every_separator_decimal_mark_and_quoting(self):
        for form in itertools.product([",", ", ", ";", "\t", "|", "   "], ".,", ["", '"', "'"]):
            if form[0][0] != form[1] or form[2]:
                lines = saved(*form)
                self.assert_reads("\n".join(lines), TABLE)
                self.assert_reads("\n".join(lines[1:]), TABLE, name="t.txt")

    def test_line_ends_and_encodings(self):
        lines = ["année;µ;x", *saved(";", ",", "")[1:], ""]
        for end, encoding in itertools.product(
            ["\n", "\r\n", "\r"], ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
        ):
            self.assert_reads(end.join(lines).encode(encoding), TABLE)
        self.assert_reads("\ufeff1\t2\r\n".encode("utf-16-be"), [[1, 2]])
        self.assert_reads("\ufeff1.5,2\r\n\x1a", [[1.5, 2]])

    def test_what_surrounds_the_numbers(self):
        header, *rows = saved(",", ".", "")
        for lines in [
            ["Sunspots, by year", "Exported,2024-01-02,", "", header, *rows],
            ["sep=,", '"year\nof count","a ""b"", c",d', *rows],
            ["# 1,2,3", header, "-,n,m/s", rows[0], "", ",,", "# later", *rows[1:], "", " "],
            [line + ",," for line in ["Title,,", header, *rows]],
        ]:
            self.assert_reads("\n".join(lines), TABLE)

    def test_spellings_of_numbers(self):
        self.assert_reads(
            "+1. .5 \u22122 1E3 1.5D+01 NaN -Inf", [[1, 0.5, -2, 1e3, 15, np.nan, -np.inf]]
        )
        self.assert_reads('"1,234.5","2,000"', [[1234.5, 2000]])
        self.assert_reads("1.234,5;2.000;3\u00a0000;4'000", [[1234.5, 2000, 3000, 4000]])
        self.assert_reads("1,234;2,345", [[1.234, 2.345]])
        self.assert_reads("1.234\t2.345", [[1.234, 2.345]])
        self.assert_same(self.read("(1+2j) -3j 4"), np.array([[1 + 2j, -3j, 4]]))

    def test_an_empty_cell_is_nan_with_a_warning(self):
        warning = "line 3, column 2: an empty cell is read as NaN (2 in all)"
        self.assert_reads("a,b\n1,2\n3,\n,4\n", [[1, 2], [3, np.nan], [np.nan, 4]], warns=warning)
        self.assert_reads("a\tb\n1\t\n", [[1, np.nan]], warns="line 2, column 2")
        self.assert_reads("1\n\n2\n", [[1], [2]], warns="line 2 is blank")

    def test_commas_that_may_be_decimal_marks(self):
        self.assert_reads("a,b\n1,5\n2,5\n", [[1, 5], [2, 5]])
        self.assert_reads("1,5\n2,5\n", [[1, 5], [2, 5]], warns="read as separate numbers")
        self.assert_reads("1,5\n2\n", [[1.5], [2]], warns="read as one number")
        self.assert_reads("1,5\n2,5\n", [[1, 5], [2, 5]], "--separator", ",", name="t.txt")
        self.assert_reads("a\n1,5\n2,5\n", [[1.5], [2.5]], "--decimal", ",")
        self.assert_reads("1.234;5", [[1234, 5]], "--decimal=,")
        self.assert_reads("1:2", [[1, 2]], "--separator", ":")

    def test_doubt_and_damage_are_refused_with_their_place(self):
        for text, words in [
            ("a\n1,5\n2,5\n", "line 2, column 1: `1,5` may be one number or two"),
            ("5;1.234\n", "line 1, column 2: `1.234` may have a decimal mark or"),
            ("5\t1,234\n", "line 1, column 2: `1,234` may have a decimal mark or"),
            ("1.5;2\n3;4,5\n", "line 2, column 2: `4,5` has another decimal mark"),
            ("a,b\n1,2\n3,x\n", "line 3, column 2: `x` is not a number"),
            ("a,b\n17O0,2.5\n3,4\n", "line 2, column 1: `17O0` is not a number"),
            ("a,b\n#N/A,2\n3,4\n", "line 2, column 1: `#N/A` is not a number"),
            ("NA\n1\n", "line 1, column 1: `NA` is not a number"),
            ("d,v\n2024-01-02,1.5\n", "line 2, column 1: `2024-01-02` is not a number"),
            ("1.5,2\nTotal,2\n", "line 2, column 1: `Total` is not"),
            ("1.5,2\n50%,2\n", "`50%` is not"),
            ('1.5,2\n"3,4\n', "line 2, column 1"),
            ("1.5,2,3\n4,5\n", "line 2, column 2: the row ends here, but the table has 3"),
            ("1.5,2\n3,4,5\n", "line 2, column 3: `5` lies beyond the 2 columns of line 1"),
            ("1e999\n", "does not fit in float64"),
            ("a,b\n", "no row of numbers"),
            ("", "no row of numbers"),
            ("1\0,2", "is not text"),
        ]:
            with self.subTest(text):
                Path("t.csv").write_text(text)
                self.assert_refused(words, "t", "t=t.csv")
        self.assert_refused("--decimal needs", "1", "--decimal", ";", status=2)
        self.assert_refused("--separator needs", "1", "--separator", "ab", status=2)

    def test_large_whole_numbers_are_kept_or_warned_of(self):
        self.assert_same(self.read(f"{2**53 + 1} -1"), np.array([[2**53 + 1, -1]]))
        self.assert_same(self.read(f"{2**64 - 1} 1"), np.array([[2**64 - 1, 1]], "u8"))
        self.assert_reads(f"{2**53 + 1} 0.5", [[2**53, 0.5]], warns="rounded to float64")

    def test_what_is_written_reads_back_exactly(self):
        random = np.random.default_rng(5)
        for dtype, (name, separator) in itertools.product(
            ["f2", "f4", "f8", "c8", "c16", "i8", "u8", "i1"],
            {"x.csv": ",", "x.tsv": "\t", "x.txt": " "}.items(),
        ):
            x = np.frombuffer(random.bytes(480), dtype).reshape(-1, 3)
            x = np.where(np.isnan(x), 0, x).astype(dtype)
            np.save("x.npy", x)
            self.eval("x", "x=x.npy", "-o", name)
            self.assertEqual(self.computed("x", f"x={name}").tolist(), x.tolist())
            self.assertEqual(np.loadtxt(name, dtype, delimiter=separator).tolist(), x.tolist())

    def test_other_shapes(self):
        self.eval("[nan, 0.1] > 0", "-o", "x.csv")
        self.assertEqual(Path("x.csv").read_text(), "0\n1\n")
        self.assert_refused("a table has two axes", "ones((2, 2, 2))", "-o", "x.csv")


unittest.main()
