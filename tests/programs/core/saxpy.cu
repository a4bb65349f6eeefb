// SAXPY over lengths that leave a ragged last block; elements past the end must stay untouched.
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

__global__ void saxpy(int n, float a, const float* __restrict__ x, float* __restrict__ y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  std::mt19937 rng(1);
  const int block = 256;
  const float a = 2.7f;
  for (int n : {1, 31, 33, 256, 257, 100003}) {
    std::vector<float> x(n + block), y(n + block);
    for (float& v : x) v = rng() % 2001 / 1000.0f - 1;
    for (float& v : y) v = rng() % 2001 / 1000.0f - 1;
    float *dx = upload(x), *dy = upload(y);
    saxpy<<<(n + block - 1) / block, block>>>(n, a, dx, dy);
    auto got = download(dy, y.size());
    for (int i = 0; i < n; i++) {
      double want = double(a) * x[i] + y[i];
      EXPECT_OR_SAY(std::fabs(got[i] - want) < 1e-6, "n=%d y[%d]: %g, want %g", n, i, got[i], want);
    }
    for (int i = n; i < n + block; i++)
      EXPECT_OR_SAY(got[i] == y[i], "n=%d y[%d] overwritten", n, i);
    release(dx, dy);
  }
  puts("PASS");
}
