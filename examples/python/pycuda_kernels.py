"""PyCUDA's kinds of kernel: anywarp run python pycuda_kernels.py"""

import numpy
import pycuda.autoinit
from pycuda import gpuarray
from pycuda.compiler import SourceModule
from pycuda.elementwise import ElementwiseKernel
from pycuda.reduction import ReductionKernel
from pycuda.scan import InclusiveScanKernel

numbers = numpy.arange(102400, dtype=numpy.int32) % 7
x = gpuarray.to_gpu(numbers)

module = SourceModule("__global__ void twice(int* x) { x[blockIdx.x * 256 + threadIdx.x] *= 2; }")
module.get_function("twice")(x, block=(256, 1, 1), grid=(numbers.size // 256, 1))
assert ((x + 1).get() == 2 * numbers + 1).all()

ElementwiseKernel("int* x, int k", "x[i] = x[i] / 2 + k")(x, 3)
assert (x.get() == numbers + 3).all()

norm = ReductionKernel(numpy.int64, "0", "a + b", "x[i] * x[i]", "int* x")
assert norm(x).get() == ((numbers + 3) ** 2).sum()

InclusiveScanKernel(numpy.int32, "a + b")(x)
assert (x.get() == numpy.cumsum(numbers + 3)).all()
print("PASS on", pycuda.autoinit.device.name())
