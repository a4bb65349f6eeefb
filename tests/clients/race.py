"""Two planted bugs, at marked lines, in kernels that ask for no line information."""

import numpy
from numba import cuda, float32


@cuda.jit
def reverse(values):
    tile = cuda.shared.array(64, float32)
    thread = cuda.threadIdx.x
    tile[thread] = values[thread]  # race
    values[thread] = tile[63 - thread]  # race


@cuda.jit(device=True)
def following(values, index):
    return values[index + 1]  # out-of-bounds


@cuda.jit(cache=True)
def shift(values, shifted):
    shifted[cuda.grid(1)] = abs(following(values, cuda.grid(1)))


on_device = cuda.to_device(numpy.arange(64, dtype=numpy.float32))
reverse[1, 64](on_device)
shift[1, 64](on_device, cuda.device_array_like(on_device))
cuda.synchronize()
