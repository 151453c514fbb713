"""Any format through gzip, standard input or a pipe, and under a name that does not tell it."""

import gzip
import io
import os
import unittest
import wave
from pathlib import Path

from harness import CommandTest, is_built, needs, np

TONE = np.sin(2 * np.pi * 5 * np.arange(64) / 64)
PEAK = "argmax(abs(rfft(x - mean(x))))"


def saved(save, *args, **options):
    file = io.BytesIO()
    save(file, *args, **options)
    return file.getvalue()


def save_sound(file, samples):
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes((samples * 30000).astype("<i2").tobytes())


FILES = {
    "s.npy": saved(np.save, TONE),
    "s.csv": saved(np.savetxt, TONE),
    "s.dat": saved(np.savetxt, TONE.round(3), fmt="%g"),
    "s.mtx": saved(
        np.savetxt, TONE, header="%%MatrixMarket matrix array real general\n1 64", comments=""
    ),
}
if is_built("npz"):
    FILES["s.npz"] = saved(np.savez_compressed, TONE)
if is_built("wav"):
    FILES["s.wav"] = saved(save_sound, TONE)


class Streams(CommandTest):
    def assert_finds_the_tone(self, name, contents):
        with self.subTest(name):
            for path in name, "unnamed":
                Path(path).write_bytes(contents)
                self.assertEqual(self.printed(PEAK, f"x={path}"), "5")
            with Path(name).open("rb") as file:
                self.assertEqual(self.eval(PEAK, "x=-", stdin=file).stdout, "5\n")
            for path in "-", "/dev/stdin":
                reading, writing = os.pipe()
                os.write(writing, contents)
                os.close(writing)
                self.assertEqual(self.eval(PEAK, f"x={path}", stdin=reading).stdout, "5\n")
                os.close(reading)

    def test_every_format(self):
        for name, contents in FILES.items():
            self.assert_finds_the_tone(name, contents)

    @needs("gzip")
    def test_every_format_in_gzip(self):
        for name, contents in FILES.items():
            self.assert_finds_the_tone(name + ".gz", gzip.compress(contents))
        joined = gzip.compress(FILES["s.csv"][:99]) + gzip.compress(FILES["s.csv"][99:])
        self.assert_finds_the_tone("joined.csv.gz", joined)

    def test_a_vector_that_was_written_as_a_table(self):
        self.eval("sin(2*pi * 5 * arange(64)/64)", "-o", "s.csv")
        self.assertEqual(self.printed(PEAK, "x=s.csv"), "5")

    def test_standard_input_is_read_once_from_where_it_stands(self):
        Path("both").write_bytes(b"junk" + FILES.get("s.npz", FILES["s.npy"]))
        with Path("both").open("rb", buffering=0) as file:
            file.seek(4)
            self.assertEqual(self.eval(PEAK, "x=-", stdin=file).stdout, "5\n")
        self.assertEqual(self.eval("x", "x=-:b", input="a,b\n1,2\n3,4").stdout, "[2. 4.]\n")
        self.assert_refused("standard input has no row of numbers", "x", "x=-", input="")
        self.assert_refused("only once", "x", "x=-", "y=-", status=2)

    def test_a_colon_names_a_part_unless_the_file_has_it(self):
        np.save("a.npy", 1)
        self.assert_refused("a.npy holds one array", "x", "x=a.npy:b.npy")
        np.save("a.npy:b.npy", 2)
        self.assertEqual(self.printed("x", "x=a.npy:b.npy"), "2")

    @needs("gzip")
    def test_gzip_is_written(self):
        for name in "x.npy", "x.csv":
            self.eval("arange(50000) / 7", "-o", name, "-o", name + ".gz")
            packed = Path(name + ".gz").read_bytes()
            self.assertEqual(gzip.decompress(packed), Path(name).read_bytes())

    @needs("gzip")
    def test_damaged_gzip_is_refused(self):
        whole = gzip.compress(FILES["s.csv"])
        for contents, words in [
            (whole[:-1], "truncated"),
            (whole[:200], "truncated"),
            (whole[:-8] + bytes(4) + whole[-4:], "damaged"),
        ]:
            Path("s.csv.gz").write_bytes(contents)
            self.assert_refused(f"s.csv.gz: its compressed data is {words}", "x", "x=s.csv.gz")

    def test_a_format_that_is_not_built_names_its_library(self):
        for feature, library, start in [
            ("png", "libpng", b"\x89PNG"),
            ("npz", "libzip", b"PK\3\4"),
            ("wav", "libsndfile", b"RIFF"),
            ("gzip", "zlib", b"\x1f\x8b\x08"),
        ]:
            Path("start").write_bytes(start)
            said = self.eval("x", "x=start", status=1).stderr
            self.assertEqual(f"built without {library}" in said, not is_built(feature), said)


unittest.main()
