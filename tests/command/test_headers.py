"""Text tables: telling titles and headers from data, and picking columns."""

import unittest
from pathlib import Path

from harness import TableTest, np

ROWS = "1.5,2.5,3.5\n4.5,5.5,6.5\n"
TABLE = np.array([[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]])
DATED = "date,city,low,high\n2024-01-02,Oslo,-3,1.5\n2024-01-03,New York,2,4.5\n"
TEMPERATURES = np.array([[-3, 1.5], [2, 4.5]])


class Headers(TableTest):
    def test_titles_and_names_are_left_out(self):
        for above in [
            "Sunspots, by year\nExported,2024-01-02,\n\nx,y,z\n",
            'sep=,\n"year\nof count","a ""b"", c",d\n',
            "# 1,2,3\nx,y,z\n\n",
            "Title,,\n,,\nx,y,z\n",
        ]:
            self.assert_reads(above + ROWS, TABLE)

    def test_empty_columns_at_the_sides_are_left_out(self):
        self.assert_reads(",,,\n,a,b,\n,1,2,\n,3,4,\n", [[1, 2], [3, 4]])

    def test_a_line_that_might_hold_data_is_never_left_out_in_silence(self):
        for above, line in ("x,y,z\n-,n,m/s\n", 2), ("Rate,1000\nx,y,z\n", 1), ("x,y,z\nS0,,\n", 2):
            self.assert_reads(above + ROWS, TABLE, warns=f"line {line} is left out")
            self.assert_reads(above + ROWS, TABLE, "--header", "2")
        for last in "S3,", "S3,lost", "S3,NA":
            text = f"name,value\nS0,0.5\nS1,1.5\nS2,2.5\n{last}\n101,7.5\n102,8.5"
            self.assert_unread(text, "line 2, column 1: `S0` is not a number")
        self.assert_reads("about 12\n13\n", [13], warns="line 1 is left out")
        self.assert_unread("S0,0.5\nS1,\n101,7.5\n", "line 1, column 1: `S0`")
        self.assert_unread("v\ninf,x\n1.5,2\n", "line 2, column 2: `x`")

    def test_a_header_of_numbers_needs_an_option(self):
        for names in "0,1,2", "2019,2020,2021", '"1","5","10"':
            text = f"{names}\n{ROWS}"
            self.assert_unread(text, "line 1 may be a header of numbers, or data; say --header 1")
            self.assert_unread("Title\n" + text, "--header 2 if it is a header, or --header 1 if")
            self.assert_reads(text, TABLE, "--header", "1")
            first = [float(name.strip('"')) for name in names.split(",")]
            self.assert_reads(text, [first, *TABLE], "--header", "0")
        self.assert_unread("0\n0.5\n1.0\n", "line 1 may be a header")
        self.assert_unread("x,2019,2020\n" + ROWS, "--header 1")

    def test_what_is_only_a_little_like_one_is_data(self):
        self.assert_reads("0 1 2\n3 4 5\n", [[0, 1, 2], [3, 4, 5]], warns="line 1 is read as data")
        self.assert_reads("400,450,500\n" + ROWS, [[400, 450, 500], *TABLE], warns="read as data")
        self.assert_reads("0\n0.5\n1\n0.5\n", [0, 0.5, 1, 0.5])
        self.assert_reads("1,2,3\n4.5,5,6\n", [[1, 2, 3], [4.5, 5, 6]])
        self.assert_reads("a,b,c\n0,1,2\n" + ROWS, [[0, 1, 2], *TABLE])
        self.assert_reads("0,1,2", [0, 1, 2])

    def test_the_option_passes_anything_and_nothing_else(self):
        above = "Certified values 1 2 3\n1 2\n3 4\n5 6\nend\n"
        self.assert_reads(above + ROWS, TABLE, "--header", "5")
        self.assert_unread("x,y,z\n" + ROWS, "line 1, column 1: `x`", "--header", "0")
        self.assert_unread(ROWS, "no row of numbers", "--header", "9")

    def test_totals_and_notes_below_need_an_option(self):
        self.assert_unread(ROWS + "Source: us,,\n", "--footer")
        self.assert_reads(ROWS + "6,8,10\r\n\r\nSource: us,,\n,,\n\n", TABLE, "--footer", "2")
        self.assert_unread(ROWS, "no row of numbers", "--footer", "3")
        text = DATED + "Total,,-1,6\n"
        self.assert_unread(text, "line 4, column 1: `Total` may mark a row of", "--columns=low")
        self.assert_reads(text, [-3, 2], "--columns=low", "--footer=1")
        self.assert_reads(text, [-3, 2, -1], "--columns=low", "--footer=0")

    def test_names_that_do_not_match_the_cells_are_warned_of(self):
        self.assert_reads("a,b\n1,5,2,5\n", [1, 5, 2, 5], warns="has 2 names, but line 2 has 4")
        self.assert_reads("v\n1 200\n", [1, 200], warns="has 1 name, but line 2 has 2")

    def test_an_unnamed_first_column_holds_the_labels_of_the_rows(self):
        for text in ",v\n0,1.5\n1,2.5\n", ",0\n0,1.5\n1,2.5\n", '"v"\n"1" 1.5\n"2" 2.5\n':
            self.assert_reads(text, [1.5, 2.5], warns="line 1 has no name for column 1")
            self.assert_reads(text, [1.5, 2.5], "--columns", "2-")
        self.assert_reads(",v\n0,1.5\n1,2.5\n", [[0, 1.5], [1, 2.5]], "--columns", "1-")
        self.assert_reads(",v\n0.5,1.5\n1,2.5\n", [[0.5, 1.5], [1, 2.5]])


class Columns(TableTest):
    def test_by_name_or_number(self):
        self.assert_unread(DATED, "pick other columns with --columns")
        for text in DATED, DATED.replace(",", ";").replace(".", ","), "Weather\n\n# " + DATED:
            for picks in "low,high", "3,4", "3-4", "3-", "low, 4":
                self.assert_reads(text, TEMPERATURES, "--columns", picks)
            self.assert_reads(text, TEMPERATURES[:, ::-1], "--columns", "high,low")
            self.assert_reads(text, TEMPERATURES[:, 1], "--columns", "high")
        self.assert_reads(DATED.split("\n", 1)[1], TEMPERATURES, "--columns", "3-")

    def test_each_file_may_have_its_own(self):
        Path("t.csv").write_text(DATED)
        self.assertEqual(self.printed("b - a", "a=t.csv:low", "b=t.csv:4"), "[4.5 2.5]")

    def test_names_with_commas_spaces_or_digits(self):
        text = 'id,"mass, kg",top speed,2020\nA,1,2,3\nB,4,5,6\n'
        self.assert_reads(text, [[3, 1, 2], [6, 4, 5]], "--columns", '"2020","mass, kg",top speed')
        self.assert_reads('"a" "b"\n"x" 1 2\n"y" 3 4\n', [2, 4], "--columns", "b")
        self.assert_reads("when,v\n5 Jan 2024 9 am,1\n6 Jan 2024 9 am,2\n", [1, 2], "--columns=v")

    def test_a_row_counts_though_its_picked_cells_are_empty(self):
        text = "name,value\nS0,\nS1,1.5\nS2,\n101,7.5\nS4,\n"
        for picks in "value", "2":
            expected = [np.nan, 1.5, np.nan, 7.5, np.nan]
            self.assert_reads(text, expected, "--columns", picks, warns="(3 in all)")
        self.assert_unread("S0,\nS1,1.5\n", "line 1 may be data or a title", "--columns", "2")

    def test_wrong_picks_are_refused(self):
        for words, picks, status in [
            ("no column named `lo`; line 1 has `date,city,low,high`", "high,lo", 1),
            ("no column 5", "3-5", 1),
            ("column 3 is picked twice", "low,3-", 1),
            ("line 2, column 2: `Oslo` is not a number", "city", 1),
            ("`0` picks no column", "0", 2),
            ("picks no column", "3,", 2),
        ]:
            self.assert_unread(DATED, words, "--columns", picks, status=status)
        self.assert_unread("a,a\n1,2\n", "several columns named `a`", "--columns", "a")
        self.assert_unread("top speed v\n1 2\n", "has 3 names, but line 2 has 2", "--columns=speed")
        self.assert_unread("n v\nOslo 1\nSan Jose 2\n", "line 3, column 2", "--columns=v")
        self.assert_unread("n,v\nA,1\nB,2,3\n", "lies beyond", "--columns=v")
        self.assert_refused("no text table", "1", "--columns", "1", status=2)


unittest.main()
