// Half and bfloat16 conversion and arithmetic, and a WMMA matrix product in both formats.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

namespace wmma = nvcuda::wmma;
constexpr int kM = 32, kN = 48, kK = 64;

__global__ void arithmetic(const float2* in, float* out) {
  float2 v = in[threadIdx.x];
  float* r = out + 6 * threadIdx.x;
  __half2 h = __floats2half2_rn(v.x, v.y), square = __hmul2(h, h);
  __nv_bfloat16 x = __float2bfloat16(v.x), y = __float2bfloat16(v.y);
  r[0] = __half2float(__hadd(__low2half(h), __high2half(h)));
  r[1] = __low2float(square);
  r[2] = __high2float(__hfma2(h, h, __lowhigh2highlow(h)));
  r[3] = __bfloat162float(x);
  r[4] = __bfloat162float(__hmul(x, y));
  r[5] = __bfloat162float(__hmax(x, y));
}

// c = a * b + c with a row-major and b column-major; one warp computes one 16x16 tile.
template <class T>
__global__ void gemm(const T* a, const T* b, float* c) {
  int row = blockIdx.x * 16, col = threadIdx.x / 32 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, T, wmma::row_major> fa;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, T, wmma::col_major> fb;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> fc;
  wmma::load_matrix_sync(fc, c + row * kN + col, kN, wmma::mem_row_major);
  for (int k = 0; k < kK; k += 16) {
    wmma::load_matrix_sync(fa, a + row * kK + k, kK);
    wmma::load_matrix_sync(fb, b + col * kK + k, kK);
    wmma::mma_sync(fc, fa, fb, fc);
  }
  wmma::store_matrix_sync(c + row * kN + col, fc, kN, wmma::mem_row_major);
}

// Rounds to the nearest value with the given number of significant bits, ties to even.
float roundTo(int bits, double v) {
  int exponent;
  double fraction = std::frexp(v, &exponent);
  return float(std::ldexp(std::nearbyint(std::ldexp(fraction, bits)), exponent - bits));
}

template <class T>
void checkGemm(const char* name, std::mt19937& rng) {
  std::vector<T> a(kM * kK), b(kN * kK);
  std::vector<float> c(kM * kN);
  for (T& v : a) v = T(rng() % 33 / 8.0f - 2);  // eighths keep every product and sum exact
  for (T& v : b) v = T(rng() % 33 / 8.0f - 2);
  for (float& v : c) v = rng() % 100;
  T *da = upload(a), *db = upload(b);
  float* dc = upload(c);
  gemm<<<kM / 16, kN / 16 * 32>>>(da, db, dc);
  for (int i = 0; i < kM * kN; i++)
    for (int k = 0; k < kK; k++) c[i] += float(a[i / kN * kK + k]) * float(b[i % kN * kK + k]);
  same(name, download(dc, c.size()), c);
  release(da, db, dc);
}

int main() {
  std::mt19937 rng(36);
  std::vector<float2> in(200);
  std::vector<float> want;
  for (float2& v : in) {
    v.x = 1 + rng() % 90000 / 1e4f;
    v.y = 1 + rng() % 90000 / 1e4f;
    double hx = roundTo(11, v.x), hy = roundTo(11, v.y), bx = roundTo(8, v.x), by = roundTo(8, v.y);
    want.insert(want.end(),
                {roundTo(11, hx + hy), roundTo(11, hx * hx), roundTo(11, hy * hy + hx)});
    want.insert(want.end(), {float(bx), roundTo(8, bx * by), float(std::max(bx, by))});
  }
  float2* dIn = upload(in);
  float* dOut = upload(std::vector<float>(want.size()));
  arithmetic<<<1, 200>>>(dIn, dOut);
  same("arithmetic", download(dOut, want.size()), want);
  release(dIn, dOut);
  checkGemm<__half>("half gemm", rng);
  checkGemm<__nv_bfloat16>("bfloat16 gemm", rng);
  puts("PASS");
}
