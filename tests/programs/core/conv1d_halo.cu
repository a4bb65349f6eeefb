// 1-D convolution through a shared-memory tile with a zero-padded halo on both sides.
#include <cuda_runtime.h>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 128, kRadius = 7, kTaps = 2 * kRadius + 1;

__global__ void convolve(const float* in, const float* taps, float* out, int n) {
  __shared__ float tile[kBlock + 2 * kRadius];
  __shared__ float weight[kTaps];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  tile[t + kRadius] = i < n ? in[i] : 0.0f;
  if (t < kRadius) {
    int left = i - kRadius, right = i + kBlock;
    tile[t] = left >= 0 ? in[left] : 0.0f;
    tile[t + kBlock + kRadius] = right < n ? in[right] : 0.0f;
  }
  if (t < kTaps) weight[t] = taps[t];
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int k = 0; k < kTaps; k++) sum += weight[k] * tile[t + k];
  if (i < n) out[i] = sum;
}

int main() {
  std::mt19937 rng(2);
  for (int n : {3, 128, 131, 20011}) {
    std::vector<float> in(n), taps(kTaps);
    for (float& v : in) v = rng() % 2001 / 1000.0f - 1;
    for (float& v : taps) v = rng() % 2001 / 1000.0f - 1;
    float *dIn = upload(in), *dTaps = upload(taps), *dOut = upload(std::vector<float>(n));
    convolve<<<(n + kBlock - 1) / kBlock, kBlock>>>(dIn, dTaps, dOut, n);
    auto got = download(dOut, n);
    for (int i = 0; i < n; i++) {
      double want = 0;
      for (int j = std::max(0, i - kRadius); j <= std::min(n - 1, i + kRadius); j++)
        want += double(in[j]) * taps[j - i + kRadius];
      EXPECT_OR_SAY(std::fabs(got[i] - want) < 1e-4, "n=%d out[%d]: %g, want %g", n, i, got[i],
                    want);
    }
    release(dIn, dTaps, dOut);
  }
  puts("PASS");
}
