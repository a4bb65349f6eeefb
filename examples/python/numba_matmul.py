"""A tiled matrix product in Numba: anywarp run python numba_matmul.py"""

from typing import Any

import numpy
from numba import cuda, float32

TILE = 16


@cuda.jit
def multiply(a: Any, b: Any, product: Any) -> None:
    tile_a = cuda.shared.array((TILE, TILE), float32)
    tile_b = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        tile_a[y, x] = a[row, start + x]
        tile_b[y, x] = b[start + y, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += tile_a[y, k] * tile_b[k, x]
        cuda.syncthreads()
    product[row, column] = total


if __name__ == "__main__":
    size = 256
    left, right = numpy.random.default_rng(1).random((2, size, size), numpy.float32)
    result = cuda.device_array_like(left)
    blocks = size // TILE
    multiply[(blocks, blocks), (TILE, TILE)](cuda.to_device(left), cuda.to_device(right), result)
    numpy.testing.assert_allclose(result.copy_to_host(), left @ right, rtol=1e-4)
    print("PASS on", cuda.get_current_device().name)
