"""Text tables: read however they were saved, refused where in doubt, and written exactly."""

import itertools
import unittest
from pathlib import Path

from harness import TableTest, np

TABLE = np.array([[1700, 5, -0.25], [1701, 11.5, 1e-7], [1702, 16, 1234.5]])


def saved(separator, decimal, quote):
    rows = [["year", "count of spots", "drift"]]
    rows += [[f"{value:g}".replace(".", decimal) for value in row] for row in TABLE]
    return [separator.join(quote + cell + quote for cell in row) for row in rows]


class Tables(TableTest):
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
        self.assert_reads("\ufeff1\t2\r\n".encode("utf-16-be"), [1, 2])
        self.assert_reads("\ufeff1.5,2\r\n\x1a", [1.5, 2])

    def test_one_column_or_one_row_is_a_vector(self):
        for text in "1.5\n2\n3\n", "v\n1.5\n2\n3\n", "1.5,2,3\n", "a,b,c\n1.5,2,3", "1.5,\n2,\n3,":
            self.assert_reads(text, [1.5, 2, 3])
        self.assert_reads("7", [7])

    def test_spellings_of_numbers(self):
        self.assert_reads(
            "+1. .5 \u22122 1E3 1.5D+01 NaN -Inf", [1, 0.5, -2, 1e3, 15, np.nan, -np.inf]
        )
        self.assert_reads('"1,234.5","2,000"', [1234.5, 2000])
        self.assert_reads("1.234,5;2.000;3\u00a0000;4'000", [1234.5, 2000, 3000, 4000])
        self.assert_reads("1,234;2,345", [1.234, 2.345], warns="not a mark of thousands")
        self.assert_reads("1.234\t2.345", [1.234, 2.345], warns="not a mark of thousands")
        self.assert_reads("1.234,2.345", [1.234, 2.345])
        self.assert_reads("1.234\t0.345", [1.234, 0.345])
        self.assert_same(self.read("(1+2j) -3j 4"), np.array([1 + 2j, -3j, 4]))
        for text in "1+2i,3-4i", "1 + 2i\n3 - 4i", "1.0 + 2.0im\t3.0 - 4.0im", "(1+2j) (3+-4j)":
            self.assert_same(self.read(text), np.array([1 + 2j, 3 - 4j]))

    def test_a_missing_value_is_nan_with_a_warning(self):
        warning = "line 3, column 2: an empty cell is read as NaN (2 in all)"
        self.assert_reads("a,b\n1,2\n3,\n,4\n", [[1, 2], [3, np.nan], [np.nan, 4]], warns=warning)
        self.assert_reads("a\tb\n1\t\n", [1, np.nan], warns="line 2, column 2")
        for word in "NA", "N/A", "#N/A", "<NA>", "NULL", "None":
            warning = f"line 2, column 1: {word} is read as NaN"
            self.assert_reads(f"a,b\n{word},2\n3,4\n", [[np.nan, 2], [3, 4]], warns=warning)
        self.assert_reads("NA\n1\n", [np.nan, 1], warns="line 1, column 1")
        self.assert_reads("NA,EU\n1,2\n", [1, 2])

    def test_an_empty_row_among_the_data_needs_an_option(self):
        for text, row in ("a,b\n1.0,1.0\n,\n2.5,3.0", 2), ('a\n1.0\n""\n2.5', 1):
            rows = np.array([[1, 1], [np.nan, np.nan], [2.5, 3]])[:, :row].squeeze()
            self.assert_unread(text, "line 3 is an empty row; say --empty-rows nan")
            self.assert_reads(text, rows, "--empty-rows", "nan")
            self.assert_reads(text, rows[::2], "--empty-rows", "skip")

    def test_other_empty_rows_are_left_out(self):
        text = "a,b\n,\n1,2\n\n \n3,4\n,\n\n"
        self.assert_reads(text, [[1, 2], [3, 4]])
        self.assert_reads(text, [[np.nan] * 2, [1, 2], [3, 4], [np.nan] * 2], "--empty-rows=nan")
        self.assert_reads("\n1\n\n2\n\n", [1, 2], warns="line 3 is blank")
        self.assert_reads("\n1\n\n2\n\n", [1, 2], "--empty-rows=skip")
        self.assert_reads("\n1\n\n2\n\n", [1, np.nan, 2], "--empty-rows=nan")

    def test_comments_are_left_out_but_no_cell_that_begins_like_one(self):
        rule = "########\n# Run 5\n########\n"
        self.assert_reads(f"{rule}1\n#later\n# 9\n2\n", [1, 2])
        self.assert_reads("####\nt v\n####\n1 2\n####\n3 4\n", [[1, 2], [3, 4]])
        self.assert_reads("#TIME VALUE\n1 2\n", [1, 2])
        self.assert_reads("#,v\n1,2\n", [1, 2])
        for cell, separator in itertools.product(["####", "#DIV/0!", "#NV", "#2"], ",;\t "):
            for text, line in ("t,v\n0,1.5\nX,2.5\n2,3.5", 3), ("t,v\nX,2.5\n2,3.5", 2):
                text = text.replace(",", separator).replace("X", cell)
                self.assert_unread(text, f"line {line}, column 1: `{cell}` is not a number")
        self.assert_unread("v\n1.5\n####\n2.5\n", "line 3, column 1: `####`")
        self.assert_unread("v\n####\n2.5\n", "line 2, column 1: `####`")

    def test_commas_that_may_be_decimal_marks(self):
        self.assert_reads("a,b\n1,5\n2,5\n", [[1, 5], [2, 5]])
        self.assert_reads("1,5\n2,5\n", [[1, 5], [2, 5]], warns="read as separate numbers")
        self.assert_reads("1,5\n2\n", [1.5, 2], warns="read as one number")
        self.assert_reads("1,5\n2,5\n", [[1, 5], [2, 5]], "--separator", ",", name="t.txt")
        self.assert_reads("a\n1,5\n2,5\n", [1.5, 2.5], "--decimal", ",")
        self.assert_reads("1.234;5", [1234, 5], "--decimal=,")
        self.assert_reads("1:2", [1, 2], "--separator", ":")

    def test_doubt_and_damage_are_refused_with_their_place(self):
        for text, words in [
            ("a\n1,5\n2,5\n", "line 2, column 1: `1,5` may be one number or two"),
            ("5;1.234\n", "line 1, column 2: `1.234` may have a decimal mark or"),
            ("1.234\t1,234\n", "line 1, column 2: `1,234` may have a decimal mark or"),
            ("\uff11\n2\n", "line 1, column 1: `\uff11` is not a number"),
            ("5\t1,234\n", "line 1, column 2: `1,234` may have a decimal mark or"),
            ("1.5;2\n3;4,5\n", "line 2, column 2: `4,5` has another decimal mark"),
            ("a,b\n1,2\n3,x\n", "line 3, column 2: `x` is not a number"),
            ("a,b\n17O0,2.5\n3,4\n", "line 2, column 1: `17O0` is not a number"),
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
            self.assert_unread(text, words)
        self.assert_refused("--decimal needs", "1", "--decimal", ";", status=2)
        self.assert_refused("--separator needs", "1", "--separator", "ab", status=2)
        self.assert_refused("--header needs", "1", "--header", "yes", status=2)
        self.assert_refused("--empty-rows needs", "1", "--empty-rows", "0", status=2)

    def test_large_whole_numbers_are_kept_or_warned_of(self):
        self.assert_same(self.read(f"{2**53 + 1} -1"), np.array([2**53 + 1, -1]))
        self.assert_same(self.read(f"{2**64 - 1} 1"), np.array([2**64 - 1, 1], "u8"))
        self.assert_reads(f"{2**53 + 1} 0.5", [2**53, 0.5], warns="rounded to float64")

    def test_what_is_written_reads_back_exactly(self):
        random = np.random.default_rng(5)
        for dtype, (name, separator) in itertools.product(
            ["f2", "f4", "f8", "c8", "c16", "i8", "u8", "i1"],
            {"x.csv": ",", "x.tsv": "\t", "x.dat": " "}.items(),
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
