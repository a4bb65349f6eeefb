"""Times one tiled matrix product on the device and in Numba's simulator: ./dev python THIS_FILE"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy
from numba import cuda

sys.path.insert(0, str(Path(__file__).parents[1] / "examples/python"))
from numba_matmul import TILE, multiply

SIZE = 64


def seconds_for_product(size: int, runs: int) -> float:
    """The least time from the launch to the end of the wait, with the data on the device."""
    left, right = numpy.random.default_rng(1).random((2, size, size), numpy.float32)
    arrays = cuda.to_device(left), cuda.to_device(right), cuda.device_array_like(left)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        multiply[(size // TILE, size // TILE), (TILE, TILE)](*arrays)
        cuda.synchronize()
        times.append(time.perf_counter() - start)
    numpy.testing.assert_allclose(arrays[2].copy_to_host(), left @ right, rtol=1e-4)
    return min(times)


if os.environ.get("NUMBA_ENABLE_CUDASIM"):
    print(seconds_for_product(SIZE, 2))
else:
    ours = seconds_for_product(SIZE, 50)
    simulating = {**os.environ, "NUMBA_ENABLE_CUDASIM": "1"}
    theirs = float(subprocess.check_output([sys.executable, __file__], env=simulating))
    print(f"{SIZE} x {SIZE}: {ours * 1e3:.3f} ms, simulated {theirs:.1f} s, {theirs / ours:.0f}x")
    print(f"1024 x 1024: {seconds_for_product(1024, 5) * 1e3:.0f} ms")
