"""How fast anygpu should be: the other's time over its own."""

from typing import NamedTuple

# These are yardsticks, not peers: only a target that names one is measured against it.
BARE_LAUNCH = "bare launch"
DIRECT_BLAS = "BLAS, called directly"
YARDSTICKS = (BARE_LAUNCH, DIRECT_BLAS)


class Target(NamedTuple):
    ratio: float
    yardstick: str | None = None  # default: the fastest peer


LEVEL = [Target(0.98)]

TARGETS = {
    "gpu": {
        "add": LEVEL,
        "fused": LEVEL,
        "add-transposed": [Target(0.95)],
        "sum": LEVEL,
        "sum-columns": LEVEL,
        "sum-rows": LEVEL,
        "sum-fused": LEVEL,
        "small-add": [Target(2.5), Target(1 / 1.25, BARE_LAUNCH)],
        "upload": [Target(3)],
        "matmul-f32": LEVEL,
        "matmul-f64": LEVEL,
        "matmul-f16": LEVEL,
        "matmul-c64": LEVEL,
        "fft-batch": LEVEL,
        "fft-long": LEVEL,
        "fft2": LEVEL,
        "rfftn": LEVEL,
    },
    "cpu": {
        "add-into": [Target(1.2)],
        "fused": [Target(5)],
        "sum": [Target(1.3)],
        "matmul-f32": [Target(0.98, DIRECT_BLAS)],
        "fft-batch": [Target(1)],
    },
}

# The portable kernels alone, as a share of the vendor library's speed.
PORTABLE_SHARES = {
    "matmul-f32": 0.75,
    "matmul-c64": 0.75,
    "matmul-f64": 0.40,
    "fft-batch": 0.90,
    "fft-long": 0.70,
    "fft2": 0.70,
    "rfftn": 0.70,
}
