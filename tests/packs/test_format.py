"""The pack file, read and written here from docs/packs.md alone; and damage to it."""

import json
import os
import shutil
import struct
import unittest
from pathlib import Path

from harness import LARGE_FFT, NO_COMPILER, PackTest

MAGIC = b"\x89AGPACK\n"
HEADER = struct.Struct("<8sIIQ")
ENTRY = struct.Struct("<16s16sQQQ")
FIXTURE = Path(__file__).absolute().parent / "version1.agpack"
PACK = Path("a.agpack")


def digest(data):
    """MurmurHash3_x64_128."""
    mask, c1, c2 = 2**64 - 1, 0x87C37B91114253D5, 0x4CF5AD432745937F

    def rotate(x, bits):
        return (x << bits | (x & mask) >> 64 - bits) & mask

    def finish(x):
        for factor in 0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53:
            x = (x ^ x >> 33) * factor & mask
        return x ^ x >> 33

    h1 = h2 = 0
    for at in range(0, len(data), 16):
        k1, k2 = struct.unpack("<QQ", data[at : at + 16].ljust(16, b"\0"))
        is_whole = at + 16 <= len(data)
        h1 ^= rotate(k1 * c1, 31) * c2 & mask
        h1 = ((rotate(h1, 27) + h2) * 5 + 0x52DCE729) & mask if is_whole else h1
        h2 ^= rotate(k2 * c2, 33) * c1 & mask
        h2 = ((rotate(h2, 31) + h1) * 5 + 0x38495AB5) & mask if is_whole else h2
    h1 = ((h1 ^ len(data)) + (h2 ^ len(data))) & mask
    h1, h2 = finish(h1), finish((h2 ^ len(data)) + h1 & mask)
    return struct.pack("<QQ", (h1 + h2) & mask, (h1 + 2 * h2) & mask)


def as_block(code):
    """One run of literals."""
    more, rest = divmod(len(code) - 15, 255)
    return (
        b"\xf0" + b"\xff" * more + bytes([rest]) if more >= 0 else bytes([len(code) << 4])
    ) + code


def module(code):
    return as_block(code), len(code)


def parse(data):
    """The notes as pairs, and each block and its code's size by the digest of its source."""
    magic, version, count, notes_bytes = HEADER.unpack_from(data)
    notes_at = HEADER.size + count * ENTRY.size
    end = notes_at + notes_bytes
    assert (magic, version, data[end : end + 16]) == (MAGIC, 1, digest(data[:end]))
    modules = {}
    for source, checksum, at, size, code_size in ENTRY.iter_unpack(data[HEADER.size : notes_at]):
        modules[source] = data[at : at + size], code_size
        assert digest(data[at : at + size]) == checksum
    words = data[notes_at:end].decode().split("\0")[:-1]
    return list(zip(words[::2], words[1::2], strict=True)), modules


def compose(notes, modules, version=1, place=lambda offset, size: (offset, size)):
    text = "".join(f"{key}\0{value}\0" for key, value in notes).encode()
    index = HEADER.pack(MAGIC, version, len(modules), len(text))
    offset = len(index) + len(modules) * ENTRY.size + len(text) + 16
    for source, (block, code_size) in modules.items():
        index += ENTRY.pack(source, digest(block), *place(offset, len(block)), code_size)
        offset += len(block)
    index += text
    return index + digest(index) + b"".join(block for block, _ in modules.values())


class Format(PackTest):
    def setUp(self):
        super().setUp()
        self.precompile("toy:t2", "--no-generic", "-e", LARGE_FFT, "-o", PACK, "--jobs", "1")
        self.whole = PACK.read_bytes()
        self.notes, self.modules = parse(self.whole)

    def assert_miss(self, data, words):
        """With this as the pack, the compiler is used, and the log says why."""
        PACK.write_bytes(data)
        log = self.eval(LARGE_FFT, ANYGPU_LOG="info").stderr
        self.assertEqual(self.seen("compile"), ["tuned-fft"])
        self.assertEqual(self.seen("load"), ["t2/tuned-fft"])
        self.assertRegex(log, words)

    def test_the_file_is_as_specified(self):
        version = self.command("--version").stdout.split()[1]
        expected = {"backend": "toy", "target": "t2", "anygpu": version, "compiler": "toycc 1"}
        self.assertEqual(dict(self.notes), expected | {"generic": "no", "expression": LARGE_FFT})
        self.assertEqual(list(self.modules.values()), [module(b"t2/tuned-fft\0")])
        self.assertEqual(compose(self.notes, self.modules), self.whole)

    def test_digests_are_right_at_the_edges_of_a_block(self):
        published = "6c1b07bc7bbc4be347939ac4a93c437a"
        self.assertEqual(digest(b"The quick brown fox jumps over the lazy dog").hex(), published)
        sizes = 0, 1, 9, 14, 15, 16, 1000
        PACK.write_bytes(
            compose(self.notes, {digest(bytes(n)): module(os.urandom(n)) for n in sizes})
        )
        self.assertIn("modules     7\n", self.precompile("--show", PACK).stdout)

    def test_unknown_notes_are_ignored(self):
        PACK.write_bytes(compose([("colour", "target"), *self.notes], self.modules))
        self.eval(LARGE_FFT, **NO_COMPILER)

    def test_a_changed_byte_is_a_miss(self):
        for at in [*range(0, len(self.whole), 11), 12, 15, 16, 23, len(self.whole) - 1]:
            with self.subTest(at=at):
                data = bytearray(self.whole)
                data[at] ^= 0x80
                self.assert_miss(data, "damaged|not a pack|does not know")

    def test_a_truncated_pack_is_a_miss(self):
        for size in 0, 8, 24, 100, len(self.whole) - 15, len(self.whole) - 1:
            with self.subTest(size=size):
                self.assert_miss(self.whole[:size], "damaged|not a pack")

    def test_a_foreign_or_malformed_pack_is_a_miss(self):
        notes, modules = self.notes, self.modules
        self.assert_miss(compose(notes, modules, version=2), "version 2, .* upgrade")
        self.assert_miss(compose([("backend", "cuda"), *notes], modules), "no use to toy:0")
        self.assert_miss(compose(notes[1:], modules), "index .* is damaged")
        self.assert_miss(compose(notes, modules, place=lambda _, n: (2**64 - 1, n)), "damaged")
        self.assert_miss(compose(notes, modules, place=lambda at, _: (at, 2**64 - 1)), "damaged")

    def test_a_block_that_is_not_of_its_size_is_a_miss(self):
        ((source, (block, size)),) = self.modules.items()
        for wrong in size - 1, size + 1, 2**64 - 1:
            self.assert_miss(compose(self.notes, {source: (block, wrong)}), "damaged")

    def test_what_is_not_a_file_is_skipped(self):
        os.mkfifo("0.agpack")
        os.mkdir("1.agpack")
        os.symlink("nowhere", "2.agpack")
        self.eval(LARGE_FFT, **NO_COMPILER)

    def test_damage_costs_only_its_own_module_and_can_be_mended(self):
        PACK.write_bytes(compose(self.notes, self.modules | {digest(b"x"): module(b"unused")})[:-1])
        self.eval(LARGE_FFT, **NO_COMPILER)
        self.assertIn("module 1 of a.agpack", self.precompile("--show", PACK, status=1).stderr)
        self.precompile("--rebuild", PACK)
        self.assertEqual(PACK.read_bytes(), self.whole)

    def test_a_pack_from_a_release_with_other_kernels_is_never_run(self):
        notes = [(key, "0.0.1" if key == "anygpu" else value) for key, value in self.notes]
        self.assert_miss(
            compose(notes, {digest(b"older source"): module(b"t2/wrong\0")}), "serves toy:0"
        )
        message = self.eval(LARGE_FFT, status=1, **NO_COMPILER).stderr
        self.assertRegex(message, "a.agpack, from anygpu 0.0.1, .*precompile --rebuild")
        self.assertIn("from anygpu 0.0.1", self.command("devices").stdout)

    def test_a_stale_pack_is_shown_as_such_whatever_version_it_names(self):
        self.assertNotIn("stale", self.command("devices", **NO_COMPILER).stdout)
        PACK.write_bytes(compose(self.notes, {digest(b"older source"): module(b"t2/wrong\0")}))
        advice = r"stale:? +it lacks 1 .* `anygpu precompile --rebuild \S*a.agpack`"
        self.assertRegex(self.command("devices", **NO_COMPILER).stdout, advice)
        self.assertRegex(self.precompile("--show", PACK, **NO_COMPILER).stdout, advice)
        self.precompile("--rebuild", PACK)
        self.assertNotIn("stale", self.command("devices").stdout)


class Choice(PackTest):
    def first_device(self, **variables):
        listing = self.command("devices", "--json", DEVICE_SELECTOR="toy,cpu", **variables)
        devices = json.loads(listing.stdout)["devices"]
        self.obstacle = next(d["unusable"] for d in devices if d["id"] == "toy:0")
        return devices[0]["id"]

    def test_a_card_needs_a_fresh_generic_pack_or_a_compiler_that_knows_it(self):
        self.assertEqual(self.first_device(), "toy:0")
        self.assertEqual(self.first_device(TOY_TARGET="t0"), "cpu:0")
        self.assertIn("toycc 1 does not build for this card", self.obstacle)
        self.assertEqual(self.first_device(**NO_COMPILER), "cpu:0")
        self.assertRegex(self.obstacle, "no generic pack for t2.*install toycc")

        self.precompile("toy:t2", "-o", PACK)
        self.assertEqual(self.first_device(**NO_COMPILER), "toy:0")
        self.assertIsNone(self.obstacle)
        self.eval("empty(3) + 1", DEVICE_SELECTOR="toy,cpu", ANYGPU_COMPILE="auto")
        self.assertEqual(self.seen("compiler"), [])

        notes = parse(PACK.read_bytes())[0]
        PACK.write_bytes(compose(notes, {digest(b"older source"): module(b"t2/wrong\0")}))
        self.assertEqual(self.first_device(**NO_COMPILER), "cpu:0")
        self.assertRegex(self.obstacle, "only a stale pack.*--rebuild")


class FirstRelease(PackTest):
    """version1.agpack was made by the first release and the toy plugin. Never replace it."""

    def test_it_opens_whole_and_is_rebuilt_by_one_command(self):
        shutil.copy(FIXTURE, PACK)
        shown = self.precompile("--show", PACK).stdout
        self.assertRegex(shown, "target +toy:t2\nanygpu +0.1.0\ncompiler +toycc 1\nmodules +3\n")
        self.assertIn("k = 0.5; x = empty((4096), float32); exp(-k * x)\n", shown)
        self.assertIn("AG_KERNEL void twice(", shown)

        self.precompile("--rebuild", PACK)
        kept = [note for note in parse(FIXTURE.read_bytes())[0] if note[0] != "anygpu"]
        self.assertEqual([n for n in parse(PACK.read_bytes())[0] if n[0] != "anygpu"], kept)
        self.eval("exp(-k * empty(4096, float32))", "k=0.25", **NO_COMPILER)
        self.eval(LARGE_FFT, **NO_COMPILER)


unittest.main()
