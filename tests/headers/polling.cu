// Loops that wait for another thread with __ldcg.
#include "../harness/expect_in_kernels.h"

__device__ int flags[4];

__device__ __noinline__ int peek(const int* flag) { return __ldcg(flag); }

// The waiting threads come first, so none of these ends unless it lets the others run.
template <int kWay>
__global__ void wait_for_last() {
  int* flag = &flags[kWay];
  __shared__ int seen;
  if (blockIdx.x == gridDim.x - 1) {
    if (threadIdx.x == 0) atomicExch(flag, 7);
    return;
  }
  int value = 0;
  if (kWay == 0) {
    while ((value = __ldcg(flag)) == 0) {
    }
  } else if (kWay == 1) {
    while ((value = peek(flag)) == 0) {
    }
  } else if (kWay == 2) {
    do {
      if (threadIdx.x == 0) seen = __ldcg(flag);
      __syncthreads();
      value = seen;
      __syncthreads();
    } while (value == 0);
  } else {
    for (int next = 0; next < 4;) {
      value = __ldcg(flags + next);
      if (value != 0) ++next;
    }
  }
  EXPECT(value == 7);
}

int main() {
  wait_for_last<0><<<16, 64>>>();
  wait_for_last<1><<<16, 64>>>();
  wait_for_last<2><<<16, 64>>>();
  wait_for_last<3><<<16, 64>>>();
  return verdict();
}
