// The habits of code for older GPUs, built as C++11.
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda.h>
#include <cuda_bf16.h>
#include <device_functions.h>
#include <device_launch_parameters.h>

#include "../harness/expect_in_kernels.h"

using namespace std;

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double* address, double value) {
  auto* bits = reinterpret_cast<unsigned long long*>(address);
  unsigned long long seen = *bits, expected;
  do {
    expected = seen;
    seen = atomicCAS(bits, expected, __double_as_longlong(value + __longlong_as_double(expected)));
  } while (seen != expected);
  return __longlong_as_double(seen);
}
#endif

__global__ void without_masks() {
  const auto pair = cooperative_groups::tiled_partition<2>(cooperative_groups::this_thread_block());
  EXPECT(cooperative_groups::reduce(pair, half(1.5), cooperative_groups::plus<half>()) == half(3));
  EXPECT(float(__hfma(nv_bfloat16(3), nv_bfloat16(5), nv_bfloat16(1))) == 16);
  register int lane = threadIdx.x;
  const unsigned active = __activemask(), odd = __ballot(lane & 1);
  const int any = __any(lane == 3), all = __all(lane);
  const int third = __shfl(lane, 3), up = __shfl_up(lane, 1), down = __shfl_down(lane, 1);
  const double other = __shfl_xor(lane + 0.5, 1);
  EXPECT(active == 0xfffff && odd == 0xaaaaa && any && !all && third == 3);
  EXPECT(up == max(lane - 1, 0) && (lane == 19 || down == lane + 1) && other == (lane ^ 1) + 0.5);

  __shared__ double total;
  if (lane == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, 0.5);
  __syncthreads();
  EXPECT(total == 10);
}

int main() {
  without_masks<<<1, 20>>>();
  return verdict();
}
