// A float matrix product with 128 x 128 results to a block, 8 x 8 in each thread's registers, and
// float4 loads.
#include "../kernels.h"

constexpr int tile = 128, depth = 8, patch = 8;

__device__ inline float4& four(float& first) { return reinterpret_cast<float4&>(first); }
__device__ inline float4 four(const float& first) { return reinterpret_cast<const float4&>(first); }

__global__ void __launch_bounds__(256)
    multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
             int n) {
  __shared__ __align__(16) float tile_a[depth][tile];
  __shared__ __align__(16) float tile_b[depth][tile];
  const int row = threadIdx.x / 16 * patch, column = threadIdx.x % 16 * patch;
  const int a_row = threadIdx.x / 2, a_column = threadIdx.x % 2 * 4;
  const int b_row = threadIdx.x / 32, b_column = threadIdx.x % 32 * 4;
  a += blockIdx.y * tile * n;
  b += blockIdx.x * tile;
  c += blockIdx.y * tile * n + blockIdx.x * tile;

  float sum[patch][patch] = {};
  for (int base = 0; base < n; base += depth) {
    float4 piece = four(a[a_row * n + base + a_column]);
    tile_a[a_column + 0][a_row] = piece.x;
    tile_a[a_column + 1][a_row] = piece.y;
    tile_a[a_column + 2][a_row] = piece.z;
    tile_a[a_column + 3][a_row] = piece.w;
    four(tile_b[b_row][b_column]) = four(b[(base + b_row) * n + b_column]);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      __align__(16) float from_a[patch];
      __align__(16) float from_b[patch];
#pragma unroll
      for (int i = 0; i < patch; i += 4) {
        four(from_a[i]) = four(tile_a[k][row + i]);
        four(from_b[i]) = four(tile_b[k][column + i]);
      }
#pragma unroll
      for (int i = 0; i < patch; ++i)
#pragma unroll
        for (int j = 0; j < patch; ++j) sum[i][j] += from_a[i] * from_b[j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < patch; ++i)
#pragma unroll
    for (int j = 0; j < patch; j += 4)
      four(c[(row + i) * n + column + j]) =
          make_float4(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
}

LOOP void multiply_loop(const float* __restrict__ a, const float* __restrict__ b,
                        float* __restrict__ c, int n) {
  std::fill_n(c, n * n, 0.0f);
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char** argv) {
  Benchmark benchmark("sgemm_register_tiled", argc, argv);
  const int n = benchmark.size(512, 256);
  std::vector<float> a = random_values<float>(n * n, -8, 8), b = random_values<float>(n * n, -8, 8),
                     want(n * n);
  Buffer<float> d_a(a), d_b(b), d_c(n * n);
  benchmark.time(
      1,
      [&] { multiply<<<dim3(n / tile, n / tile), 256>>>(d_a.data(), d_b.data(), d_c.data(), n); },
      [&] { multiply_loop(a.data(), b.data(), want.data(), n); });
  return benchmark.report(d_c.read() == want);
}
