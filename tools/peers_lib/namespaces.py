"""NumPy's names in each peer, and the idioms for which some peer has a faster spelling."""

import ast
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

Array = Any
Form = Callable[..., Any]


class Namespace:
    """As it stands, for NumPy and CuPy. Has the library's names, with those of its linalg and fft,
    unless a method or `own` replaces them."""

    def __init__(self, library: Any, scipy: str, **own: Any) -> None:
        self.library, self.scipy = library, scipy
        for module in library.linalg, library.fft, library:
            for name, value in list(vars(module).items()):
                is_public = not name.startswith("_") and not isinstance(value, ModuleType)
                if is_public and not hasattr(type(self), name):
                    setattr(self, name, value)
        for name in "dct", "idct", "dctn":
            setattr(self, name, partial(self.call_scipy, "fft", name))
        vars(self).update(own)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def formula(self, text: str, parameters: list[str]) -> Form:
        """Turns statements into a function that returns the value of the last."""
        tree = ast.parse(text)
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        names = {name: getattr(self, name) for name in used if hasattr(self, name)}
        names["__name__"] = __name__
        *statements, last = map(ast.unparse, tree.body)
        body = "; ".join([*statements, f"return {last}"])
        exec(f"def formula({', '.join(parameters)}): {body}", names)
        function: Form = names["formula"]
        return function

    def call_scipy(self, module: str, name: str, *arguments: Any, **options: Any) -> Array:
        return getattr(import_module(f"{self.scipy}.{module}"), name)(*arguments, **options)

    def astype(self, x: Array, dtype: Any) -> Array:
        return x.astype(dtype)

    def assign(self, x: Array, index: Any, value: Array) -> Array:
        x[index] = value
        return x

    def inner_product(self, x: Array, y: Array) -> Array:
        return self.vdot(x.ravel(), y.ravel())

    def affine(self, x: Array, weights: Array, bias: Array) -> Array:
        return x @ weights + bias

    def gelu(self, x: Array) -> Array:
        return 0.5 * x * (1 + self.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))

    def softmax(self, x: Array) -> Array:
        t = self.exp(x - x.max(-1, keepdims=True))
        return t / t.sum(-1, keepdims=True)

    def layer_norm(self, x: Array, gain: Array, bias: Array) -> Array:
        spread = self.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return (x - x.mean(-1, keepdims=True)) / spread * gain + bias

    def count_labels(self, labels: Array, count: int) -> Array:
        return self.bincount(labels, minlength=count)

    def count_in_bins(self, x: Array, bins: int, low: float, high: float) -> Array:
        return self.histogram(x, bins, (low, high))[0]

    def sum_by_label(self, x: Array, labels: Array, count: int) -> Array:
        sums = self.zeros((count, x.shape[1]), x.dtype)
        self.add.at(sums, labels, x)
        return sums

    def draw_normal(self, n: int, salt: Array) -> Array:
        """`salt` is a float32 that differs at each call, for a generator with no state."""
        if not hasattr(self, "generator"):
            self.generator = self.library.random.default_rng(0)
        return self.generator.standard_normal(n, dtype=self.float32)

    def overlapping_windows(self, x: Array, length: int) -> Array:
        """They overlap by half."""
        shape, strides = (2 * len(x) // length - 1, length), (length // 2 * x.itemsize, x.itemsize)
        return self.library.lib.stride_tricks.as_strided(x, shape, strides)

    def convolve_image(self, image: Array, taps: Array) -> Array:
        """To the same size, for an odd number of taps each way."""
        return self.call_scipy("ndimage", "convolve", image, taps, mode="constant")

    def singular_values(self, a: Array) -> Array:
        return self.svd(a, full_matrices=False, compute_uv=False)

    def solve_lower(self, a: Array, b: Array) -> Array:
        return self.call_scipy("linalg", "solve_triangular", a, b, lower=True, check_finite=False)


class JaxNamespace(Namespace):
    def __init__(self, jax: Any) -> None:
        numpy = import_module("jax.numpy")
        as_given = {
            name: partial(getattr(numpy.linalg, name), symmetrize_input=False)
            for name in ("cholesky", "eigh")
        }
        super().__init__(numpy, "jax.scipy", **as_given)
        self.jax = jax

    def assign(self, x: Array, index: Any, value: Array) -> Array:
        return x.at[index].set(value)

    def softmax(self, x: Array) -> Array:
        return self.jax.nn.softmax(x, -1)

    def count_labels(self, labels: Array, count: int) -> Array:
        return self.bincount(labels, length=count)

    def count_in_bins(self, x: Array, bins: int, low: float, high: float) -> Array:
        """Its own histogram searches the edges, which is slower."""
        labels = ((x - low) * (bins / (high - low))).astype("int32")
        return self.count_labels(self.clip(labels, 0, bins - 1), bins)

    def sum_by_label(self, x: Array, labels: Array, count: int) -> Array:
        return self.jax.ops.segment_sum(x, labels, count)

    def draw_normal(self, n: int, salt: Array) -> Array:
        return self.jax.random.normal(self.jax.random.key(salt.view("int32")), (n,), self.float32)

    def overlapping_windows(self, x: Array, length: int) -> Array:
        halves = x.reshape(-1, length // 2)
        return self.concatenate([halves[:-1], halves[1:]], 1)

    def convolve_image(self, image: Array, taps: Array) -> Array:
        return self.call_scipy("signal", "convolve2d", image, taps, mode="same")


class TorchNamespace(Namespace):
    def __init__(self, torch: Any, device: str, **own: Any) -> None:
        nn, linalg = torch.nn.functional, torch.linalg
        makers = ("arange", "eye", "zeros", "ones", "linspace")
        own |= {name: partial(getattr(torch, name), device=device) for name in makers}
        own |= {
            "astype": lambda a, dtype: a.to(dtype),
            "copy": lambda a: a.contiguous(),
            "max": lambda a, axis=(), keepdims=False: a.amax(axis, keepdims),
            "min": lambda a, axis=(), keepdims=False: a.amin(axis, keepdims),
            "var": lambda a, axis=None, keepdims=False: a.var(axis, correction=0, keepdim=keepdims),
            "std": lambda a, axis=None, keepdims=False: a.std(axis, correction=0, keepdim=keepdims),
            "maximum": lambda a, b: a.clamp(min=b),
            "minimum": lambda a, b: a.clamp(max=b),
            "roll": lambda a, shift, axis=(): a.roll(shift, axis),
            "pad": lambda a, width: nn.pad(a, (width, width) * a.ndim),
            "cumsum": lambda a, axis=0: a.cumsum(axis),
            "sort": lambda a, axis=-1: a.sort(axis).values,
            "argsort": lambda a, axis=-1: a.argsort(dim=axis, stable=True),
            "take": lambda a, i, axis=0, mode=None: a.index_select(axis, i),
            "qr": linalg.qr,
            "svd": linalg.svd,
            "singular_values": linalg.svdvals,
            # These have an `info`, in place of waiting for it.
            "inv": lambda a: linalg.inv_ex(a)[0],
            "solve": lambda a, b: linalg.solve_ex(a, b)[0],
            "cholesky": lambda a: linalg.cholesky_ex(a)[0],
            "solve_lower": lambda a, b: linalg.solve_triangular(a, b, upper=False),
            "affine": lambda x, weights, bias: torch.addmm(bias, x, weights),
            "gelu": lambda x: nn.gelu(x, approximate="tanh"),
            "softmax": lambda x: torch.softmax(x, -1),
            "layer_norm": lambda x, gain, bias: nn.layer_norm(x, gain.shape, gain, bias, 1e-5),
            "count_in_bins": torch.histc,
            "sum_by_label": lambda x, at, n: x.new_zeros((n, x.shape[1])).index_add_(0, at, x),
            "draw_normal": lambda n, salt: torch.randn(n, device=device),
            "overlapping_windows": lambda x, length: x.unfold(0, length, length // 2),
        }
        super().__init__(torch, "", **own)

    def count_labels(self, labels: Array, count: int) -> Array:
        """Unlike bincount, this does not wait for the device."""
        return self.histc(labels if labels.is_cuda else labels.double(), count, 0, count).long()

    def convolve_image(self, image: Array, taps: Array) -> Array:
        return self.conv2d(image[None, None], taps.flip(0, 1)[None, None], padding="same")[0, 0]

    def quantile(self, x: Array, shares: Array) -> Array:
        """Its own takes at most 2^24 values."""
        ordered, at = x.sort().values, shares * (len(x) - 1)
        k = at.long()
        return ordered[k] + (at - k) * (ordered[k + 1] - ordered[k])

    def median(self, x: Array) -> Array:
        """Its own gives the lower of two middle values."""
        return x.ravel().sort().values[(x.numel() - 1) // 2 : x.numel() // 2 + 1].mean()
