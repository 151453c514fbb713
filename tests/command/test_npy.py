"""Reading and writing .npy files, with NumPy as the judge."""

import io
import itertools
import struct
import unittest
from pathlib import Path

from harness import CommandTest, np

CODES = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]


def sample(code):
    values = np.arange(24).reshape(2, 3, 4) * 5
    return (values * (1 - 2j) if "c" in code else values).astype(code)


def craft(header, data=b""):
    Path("x.npy").write_bytes(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data)


def header(descr="'<f8'", order="False", shape="(2,)"):
    return f"{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}".encode()


class Npy(CommandTest):
    def assert_read(self, expected):
        self.assert_same(self.computed("x", "x=x.npy"), expected)

    def assert_unread(self, words):
        self.assert_refused(words, "x", "x=x.npy", "-o", "y.npy", timeout=60)

    def test_every_type_in_either_byte_order_and_layout(self):
        for code, byte_order, layout in itertools.product(CODES, "<>", "CF"):
            with self.subTest(byte_order + code + layout):
                x = sample(byte_order + code).copy(layout)
                np.save("x.npy", x)
                self.assert_read(x)

    def test_versions_and_shapes(self):
        for version, shape in itertools.product((1, 2, 3), [(), (0,), (3, 0, 2), (1,) * 8]):
            x = np.full(shape, 7, "f4")
            with open("x.npy", "wb") as file:
                np.lib.format.write_array(file, x, (version, 0))
            self.assert_read(x)

    def test_files_are_written_as_numpy_writes_them(self):
        for code in "b1", "i2", "c16":
            np.save("x.npy", sample(code))
            self.eval("x", "x=x.npy", "-o", "y.npy")
            self.assertEqual(Path("y.npy").read_bytes(), Path("x.npy").read_bytes())

    def test_headers_of_other_writers(self):
        for text in [
            header(descr="u'<i2'", shape="(1L, 2L)"),
            b'{ "shape" :( 1,2, ) ,\n"descr":"=i2","fortran_order":True }  \n',
        ]:
            craft(text, np.int16([1, -2]).tobytes() + b"more")
            self.assert_read(np.int16([[1, -2]]))

    def test_any_byte_but_zero_is_true(self):
        craft(header(descr="'|b1'", shape="(4,)"), bytes([0, 1, 2, 255]))
        self.assertEqual(self.printed("[sum(x), sum(~x)]", "x=x.npy"), "[3 1]")

    def test_other_types_are_refused_by_name(self):
        for words, x in [
            ("structured", np.zeros(2, [("a", "i4"), ("b", "f8")])),
            ("Python objects", np.array([None])),
            ("strings", np.array(["a"])),
            ("dates", np.zeros(1, "M8[s]")),
        ]:
            np.save("x.npy", x)
            self.assert_unread(words)
        craft(header(descr="'<f16'"), bytes(32))
        self.assert_unread("extended precision")

    def test_every_truncation_is_refused(self):
        whole = io.BytesIO()
        np.save(whole, np.arange(2.0))
        for length in [*range(13), 60, 127, 128, 129, whole.tell() - 1]:
            Path("x.npy").write_bytes(whole.getvalue()[:length])
            self.assert_unread("x.npy is truncated")

    def test_bad_headers_are_refused(self):
        for words, text in [
            ("claims 8000000000000000 bytes of data, and 16", header(shape=f"({10**15},)")),
            ("overflows", header(shape=f"({2**40}, {2**40})")),
            ("extents", header(shape=f"({2**64},)")),
            ("extents", header(shape="(-1,)")),
            ("more than 8 axes", header(shape=str((1,) * 9))),
            ("a tuple", header(shape="2")),
            ("True or False", header(order="0")),
            ("a type", header(descr="''")),
            ("the keys", b"{'descr': '<f8'}"),
            ("the keys", b"{'colour': 1}"),
            ("`,` or `}`", header()[:-1]),
            ("`{`", b""),
        ]:
            with self.subTest(text):
                craft(text, bytes(16))
                self.assert_unread(words)

    def test_other_files_are_refused(self):
        for words, contents in [
            ("not a .npy file", b"1, 2, 3, 4\n"),
            ("version 4.0", b"\x93NUMPY\4\0" + bytes(20)),
            ("at most 1 MiB", b"\x93NUMPY\2\0\xff\xff\xff\xff"),
        ]:
            Path("x.npy").write_bytes(contents)
            self.assert_unread(words)


unittest.main()
