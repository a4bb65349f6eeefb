// Divergent control flow: data-dependent loops with break and continue, switch with fallthrough,
// an irreducible loop, and threads that exit before a barrier.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 96;

__global__ void wander(const unsigned* in, unsigned* out, int n) {
  __shared__ unsigned shared[kBlock];
  int t = threadIdx.x, i = blockIdx.x * kBlock + t;
  if (i >= n) return;
  unsigned v = in[i], steps = 0;
  for (unsigned x = v % 1000 + 1; x != 1; steps++) {
    if (x % 2 == 0) {
      x /= 2;
      continue;
    }
    if (x > 2000) break;
    x = 3 * x + 1;
  }
  out[4 * i] = steps;

  unsigned s = v;
  switch (v % 7) {
    case 0:
      s += 11;
      [[fallthrough]];
    case 1:
      s *= 3;
      break;
    case 2:
    case 5:
      s >>= 4;
      break;
    case 3:
      for (unsigned k = 0; k < v % 5; k++) s += k;
      break;
    default:
      s = ~s;
  }
  out[4 * i + 1] = s;

  unsigned h = v;
  int fuel = v % 23;
  if (v & 64) goto mix;
scale:
  h = h * 5 + 1;
  if (--fuel < 0) goto done;
mix:
  h ^= h >> 3;
  if (--fuel >= 0) goto scale;
done:
  out[4 * i + 2] = h;

  shared[t] = h;
  if (v % 3 == 0) return;
  __syncthreads();  // waits only for the threads that have not exited
  if (in[i - t] % 3 != 0) out[4 * i + 3] = shared[0] + h;
}

int main() {
  const int n = 2000;
  std::mt19937 rng(9);
  std::vector<unsigned> in(n), want(4 * n);
  for (unsigned& v : in) v = rng();
  unsigned *dIn = upload(in), *dOut = upload(want);
  wander<<<(n + kBlock - 1) / kBlock, kBlock>>>(dIn, dOut, n);
  for (int i = 0; i < n; i++) {
    unsigned v = in[i], x = v % 1000 + 1, h = v, k = v % 5;
    for (; x != 1 && !(x % 2 && x > 2000); want[4 * i]++) x = x % 2 ? 3 * x + 1 : x / 2;
    const unsigned cases[] = {(v + 11) * 3, v * 3, v / 16, v + (k * k - k) / 2, ~v, v / 16, ~v};
    want[4 * i + 1] = cases[v % 7];
    for (unsigned step = 0; step <= v % 23; step++)
      h = (step + v / 64) % 2 ? h ^ h >> 3 : h * 5 + 1;
    want[4 * i + 2] = h;
    int first = i - i % kBlock;
    if (v % 3 && in[first] % 3) want[4 * i + 3] = want[4 * first + 2] + h;
  }
  same("out", download(dOut, want.size()), want);
  release(dIn, dOut);
  puts("PASS");
}
