#!/usr/bin/env python3
"""The MPI example gives NumPy's spectrum on one rank, and that rank's on two and four.

Usage: test_mpi_fft.py MPIRUN PROGRAM SELECTOR DEVICE,DEVICE,DEVICE,DEVICE
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
except ImportError:
    print("skipped: needs NumPy")
    sys.exit(77)

N = 24
MPIRUN, PROGRAM, SELECTOR, DEVICES = sys.argv[1:]

ENVIRONMENT = os.environ | {
    "DEVICE_SELECTOR": SELECTOR,
    "OMP_NUM_THREADS": "1",
    "ASAN_OPTIONS": "detect_leaks=0",  # MPI leaks
    # Open MPI: as root, on few cores, and over shared memory and the loopback interface alone.
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "PMIX_MCA_ptl_tcp_if_include": "lo",
    "HWLOC_COMPONENTS": "-gl,-opencl,-cuda,-nvml,-rsmi,-levelzero",
}


def spectrum(ranks, folder):
    output = folder / f"output{ranks}"
    command = [MPIRUN, "-n", str(ranks), PROGRAM, str(N), folder / "input", output]
    printed = subprocess.check_output(command, env=ENVIRONMENT, text=True, timeout=280)
    devices = DEVICES.split(",")[:ranks]
    expected = [f"rank {rank} of {ranks} uses {device}" for rank, device in enumerate(devices)]
    assert sorted(printed.splitlines()) == expected, printed
    return np.fromfile(output, np.complex64).reshape(N, N, N).transpose(1, 0, 2)


def assert_close(name, found, expected):
    error = np.abs(found - expected).max() / np.abs(expected).max()
    print(f"{name}: {error:.2g}")
    assert error < 1e-6


def main(folder):
    parts = np.random.default_rng(1).standard_normal((N, N, 2 * N), np.float32)
    cube = parts.view(np.complex64)
    cube.tofile(folder / "input")
    alone = spectrum(1, folder)
    assert_close("1 rank against NumPy", alone, np.fft.fftn(cube.astype(np.complex128)))
    for ranks in 2, 4:
        assert_close(f"{ranks} ranks against 1", spectrum(ranks, folder), alone)


with tempfile.TemporaryDirectory() as name:
    main(Path(name))
