// Dot products with __hfma2; the loop has the same values as floats, and small whole numbers keep
// both exact.
#include <cuda_fp16.h>

#include "../kernels.h"

constexpr int terms = 256;

__global__ void dot(const __half2* a, const __half2* b, float* out, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  __half2 sum = __float2half2_rn(0);
  for (int k = 0; k < terms; ++k) sum = __hfma2(a[k * count + i], b[k], sum);
  out[i] = __low2float(sum) + __high2float(sum);
}

LOOP void dot_loop(const float* __restrict__ a, const float* __restrict__ b,
                   float* __restrict__ out, int count) {
  std::fill_n(out, count, 0.0f);
  for (int k = 0; k < 2 * terms; k += 2)
    for (int i = 0; i < count; ++i)
      out[i] += a[k * count + i] * b[k] + a[(k + 1) * count + i] * b[k + 1];
}

int main(int argc, char** argv) {
  Benchmark benchmark("half2_fma", argc, argv);
  const int count = benchmark.size(2304, 256);
  std::vector<float> a = random_values<float>(2 * terms * count, 0, 3),
                     b = random_values<float>(2 * terms, 0, 2);
  std::vector<float> want(count);
  std::vector<__half2> pairs_a(terms * count), pairs_b(terms);
  for (int k = 0; k < terms; ++k) {
    pairs_b[k] = __floats2half2_rn(b[2 * k], b[2 * k + 1]);
    for (int i = 0; i < count; ++i)
      pairs_a[k * count + i] = __floats2half2_rn(a[2 * k * count + i], a[(2 * k + 1) * count + i]);
  }
  Buffer<__half2> d_a(pairs_a), d_b(pairs_b);
  Buffer<float> d_out(count);
  benchmark.time(
      80, [&] { dot<<<count / 256, 256>>>(d_a.data(), d_b.data(), d_out.data(), count); },
      [&] { dot_loop(a.data(), b.data(), want.data(), count); });
  return benchmark.report(d_out.read() == want);
}
