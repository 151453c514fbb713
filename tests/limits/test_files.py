"""The limits of the command's file formats, and files that claim more than they hold."""

import gzip
import io
import os
import resource
import struct
import threading
import unittest
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from harness import CommandTest, needs

MIB = 1 << 20
LITTLE = 24 * MIB  # the command needs about half of this to start
MTX = b"%%MatrixMarket matrix coordinate real general\n"


def npy(shape, data=b"", header_bytes=128):
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}".ljust(header_bytes)
    return b"\x93NUMPY\2\0" + struct.pack("<I", header_bytes) + header.encode() + data


def png(height, width, rows, interlace=0, notes=()):
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlace),
        *notes,
        b"IDAT" + zlib.compress(bytes(rows * (width + 1))),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def feed(path, contents):
    with suppress(BrokenPipeError):
        Path(path).write_bytes(contents)


class FileTest(CommandTest):
    def read(self, name, most_bytes, status, *args):
        """Allocations beyond most_bytes fail, even those that are never touched."""

        def limit():
            if os.environ.get("IS_SANITIZED") != "true":
                resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))

        sanitizer = f":allocator_may_return_null=1:max_allocation_size_mb={most_bytes // MIB}"
        settings = {
            "ANYGPU_DISABLE": "libraries",
            "OMP_NUM_THREADS": "1",
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + sanitizer,
        }
        options = {"status": status, "preexec_fn": limit, "env": os.environ | settings}
        return self.command("eval", "--device", "cpu", "x.size", f"x={name}", *args, **options)

    def read_both_ways(self, name, contents, most_bytes, status):
        Path(name).write_bytes(contents)
        yield self.read(name, most_bytes, status)
        os.remove(name)
        os.mkfifo(name)
        writer = threading.Thread(target=feed, args=(name, contents), daemon=True)
        writer.start()
        yield self.read(name, most_bytes, status)
        writer.join()
        os.remove(name)

    def assert_size(self, size, name, contents, most_bytes=LITTLE):
        for done in self.read_both_ways(name, contents, most_bytes, 0):
            self.assertEqual(int(done.stdout), size)

    def assert_unread(self, words, name, contents, most_bytes=LITTLE):
        for done in self.read_both_ways(name, contents, most_bytes, 1):
            self.assertIn(words, done.stderr)


class Npy(FileTest):
    def test_the_tests_do_limit_memory(self):
        self.assert_unread("too little memory", "x.npy", npy((LITTLE + 1,), bytes(LITTLE + 1)))

    def test_header_size(self):
        self.assert_size(1, "x.npy", npy((), b"\0", MIB))
        self.assert_unread("at most 1 MiB", "x.npy", npy((), b"\0", MIB + 1))

    def test_axes(self):
        self.assert_size(1, "x.npy", npy((1,) * 8, b"\0"))
        self.assert_unread("more than 8 axes", "x.npy", npy((1,) * 9, b"\0"))

    def test_claims(self):
        self.assert_size(MIB + 1, "x.npy", npy((MIB + 1,), bytes(MIB + 1)))
        self.assert_unread("truncated", "x.npy", npy((MIB + 1,), bytes(MIB)))
        self.assert_unread("truncated", "x.npy", npy((2**62,), bytes(MIB)))


class MatrixMarket(FileTest):
    def test_line_length(self):
        self.assert_size(4, "x.mtx", MTX + b"%" * MIB + b"\n2 2 0\n")
        self.assert_unread(
            "x.mtx:2: a line may have at most 1 MiB", "x.mtx", MTX + b"%" * (MIB + 1)
        )

    def test_claims(self):
        self.assert_unread("has 1 of its 2 entries", "x.mtx", MTX + b"99999 99999 2\n1 1 1\n")
        array = MTX.replace(b"coordinate", b"array") + b"99999 99999\n1\n"
        self.assert_unread("has 1 of its 9999800001 entries", "x.mtx", array)

    def test_endless_input(self):
        os.symlink("/dev/zero", "x.mtx")
        self.assertIn("at most 1 MiB", self.read("x.mtx", LITTLE, 1).stderr)


class Tables(FileTest):
    def test_line_length(self):
        Path("x.csv").write_bytes(b"# " * 32 * MIB + b"\n1\n")
        self.assertEqual(self.read("x.csv", 160 * MIB, 0).stdout, "1\n")
        Path("x.csv").write_bytes(b"#" * (64 * MIB + 1) + b"\n1\n")
        self.assertIn("at most 64 MiB", self.read("x.csv", 160 * MIB, 1).stderr)

    def test_number_length(self):
        self.assert_size(2, "x.csv", b"1\n" + b"0." + b"1" * 397)
        self.assert_unread("is not a number", "x.csv", b"1\n" + b"0." + b"1" * 398)

    def test_a_long_row_above_many_short_ones(self):
        table = b"1," * 10000 + b"1\n" + b"1,1\n" * 10000
        self.assert_unread("line 2, column 2: the row ends here", "x.csv", table)

    def test_a_long_row_of_empty_cells(self):
        """At this length, work that grew with the square would be billions of steps."""
        self.assert_size(300001, "x.tsv", b"1" + b"\t" * 300000 + b"1\n")

    def test_endless_input(self):
        os.symlink("/dev/zero", "x.csv")
        self.assertIn("is not text", self.read("x.csv", LITTLE, 1).stderr)


@needs("png")
class Pictures(FileTest):
    def test_sides(self):
        self.assert_size(10**6, "x.png", png(1, 10**6, 1))
        self.assert_size(10**6, "x.png", png(10**6, 1, 10**6))
        self.assert_unread("1 to 1000000 rows", "x.png", png(1, 10**6 + 1, 1))
        self.assert_unread("1 to 1000000 rows", "x.png", png(10**6 + 1, 1, 10**6 + 1))

    def test_claims(self):
        for interlace in 0, 1:
            self.assert_unread("Not enough image data", "x.png", png(10**4, 10**4, 3, interlace))

    def test_compressed_text_is_not_expanded(self):
        note = b"zTXtComment\0\0" + zlib.compress(b"n" * 7 * MIB)
        self.assert_size(1, "x.png", png(1, 1, 1, notes=[note] * 8))


def zipped(contents):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("x.npy", contents)
    return archive.getvalue()


class Expansion(FileTest):
    def assert_limited(self, name, compress):
        """A file may expand to the limit, and further only if it is not compressed much."""
        fits = 2 * MIB - len(npy(()))
        for data, status in (bytes(fits), 0), (bytes(fits + 1), 1), (os.urandom(fits + 1), 0):
            Path(name).write_bytes(compress(npy((len(data),), data)))
            done = self.read(name, LITTLE, status, "--max-expansion", "2")
            self.assertEqual("expands to over 2 MiB" in done.stderr, bool(status))

    @needs("gzip")
    def test_gzip(self):
        self.assert_limited("x.npy.gz", gzip.compress)
        gigabyte = gzip.compress(b"0\n" * 8 * MIB) * 64
        self.assert_unread("expands to over 256 MiB", "x.csv.gz", gigabyte)

    @needs("npz")
    def test_npz(self):
        self.assert_limited("x.npz", zipped)
        contents = npy((MIB,), bytes(MIB))
        for claim, words in (256 * MIB + 1, "expands to over 256 MiB"), (1000, "is damaged"):
            true, false = struct.pack("<I", len(contents)), struct.pack("<I", claim)
            self.assert_unread(words, "x.npz", zipped(contents).replace(true, false))

    @needs("png")
    def test_png(self):
        self.assert_unread("Not enough image data", "x.png", png(1 << 14, 1 << 14, 3))
        self.assert_unread("expands to over 256 MiB", "x.png", png((1 << 14) + 1, 1 << 14, 3))


unittest.main()
