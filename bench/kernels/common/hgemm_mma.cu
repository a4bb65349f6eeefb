// A half matrix product with mma.sync, ldmatrix and two stages of cp.async; the loop has the same
// values as floats.
#include <cuda_fp16.h>

#include "../kernels.h"

constexpr int tile = 128;

#if __CUDA_ARCH__ >= 800
constexpr int depth = 32, padding = 8;

__device__ inline unsigned shared_address(const void* p) { return __cvta_generic_to_shared(p); }

__device__ inline void copy_16_bytes(__half* to, const __half* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
               : "memory");
}

__device__ inline void load_matrices(unsigned (&r)[4], const __half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(shared_address(row)));
}

__device__ inline void load_transposed(unsigned (&r)[4], const __half* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(shared_address(row)));
}

__device__ inline void mma(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}
#endif

// Each of a block's eight warps makes 64 x 32 results.
__global__ void __launch_bounds__(256)
    multiply(const __half* __restrict__ a, const __half* __restrict__ b, __half* __restrict__ c,
             int n) {
#if __CUDA_ARCH__ >= 800
  __shared__ __align__(16) __half tile_a[2][tile][depth + padding];
  __shared__ __align__(16) __half tile_b[2][depth][tile + padding];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int row = warp / 4 * 64, column = warp % 4 * 32;
  a += blockIdx.y * tile * n;
  b += blockIdx.x * tile;
  c += blockIdx.y * tile * n + blockIdx.x * tile;

  auto fetch = [&](int stage, int base) {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const int piece = i * 256 + threadIdx.x;
      copy_16_bytes(&tile_a[stage][piece / 4][piece % 4 * 8],
                    &a[piece / 4 * n + base + piece % 4 * 8]);
      copy_16_bytes(&tile_b[stage][piece / 16][piece % 16 * 8],
                    &b[(base + piece / 16) * n + piece % 16 * 8]);
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
  };

  float sum[4][4][4] = {};
  fetch(0, 0);
  for (int base = 0, stage = 0; base < n; base += depth, stage ^= 1) {
    asm volatile("cp.async.wait_group 0;" ::: "memory");
    __syncthreads();
    if (base + depth < n) fetch(stage ^ 1, base + depth);
#pragma unroll
    for (int k = 0; k < depth; k += 16) {
      unsigned from_a[4][4], from_b[2][4];
#pragma unroll
      for (int i = 0; i < 4; ++i)
        load_matrices(from_a[i], &tile_a[stage][row + i * 16 + lane % 16][k + lane / 16 * 8]);
#pragma unroll
      for (int j = 0; j < 2; ++j)
        load_transposed(from_b[j], &tile_b[stage][k + lane % 16][column + j * 16 + lane / 16 * 8]);
#pragma unroll
      for (int i = 0; i < 4; ++i)
#pragma unroll
        for (int j = 0; j < 4; ++j)
          mma(sum[i][j], from_a[i], from_b[j / 2][j % 2 * 2], from_b[j / 2][j % 2 * 2 + 1]);
    }
  }
#pragma unroll
  for (int i = 0; i < 4; ++i)
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      __half* to = &c[(row + i * 16 + lane / 4) * n + column + j * 8 + lane % 4 * 2];
      *reinterpret_cast<__half2*>(to) = __floats2half2_rn(sum[i][j][0], sum[i][j][1]);
      *reinterpret_cast<__half2*>(to + 8 * n) = __floats2half2_rn(sum[i][j][2], sum[i][j][3]);
    }
#else
  __trap();
#endif
}

LOOP void multiply_loop(const float* __restrict__ a, const float* __restrict__ b,
                        float* __restrict__ c, int n) {
  std::fill_n(c, n * n, 0.0f);
  for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char** argv) {
  Benchmark benchmark("hgemm_mma", argc, argv);
  const int n = benchmark.size(512, 256);
  // No sum passes 2048, so each is exact as a half.
  std::vector<float> a = random_values<float>(n * n, -2, 2), b = random_values<float>(n * n, -2, 2),
                     want(n * n);
  Buffer<__half> d_a(std::vector<__half>(a.begin(), a.end())),
      d_b(std::vector<__half>(b.begin(), b.end())), d_c(n * n);
  benchmark.time(
      1,
      [&] { multiply<<<dim3(n / tile, n / tile), 256>>>(d_a.data(), d_b.data(), d_c.data(), n); },
      [&] { multiply_loop(a.data(), b.data(), want.data(), n); });
  const std::vector<__half> got = d_c.read();
  return benchmark.report(std::vector<float>(got.begin(), got.end()) == want);
}
