"""NumPy's archives, in and out."""

import unittest
import zipfile
from pathlib import Path

from harness import CommandTest, is_built, np, skip_all

if not is_built("npz"):
    skip_all("the command is built without libzip")

ARRAYS = {
    "a": np.arange(6, dtype=">i2").reshape(2, 3).T,
    "ab": np.array(1.5 + 2j, "c8"),
    "none": np.zeros((0, 3), "f4"),
    "long": np.arange(100000) % 3 == 0,
}


class Archives(CommandTest):
    def test_an_array_is_chosen_by_its_part_or_by_the_variables_name(self):
        for save in np.savez, np.savez_compressed:
            save("d.npz", **ARRAYS)
            for name, expected in ARRAYS.items():
                self.assert_same(self.computed(name, f"{name}=d.npz"), expected)
                self.assert_same(self.computed("a", f"a=d.npz:{name}"), expected)
        self.assert_refused("choose one with x=FILE:NAME, from a, ab, none, long", "x", "x=d.npz")

    def test_an_only_array_needs_no_name(self):
        np.savez("d.npz", ARRAYS["a"])
        self.assert_same(self.computed("x", "x=d.npz"), ARRAYS["a"])
        self.assert_refused("no array named `b`", "x", "x=d.npz:b")

    def test_outputs_that_name_one_archive_share_it(self):
        np.savez("d.npz", **ARRAYS)
        inputs = [f"{name}=d.npz" for name in ARRAYS]
        outputs = [f"-o{name}=out.npz" for name in ARRAYS]
        text = "".join(f"{name} = {name}; " for name in ARRAYS) + "a + a"
        self.eval(text, *inputs, *outputs, "-o", "out.npz", "-o", "a=other.npz")
        with np.load("out.npz") as written, np.load("other.npz") as other:
            self.assertEqual((written.files, other.files), ([*ARRAYS, "arr_0"], ["a"]))
            for name, expected in (ARRAYS | {"arr_0": ARRAYS["a"] * 2}).items():
                self.assert_same(written[name], expected)

    def test_wrong_outputs_write_nothing(self):
        args = "a = 1; h = bfloat16(1)", "-o", "a=d.npz", "-o"
        self.assert_refused("`a` goes to d.npz twice", *args, "a=d.npz", status=2)
        self.assert_refused("no form for bfloat16", *args, "h=d.npz")

    def test_other_and_damaged_archives_are_refused(self):
        np.savez("d.npz", x=np.full(9, 0x55, "u1"))
        whole = Path("d.npz").read_bytes()
        for contents, words in [
            (whole[:-30], "is truncated, or is no .npz file"),
            (whole.replace(b"UUU", b"UVU", 1), "is damaged: CRC error"),
        ]:
            Path("d.npz").write_bytes(contents)
            self.assert_refused(words, "x", "x=d.npz")
        np.savez("d.npz", x=np.array([{}]))
        self.assert_refused("pickled", "x", "x=d.npz")
        with zipfile.ZipFile("book.xlsx", "w") as book:
            book.writestr("xl/workbook.xml", "")
        self.assert_refused("save a spreadsheet as CSV", "x", "x=book.xlsx")


unittest.main()
