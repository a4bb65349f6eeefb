#include <cuda_runtime.h>

#include "spmv.h"

__global__ void spmv(int rows, const int* __restrict__ starts, const int* __restrict__ columns,
                     const float* __restrict__ values, const float* __restrict__ x,
                     float* __restrict__ y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;

  float sum = 0.0f;
  for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}

int main() {
  const Problem p;
  bench::Buffer<int> starts(p.starts), columns(p.columns);
  bench::Buffer<float> values(p.values), x(p.x), y(ROWS);
  const auto launch = [&] {
    spmv<<<bench::blocks(ROWS, BLOCK), BLOCK>>>(ROWS, starts.data, columns.data, values.data,
                                                x.data, y.data);
  };
  const double ms = bench::best_ms(launch);
  return bench::report(p, y.read(), ms);
}
