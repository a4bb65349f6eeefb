// A matrix transpose through padded 32 x 32 tiles of shared memory, with guards at ragged edges.
#include "../kernels.h"

constexpr int tile = 32, block_rows = 8;

__global__ void transpose(const float* __restrict__ in, float* __restrict__ out, int rows,
                          int columns) {
  __shared__ float staged[tile][tile + 1];
  int x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile + threadIdx.y;
#pragma unroll
  for (int j = 0; j < tile; j += block_rows)
    if (x < columns && y + j < rows)
      staged[threadIdx.y + j][threadIdx.x] = in[(y + j) * columns + x];
  __syncthreads();
  x = blockIdx.y * tile + threadIdx.x;
  y = blockIdx.x * tile + threadIdx.y;
#pragma unroll
  for (int j = 0; j < tile; j += block_rows)
    if (x < rows && y + j < columns) out[(y + j) * rows + x] = staged[threadIdx.x][threadIdx.y + j];
}

LOOP void transpose_loop(const float* __restrict__ in, float* __restrict__ out, int rows,
                         int columns) {
  for (int top = 0; top < rows; top += tile)
    for (int left = 0; left < columns; left += tile) {
      const int bottom = std::min(top + tile, rows), right = std::min(left + tile, columns);
      for (int x = left; x < right; ++x)
        for (int y = top; y < bottom; ++y) out[x * rows + y] = in[y * columns + x];
    }
}

int main(int argc, char** argv) {
  Benchmark benchmark("tiled_transpose", argc, argv);
  const int rows = benchmark.size(1000, 50), columns = benchmark.size(900, 70);
  std::vector<float> in = random_values<float>(rows * columns, -100000, 100000), want(in.size());
  Buffer<float> d_in(in), d_out(in.size());
  const dim3 grid((columns + tile - 1) / tile, (rows + tile - 1) / tile), block(tile, block_rows);
  benchmark.time(
      16, [&] { transpose<<<grid, block>>>(d_in.data(), d_out.data(), rows, columns); },
      [&] { transpose_loop(in.data(), want.data(), rows, columns); });
  return benchmark.report(d_out.read() == want);
}
