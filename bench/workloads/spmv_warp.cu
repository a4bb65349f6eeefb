#include <cuda_runtime.h>

#include "spmv_warp.h"

__global__ void spmv_warp(int rows, const int* __restrict__ starts, const int* __restrict__ columns,
                          const float* __restrict__ values, const float* __restrict__ x,
                          float* __restrict__ y) {
  int lane = threadIdx.x % 32;
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (row >= rows) return;

  float sum = 0.0f;
  for (int i = starts[row] + lane; i < starts[row + 1]; i += 32) sum += values[i] * x[columns[i]];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (lane == 0) y[row] = sum;
}

int main() {
  const Problem p;
  bench::Buffer<int> starts(p.starts), columns(p.columns);
  bench::Buffer<float> values(p.values), x(p.x), y(ROWS);
  const auto launch = [&] {
    spmv_warp<<<bench::blocks(32 * ROWS, BLOCK), BLOCK>>>(ROWS, starts.data, columns.data,
                                                          values.data, x.data, y.data);
  };
  const double ms = bench::best_ms(launch);
  return bench::report(p, y.read(), ms);
}
