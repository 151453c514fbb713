"""WAV files, which are put together here from the format's rules."""

import struct
import unittest
from pathlib import Path

from harness import CommandTest, is_built, np, skip_all

if not is_built("wav"):
    skip_all("the command is built without libsndfile")

PCM, FLOAT = 1, 3


def wav_of(data, bits, encoding=PCM, channels=1, claimed=None):
    frame = channels * bits // 8
    layout = struct.pack("<IHHIIHH", 16, encoding, channels, 44100, 44100 * frame, frame, bits)
    body = b"WAVEfmt " + layout + b"data" + struct.pack("<I", claimed or len(data)) + data
    return b"RIFF" + struct.pack("<I", claimed or len(body)) + body


class Sound(CommandTest):
    def read(self, contents):
        Path("s.wav").write_bytes(contents)
        return self.computed("s", "s=s.wav")

    def test_whole_samples_are_scaled_to_one_and_not_rounded(self):
        for bits, dtype in (8, "f4"), (16, "f4"), (24, "f4"), (32, "f8"):
            full = 2 ** (bits - 1)
            samples = [-full, -1, 0, full - 1]
            stored = [x + full if bits == 8 else x % (2 * full) for x in samples]
            data = b"".join(x.to_bytes(bits // 8, "little") for x in stored)
            self.assert_same(self.read(wav_of(data, bits)), np.divide(samples, full).astype(dtype))

    def test_floats_are_kept_with_a_column_for_each_channel(self):
        for dtype in "<f4", "<f8":
            x = np.array([[0.1, -2.5], [1e-9, 7], [0, 1]], dtype)
            self.assert_same(self.read(wav_of(x.tobytes(), 8 * x.itemsize, FLOAT, 2)), x)

    def test_the_rate_is_a_part(self):
        self.read(wav_of(bytes(8), 16))
        self.assertEqual(self.printed("rate", "rate=s.wav:rate"), "44100")
        self.assert_refused("its only one is `rate`", "s", "s=s.wav:left")

    def test_a_length_that_its_writer_did_not_know(self):
        for claimed in 0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x80000024:
            self.assert_same(self.read(wav_of(bytes(8), 16, claimed=claimed)), np.zeros(4, "f4"))

    def test_damage_is_refused(self):
        whole = wav_of(bytes(200), 16)
        for contents, words in (whole[:-20], "ends after 90 samples"), (whole[:30], "as sound"):
            Path("s.wav").write_bytes(contents)
            self.assert_refused(words, "s", "s=s.wav")
        self.assert_refused("only read", "1", "-o", "s.wav", status=2)


unittest.main()
