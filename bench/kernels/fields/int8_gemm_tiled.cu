// A quantised linear layer: int8 tiles in shared memory, __dp4a, and 4 x 4 sums in each thread.
#include "../kernels.h"

constexpr int side = 16, patch = 4, tile = side * patch, tile_words = 16;

// Both matrices have rows of `words` words, each with four values.
__global__ void linear(const int* __restrict__ input, const int* __restrict__ weight,
                       const float* __restrict__ scale, float* __restrict__ out, int rows,
                       int columns, int words) {
  __shared__ int input_tile[tile][tile_words + 1], weight_tile[tile][tile_words + 1];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int first_row = blockIdx.y * tile, first_column = blockIdx.x * tile;
  int sum[patch][patch] = {};
  for (int base = 0; base < words; base += tile_words) {
    const int word = base + tx;
#pragma unroll
    for (int i = 0; i < patch; ++i) {
      const int line = ty + i * side, row = first_row + line, column = first_column + line;
      input_tile[line][tx] = row < rows && word < words ? input[row * words + word] : 0;
      weight_tile[line][tx] = column < columns && word < words ? weight[column * words + word] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < tile_words; ++k) {
      int inputs[patch], weights[patch];
#pragma unroll
      for (int i = 0; i < patch; ++i) {
        inputs[i] = input_tile[ty + i * side][k];
        weights[i] = weight_tile[tx + i * side][k];
      }
#pragma unroll
      for (int i = 0; i < patch; ++i)
#pragma unroll
        for (int j = 0; j < patch; ++j) sum[i][j] = __dp4a(inputs[i], weights[j], sum[i][j]);
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < patch; ++i)
#pragma unroll
    for (int j = 0; j < patch; ++j) {
      const int row = first_row + ty + i * side, column = first_column + tx + j * side;
      if (row < rows && column < columns) out[row * columns + column] = sum[i][j] * scale[column];
    }
}

LOOP void linear_loop(const int8_t* __restrict__ input, const int8_t* __restrict__ weight,
                      const float* __restrict__ scale, float* __restrict__ out, int rows,
                      int columns, int depth) {
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column) {
      int sum = 0;
      for (int k = 0; k < depth; ++k) sum += input[row * depth + k] * weight[column * depth + k];
      out[row * columns + column] = sum * scale[column];
    }
}

int main(int argc, char** argv) {
  Benchmark benchmark("int8_gemm_tiled", argc, argv);
  const int rows = benchmark.size(375, 70), columns = benchmark.size(500, 40);
  const int depth = benchmark.size(768, 80);
  std::vector<int8_t> input = random_values<int8_t>(rows * depth, -127, 127);
  std::vector<int8_t> weight = random_values<int8_t>(columns * depth, -127, 127);
  std::vector<float> scale = random_values<float>(columns, 1, 100, 1e-5), want(rows * columns);
  Buffer<int8_t> d_input(input), d_weight(weight);
  Buffer<float> d_scale(scale), d_out(want.size());
  const dim3 grid((columns + tile - 1) / tile, (rows + tile - 1) / tile), block(side, side);
  benchmark.time(
      1,
      [&] {
        linear<<<grid, block>>>(reinterpret_cast<int*>(d_input.data()),
                                reinterpret_cast<int*>(d_weight.data()), d_scale.data(),
                                d_out.data(), rows, columns, depth / 4);
      },
      [&] {
        linear_loop(input.data(), weight.data(), scale.data(), want.data(), rows, columns, depth);
      });
  return benchmark.report(d_out.read() == want);
}
