// __syncwarp and shuffles whose participants arrive from different branches or from different
// iterations of a loop, which independent thread scheduling allows.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr unsigned kAll = 0xffffffffu;
constexpr int kBlock = 64;

__global__ void meet(const unsigned* in, unsigned* out) {
  __shared__ unsigned board[kBlock];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  unsigned v = in[i], *r = out + 3 * i;
  if (v & 1) {
    board[t] = v * 3;
    __syncwarp();
    r[0] = board[t ^ 1] + 1;
  } else {
    board[t] = v / 2;
    __syncwarp();
    r[0] = board[t ^ 31] * 7;
  }

  if (v & 2)
    r[1] = __shfl_xor_sync(kAll, v + 100, 16) * 5;
  else
    r[1] = __shfl_xor_sync(kAll, v >> 3, 5) ^ v;

  // Every lane shuffles exactly once, in an iteration of its own choosing.
  unsigned h = v;
  for (unsigned step = 0; step < 4 + v % 3; step++) {
    h = h * 9 + step;
    if (step == (v >> 4) % 4) r[2] = __shfl_sync(kAll, h, (t + 1) % 32);
  }
}

int main() {
  const int n = 4 * kBlock;
  std::mt19937 rng(24);
  std::vector<unsigned> in(n), want(3 * n);
  for (unsigned& v : in) v = rng();
  unsigned *dIn = upload(in), *dOut = upload(want);
  meet<<<n / kBlock, kBlock>>>(dIn, dOut);
  auto posted = [&](int i) { return in[i] & 1 ? in[i] * 3 : in[i] / 2; };
  auto offered = [&](int i) { return in[i] & 2 ? in[i] + 100 : in[i] >> 3; };
  for (int i = 0; i < n; i++) {
    want[3 * i] = in[i] & 1 ? posted(i ^ 1) + 1 : posted(i ^ 31) * 7;
    want[3 * i + 1] = in[i] & 2 ? offered(i ^ 16) * 5 : offered(i ^ 5) ^ in[i];
    unsigned neighbor = in[i / 32 * 32 + (i + 1) % 32], h = neighbor;
    for (unsigned step = 0; step <= (neighbor >> 4) % 4; step++) h = h * 9 + step;
    want[3 * i + 2] = h;
  }
  same("out", download(dOut, want.size()), want);
  release(dIn, dOut);
  puts("PASS");
}
