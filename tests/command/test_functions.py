"""Every name and parameter of the language means what it does in NumPy: Python runs the same text.

The cases hold in NumPy 1.24 and later. Accuracy and types are the business of `anygpu check`.
"""

import unittest

from harness import CommandTest, cases, np

random = np.random.default_rng(2)
ARRAYS = {
    "x": random.uniform(0.1, 0.9, (2, 3, 4)),
    "m": random.normal(size=(3, 4)) * 10,
    "v": random.normal(size=4).astype("f4"),
    "z": random.normal(size=(4, 6)) + 1j * random.normal(size=(4, 6)),
    "i": random.integers(1, 6, (3, 4), "i4"),
}

UNARY = """negative positive abs absolute sign square reciprocal sqrt cbrt exp exp2 expm1 log log2
    log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh floor ceil trunc
    round rint isfinite isinf isnan signbit real imag conj conjugate angle logical_not copy"""
BINARY = """add subtract multiply divide true_divide floor_divide remainder mod fmod power hypot
    logaddexp arctan2 copysign nextafter equal not_equal less less_equal greater greater_equal
    maximum minimum logical_and logical_or logical_xor"""
BITWISE = "bitwise_and bitwise_or bitwise_xor left_shift right_shift"
OPERATORS = "+ - * / // % ** & | ^ << >> < <= > >= == !="
REDUCTIONS = "sum prod mean var std min max any all argmin argmax"

ELEMENTWISE = [
    *(f"{name}(x)" for name in UNARY.split()),
    *(f"{name}(x, m)" for name in BINARY.split()),
    *(f"{name}(i, i[0])" for name in BITWISE.split()),
    *(f"i {op} i[0]" for op in OPERATORS.split()),
    *cases("""
    arccosh(x + 1); invert(i); ~i; -i; +i; z.real; z.imag; z.conj(); angle(z, deg=True)
    where(m > 0, m, 0); clip(m, -1, 2); clip(m, a_min=None, a_max=v); m.clip(min=0); rint(i)
    round(m, 1); m.round(decimals=-1); around(z, 2); round(i * 7, -1); round(i, 1)
    m.astype(int16); m.astype('f4'); float32(i); array(i, dtype=complex); asarray([v, v])
    v ** 2; x ** 0.5; v ** -1; i ** 1; 2 ** v
    """),
]

REDUCING = [
    *(f"{name}(m)" for name in REDUCTIONS.split()),
    *(f"x.{name}(-2, keepdims=True)" for name in REDUCTIONS.split()),
    *cases("""
    sum(x, (0, 2)); sum(x, axis=()); amax(x, None); amin(a=x, axis=0); mean(i, 1, float32)
    prod(i, dtype=float); var(x, ddof=1); count_nonzero(i > 2, axis=0)
    """),
]

CREATION = cases("""
    zeros(3); ones((2, 3), int8); ones(shape=[], dtype=bool); full((2, 1), 7); full(2, 1.5, int32)
    full((2, 4), v); empty((2, 0), float32); empty_like(i)[:0]; zeros_like(v); ones_like(i, float)
    zeros_like(i, shape=2); full_like(i, 2.5); arange(4); arange(2, 9, 3); arange(stop=3)
    arange(1, 0, -0.25); arange(3, dtype=uint8); linspace(0, 1); linspace(0, 1j, 4, False)
    linspace(1, sqrt(2), num=3, dtype=float32); eye(3); eye(2, 4, 1, int8); eye(N=3, k=-1)
    identity(2, bool)
""")

SHAPES = cases("""
    x.T; x.swapaxes(-1, -2); x.shape; x.ndim; x.size; len(x); shape(m)
    ndim(m); size(m); reshape(x, (4, -1)); x.reshape(6, 4); x.reshape((-1,)); x.T.ravel()
    x.flatten(); ravel(m); transpose(x); transpose(x, (1, 0, 2)); x.transpose(2, 0, 1)
    x.transpose(); swapaxes(x, 0, -1); moveaxis(x, 0, -1); moveaxis(x, (0, 1), (2, 0)); flip(x)
    flip(x, axis=(0, 2)); expand_dims(m, 1); expand_dims(m, (0, -1)); squeeze(x[:1, :, :1])
    x[:1, :, :1].squeeze(-1); broadcast_to(v, (2, 4)); diagonal(x); x.diagonal(1, 1, 2)
    concatenate([m, i]); concatenate((m, m), axis=1); concatenate([m, v], None); concatenate(x)
    stack([m, m + 1], -1); stack([1, 2]); roll(m, 5); roll(m, 1, (0, 1)); roll(m, (1, -2), (0, 1))
    roll(m, (1, 2), axis=1); roll(m, (1, 2)); tril(x); triu(m, k=1); x[1, ::-1, 1:3]; x[..., None]
    x[-1][0, 2]; x[()]; x[:, 5:]
""")

PRODUCTS = cases("x @ m.T; m @ v; matmul(i, i.T); outer(v, m); outer(a=v, b=2 * v)")

FOURIER = [
    *(f"np.fft.{name}(z)" for name in cases("fft; ifft; irfft; hfft; fft2; ifft2; irfft2")),
    *(f"np.fft.{name}(x)" for name in cases("rfft; ihfft; rfft2; fftn; ifftn; rfftn; irfftn")),
    *cases("""
        fft.fft(z, 5, 0, 'ortho'); fft.irfft(z, n=7, norm='forward'); fft.ifft(z, None, norm=None)
        fft.rfft2(x, s=(2, 5), axes=(0, 1)); fft.fftshift(m); fft.ifftshift(m, axes=0)
        fft.fftfreq(5); fft.rfftfreq(6, d=0.1)
    """),
]

# Texts that NumPy 1.24 cannot run, each with one that it can.
SYNONYMS = {
    **{f"a{name}(x)": f"arc{name}(x)" for name in cases("sin; cos; tan; sinh; tanh")},
    "acosh(x + 1)": "arccosh(x + 1)",
    "atan2(x, m)": "arctan2(x, m)",
    "pow(x, m)": "x ** m",
    "bitwise_invert(i)": "~i",
    "bitwise_left_shift(i, 2)": "i << 2",
    "bitwise_right_shift(i, 1)": "i >> 1",
    "astype(i, float32)": "float32(i)",
    "clip(m, max=1)": "minimum(m, 1)",
    "std(x, axis=0, correction=1)": "std(x, axis=0, ddof=1)",
    "concat([m, m])": "concatenate([m, m])",
    "permute_dims(x, axes=(1, 0, 2))": "x.transpose(1, 0, 2)",
    "matrix_transpose(x)": "x.swapaxes(1, 2)",
    "x.mT": "x.swapaxes(1, 2)",
    "expand_dims(m)": "m[None]",
    "vecdot(z, z[::-1])": "sum(conj(z) * z[::-1], -1)",
    "linalg.vecdot(m, i, axis=0)": "sum(m * i, 0)",
    "gemm(m, m.T, i[:, :3], 2, 3)": "2 * m @ m.T + 3 * i[:, :3]",
    "fftfreq(4, dtype=float32)": "float32(fft.fftfreq(4))",
    "hfft2(z)": "fft.hfft(fft.fft(z, axis=0))",
    "hfftn(z)": "fft.hfft(fft.fft(z, axis=0))",
    "ihfft2(x)": "fft.ifft(fft.ihfft(x), axis=1)",
    "ihfftn(x)": "fft.ifft2(fft.ihfft(x), axes=(0, 1))",
}


class Functions(CommandTest):
    def compare(self, texts):
        self.assert_as_numpy(texts, ARRAYS, SYNONYMS)

    def test_elementwise(self):
        self.compare(ELEMENTWISE)

    def test_reductions(self):
        self.compare(REDUCING)

    def test_creation(self):
        self.compare(CREATION)

    def test_shapes(self):
        self.compare(SHAPES)

    def test_products(self):
        self.compare(PRODUCTS)

    def test_fourier(self):
        self.compare(FOURIER)

    def test_synonyms(self):
        self.compare(SYNONYMS)


unittest.main()
