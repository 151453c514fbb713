"""PNG in and out, against files that are put together here from the standard's rules."""

import struct
import unittest
import zlib
from pathlib import Path

from harness import CommandTest, is_built, np, skip_all

if not is_built("png"):
    skip_all("the command is built without libpng")

random = np.random.default_rng(6)
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png_of(width, height, depth, colour_type, rows, extra=b""):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0))
    data = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + extra + data + chunk(b"IEND", b"")


class Pictures(CommandTest):
    def read(self, contents):
        Path("p.png").write_bytes(contents)
        return self.computed("p", "p=p.png")

    def drawn(self, *args, warns=""):
        done = self.eval(*args, "-o", "out.png")
        self.assertIn(warns, done.stderr)
        self.assertEqual(bool(done.stderr), bool(warns), done.stderr)
        return self.computed("p", "p=out.png")

    def test_samples_are_read_and_written_as_they_are(self):
        for channels, colour_type in COLOUR_TYPES.items():
            for dtype, depth in (">u1", 8), (">u2", 16):
                x = random.integers(0, 2**depth, (5, 7, channels)).astype(dtype)
                x = x[..., 0] if channels == 1 else x
                gamma = chunk(b"gAMA", struct.pack(">I", 100000))
                rows = [row.tobytes() for row in x]
                self.assert_same(self.read(png_of(7, 5, depth, colour_type, rows, gamma)), x)
                self.assert_same(self.drawn("p", "p=p.png"), x)

    def test_palettes_and_single_bits_are_expanded(self):
        palette = chunk(b"PLTE", bytes([1, 2, 3, 4, 5, 6]))
        expected = np.array([[[4, 5, 6], [1, 2, 3]]], "u1")
        self.assert_same(self.read(png_of(2, 1, 8, 3, [b"\1\0"], palette)), expected)
        self.assert_same(self.read(png_of(2, 1, 1, 0, [b"\x80"])), np.array([[255, 0]], "u1"))

    def test_whole_numbers_that_fit_are_kept(self):
        for text in "array([[0, 1], [2, 3]])", "[[0.0, 1], [2, 3]]":
            self.assert_same(self.drawn(text), np.array([[0, 1], [2, 3]], "u1"))
        self.assert_same(self.drawn("[[256, 65535]]"), np.array([[256, 65535]], "u2"))
        self.assert_same(self.drawn("[[0, 1, 3]]", "--stretch"), np.array([[0, 85, 255]], "u1"))

    def test_a_result_made_from_a_picture_keeps_its_scale(self):
        for p in np.array([[20, 101, 200]], "u1"), np.array([[20, 101, 60000]], "u2"):
            np.save("p.npy", p)
            self.eval("p", "p=p.npy", "-o", "p.png")
            white = np.iinfo(p.dtype).max
            for source in "p=p.png", "p=p.npy":
                self.assert_same(self.drawn("p * 0.5", source), np.rint(p * 0.5).astype(p.dtype))
            clipped = np.clip(p * 2.0 - 50, 0, white).astype(p.dtype)
            got = self.drawn("p * 2.0 - 50", "p=p.png", warns="2 values are clipped")
            self.assert_same(got, clipped)
            self.drawn("log(float32(p))", "p=p.png", warns="is dark")
            self.assertEqual(self.drawn("log(float32(p))", "p=p.png", "--stretch").max(), 255)
            self.assert_same(self.drawn("p > 50", "p=p.png"), np.array([[0, 255, 255]], "u1"))

    def test_other_values_are_stretched_from_black_to_white(self):
        for text, expected in {
            "[[-1, 0, 4], [nan, inf, -inf]]": [[0, 51, 255], [0, 255, 0]],
            "[[-1e308, 1e308]]": [[0, 255]],
            "eye(2) > 0": [[255, 0], [0, 255]],
            "[[0, 65536]]": [[0, 255]],
            "full((1, 2), 0.2)": [[51, 51]],
        }.items():
            self.assert_same(self.drawn(text), np.array(expected, "u1"))

    def test_what_is_no_picture_is_refused(self):
        for text in "ones(3)", "ones((0, 3))", "ones((2, 2, 5))":
            self.assert_refused("but the shape is", text, "-o", "p.png")
        self.assert_refused("cannot be complex", "eye(2) * 1j", "-o", "p.png")
        whole = png_of(2, 2, 8, 0, [b"ab", b"cd"])
        for contents, words in [
            (b"GIF89a" + whole, "Not a PNG"),
            (whole[:-20], "p.png: "),
            (whole[:45] + b"x" + whole[46:], "p.png: "),
            (png_of(9000, 9000, 8, 0, [b"ab"]), "Not enough image data"),
        ]:
            Path("p.png").write_bytes(contents)
            self.assert_refused(words, "p", "p=p.png")


unittest.main()
