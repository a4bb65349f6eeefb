"""What Numba asks of libNVVM, libdevice, NVRTC, the linker and the driver."""

import math

import numpy
from numba import cuda, int32

scaled = cuda.declare_device(
    "scaled",
    "int32(int32)",
    link=cuda.CUSource(
        'extern "C" __device__ int scaled(int* out, int x) { *out = 3 * x; return 0; }'
    ),
)


@cuda.jit
def mixed(out, halves):
    thread = cuda.grid(1)
    local = cuda.local.array(1000, int32)
    for i in range(1000):
        local[i] = i + thread
    cuda.atomic.add(out, (0, 0), 1)
    cuda.cg.this_grid().sync()
    out[1, thread] = out[0, 0]
    out[2, thread] = cuda.shfl_xor_sync(-1, thread, 1)
    out[3, thread] = cuda.popc(cuda.ballot_sync(-1, thread % 4 == 0))
    out[4, thread] = scaled(local[thread])
    out[5, thread] = math.sin(thread) + cuda.libdevice.mul24(int32(thread), int32(2))
    halves[thread] = halves[thread] * halves[thread]


threads = numpy.arange(64)
results = numpy.zeros((6, 64))
halves = (threads / 8).astype(numpy.float16)
mixed[2, 32](results, halves)
assert (results[1] == 64).all()
assert (results[2] == threads ^ 1).all()
assert (results[3] == 8).all()
assert (results[4] == 6 * threads).all()
numpy.testing.assert_allclose(results[5], numpy.sin(threads) + 2 * threads, rtol=1e-14)
assert (halves == (threads / 8).astype(numpy.float16) ** 2).all()

with open("/proc/self/maps") as maps:
    assert "libLLVM" not in maps.read(), "anywarp's LLVM could meet another"
