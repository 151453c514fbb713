"""Text tables in the forms that other programs save by default."""

import io
import unittest

from harness import TableTest, np

try:
    import pandas
except ImportError:
    pandas = None

TABLE = np.array([[1, 0.25], [np.nan, -1e-7], [3, 1234.5]])
LABELS = "has no name for column 1"


class Programs(TableTest):
    def test_numpy(self):
        for x in TABLE, TABLE[:, 0], TABLE[:1], TABLE * (1 - 2j):
            for options in {}, {"delimiter": ","}, {"header": "a b", "footer": "end"}:
                text = io.StringIO()
                np.savetxt(text, x, **options)
                self.assert_same(self.read(text.getvalue(), name="t.dat"), x.squeeze())

    @unittest.skipUnless(pandas, "pandas is not installed")
    def test_pandas(self):
        frame, plain = pandas.DataFrame(TABLE, columns=["a", "b"]), pandas.DataFrame(TABLE)
        for options in {}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"quoting": 1}:
            self.assert_reads(frame.to_csv(index=False, **options), TABLE, warns="NaN")
            self.assert_reads(frame.to_csv(**options), TABLE, warns=LABELS)
            self.assert_reads(plain.to_csv(**options), TABLE, warns=LABELS)
            self.assert_reads(plain[1].rename(None).to_csv(**options), TABLE[:, 1], warns=LABELS)
            self.assert_unread(plain.to_csv(index=False, **options), "--header 1")
            dated = frame.set_index(pandas.date_range("2024-01-02 10:00", periods=3))
            self.assert_reads(dated.to_csv(**options), TABLE[:, 1], "--columns", "b")
        self.assert_unread(frame["a"].to_csv(index=False), "--empty-rows nan")

    def test_r(self):
        for text, warning in {
            '"","a","b"\n"1",1,0.25\n"2",NA,-1e-07\n"3",3,1234.5\n': LABELS,  # write.csv
            '"";"a";"b"\n"1";1;0,25\n"2";NA;-1e-07\n"3";3;1234,5\n': LABELS,  # write.csv2
            '"a" "b"\n"1" 1 0.25\n"2" NA -1e-07\n"3" 3 1234.5\n': LABELS,  # write.table
            "a,b\n1,0.25\nNA,-1e-7\n3,1234.5\n": "NA is read as NaN",  # readr
        }.items():
            self.assert_reads(text, TABLE, warns=warning)

    def test_matlab_and_octave(self):
        self.assert_reads("1,0.25\nNaN,-1e-07\n3,1234.5\n", TABLE)
        rows = "".join(f"  {a: .7e}  {b: .7e}\n" for a, b in TABLE).replace("nan", "NaN")
        self.assert_reads(rows, TABLE, name="t.dat")
        self.assert_reads(f"# name: x\n# type: matrix\n# rows: 3\n{rows}\n\n", TABLE, name="t.mat")
        expected = np.array([[1 + 2j, 0], [complex(np.nan, np.inf), -0.5 - 1e-7j]])
        self.assert_same(self.read("1+2i,0+0i\nNaN+Infi,-0.5-1e-07i\n"), expected)

    def test_spreadsheets(self):
        for text in [
            '\ufeffa,b\r\n1,0.25\r\n#N/A,-1.00E-07\r\n3,"1,234.50"\r\n,\r\n',
            "Messung;\r\n;\r\na;b\r\n1;0,25\r\n;-1,00E-07\r\n3;1.234,50\r\n".encode("cp1252"),
            "a\tb\r\n1\t0.25\r\n\t-1.00E-07\r\n3\t1234.5\r\n".encode("utf-16"),
        ]:
            self.assert_reads(text, TABLE, warns="is read as NaN")


unittest.main()
