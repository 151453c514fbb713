"""Real files, from the folder that ANYGPU_TEST_DATA names."""

import unittest
import warnings

from harness import CommandTest, data_folder, np

DATA = data_folder()

BLUR = """
rows, columns = x.shape
f2 = fft.fftfreq(rows)[:, None]**2 + fft.rfftfreq(columns)**2
gain = exp(-2 * (pi * sigma)**2 * f2).astype(x.dtype)
blurred = fft.irfft2(fft.rfft2(x) * gain, s=x.shape)
"""


class Data(CommandTest):
    def test_npy_files_read_as_numpy_reads_them(self):
        paths = sorted((DATA / "npy").glob("*.npy"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # NumPy remarks on Python 2's headers
                expected = np.load(path)
                if expected.dtype.names:
                    self.assert_refused("structured", "x", f"x={path}")
                else:
                    self.assert_same(self.computed("x", f"x={path}"), expected)

    def test_matrix_market_files_of_other_programs(self):
        for name, (shape, place, value) in {
            "array_hermitian": ((3, 3), (1, 2), 44 - 1j),
            "complex": ((3, 3), (0, 1), 0.276 + 0.228j),
            "full_symmetric": ((4, 4), (1, 3), 19.203340530395508),
            "windows_lineendings_nist_ex1_more_freeformat": ((5, 5), (3, 4), 33.32),
        }.items():
            a = self.computed("a", f"a={DATA / 'mtx-format' / name}.mtx")
            self.assertEqual((a.shape, a[place]), (shape, value))

    def test_sunspots_have_a_cycle_of_eleven_years(self):
        counts = np.loadtxt(DATA / "signal/sunspots.csv", delimiter=",", skiprows=1)[:, 1]
        for dtype in "f4", "f8":
            np.save("x.npy", counts.astype(dtype))
            self.assertEqual(self.printed("argmax(abs(rfft(x - mean(x))))", "x=x.npy"), "28")

    def test_the_photograph_is_blurred_as_numpy_blurs_it(self):
        path = DATA / "signal/camera.npy"
        names = vars(np) | {"fft": np.fft, "x": np.load(path).astype("f8"), "sigma": 3}
        exec(BLUR, names)
        self.assertGreater(abs(names["blurred"] - names["x"]).max(), 100)
        for dtype in "float32", "float64":
            got = self.computed(f"x = {dtype}(photo)" + BLUR, f"photo={path}", "sigma=3")
            self.assertEqual((got.dtype, got.shape), (dtype, names["x"].shape))
            bound = np.finfo(dtype).eps * np.log2(got.size) * 255
            self.assertLess(abs(got - names["blurred"]).max(), bound)


unittest.main()
