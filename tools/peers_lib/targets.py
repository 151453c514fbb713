"""How fast anygpu should be: the other's time over its own."""

from typing import NamedTuple

# These are yardsticks, not peers: only a target that names one is measured against it.
BARE_LAUNCH = "bare launch"
BARE_START = "bare driver start-up"
DIRECT_BLAS = "BLAS, called directly"
BYTECODE = "bytecode"
YARDSTICKS = (BARE_LAUNCH, BARE_START, DIRECT_BLAS, BYTECODE)


class Target(NamedTuple):
    ratio: float | None = None
    yardstick: str | None = None  # default: the fastest peer
    own_case: str | None = None  # or anygpu's own time on another case
    limit_ms: float | None = None  # or a time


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
        "first-result": [Target(100)],
        "process": [Target(1 / 1.3, BARE_START)],
        "add-bytecode": [Target(0.90, own_case="add")],
        "fused-bytecode": [Target(0.65, own_case="fused")],
        "upload": [Target(3)],
        "matmul-f32": LEVEL,
        "matmul-f64": LEVEL,
        "matmul-f16": LEVEL,
        "matmul-c64": LEVEL,
        "matmul-3x3": [Target(1.6)],
        "matmul-4x4": [Target(1.6)],
        "matmul-16x16": [Target(1.5)],
        "inv-3x3": [Target(6)],
        "inv-4x4": [Target(6)],
        "inv-16x16": [Target(3)],
        "eigh-3x3": [Target(4)],
        "solve": [Target(0.95)],
        "cholesky": [Target(0.95)],
        "qr": [Target(0.95)],
        "eigh": [Target(0.95)],
        "svd": [Target(3)],
        "fft-batch": LEVEL,
        "fft-long": LEVEL,
        "fft2": LEVEL,
        "rfftn": LEVEL,
        "ifft-batch": [Target(1.8)],
        "fft-prime": [Target(1.5)],
        "filter": [Target(3)],
        "dct": [Target(4)],
        "cumsum": [Target(0.95)],
    },
    "cpu": {
        "add-into": [Target(1.2)],
        "fused": [Target(5)],
        "sum": [Target(1.3)],
        "matmul-3x3": [Target(10)],
        "inv-3x3": [Target(10)],
        "matmul-f32": [Target(0.98, DIRECT_BLAS)],
        "fft-batch": [Target(1)],
        "process": [Target(1, limit_ms=15)],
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
    "solve": 0.30,
    "cholesky": 0.30,
    "qr": 0.30,
    "eigh": 0.15,
    "svd": 0.50,
}

# Here anygpu calls a faster routine than the peers do, and the share is of theirs.
SHARES_OF_PEERS = {"svd"}
