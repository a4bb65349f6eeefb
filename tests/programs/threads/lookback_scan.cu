// Single-pass prefix sum with look-back between blocks. Tile numbers come from an atomic counter,
// so a block only ever waits for blocks that have already started.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

using u64 = unsigned long long;
constexpr int kBlock = 128;
constexpr u64 kAggregate = 1ull << 32, kPrefix = 2ull << 32;  // flags above a 32-bit sum

__global__ void scan(const unsigned* in, unsigned* out, int n, int* counter, u64* status) {
  __shared__ int tile;
  __shared__ unsigned warpTotals[kBlock / 32], carry;
  int t = threadIdx.x, lane = t % 32;
  if (t == 0) tile = atomicAdd(counter, 1);
  __syncthreads();
  int i = tile * kBlock + t;
  unsigned v = i < n ? in[i] : 0;
  for (int d = 1; d < 32; d *= 2) {
    unsigned below = __shfl_up_sync(0xffffffff, v, d);
    if (lane >= d) v += below;
  }
  if (lane == 31) warpTotals[t / 32] = v;
  __syncthreads();
  for (int w = 0; w < t / 32; w++) v += warpTotals[w];

  if (t == kBlock - 1) {
    atomicExch(&status[tile], kAggregate | v);
    unsigned before = 0;
    for (int p = tile - 1; p >= 0; p--) {
      u64 word;
      do {
        word = atomicAdd(&status[p], 0ull);
      } while (word == 0);
      before += unsigned(word);
      if (word & kPrefix) break;
    }
    atomicExch(&status[tile], kPrefix | (before + v));
    carry = before;
  }
  __syncthreads();
  if (i < n) out[i] = v + carry;
}

int main() {
  std::mt19937 rng(25);
  for (int n : {5, 129, 70001}) {
    int tiles = (n + kBlock - 1) / kBlock;
    std::vector<unsigned> in(n), want(n);
    for (unsigned& v : in) v = rng();
    unsigned *dIn = upload(in), *dOut = upload(want);
    int* dCounter = upload(std::vector<int>(1));
    u64* dStatus = upload(std::vector<u64>(tiles));
    scan<<<tiles, kBlock>>>(dIn, dOut, n, dCounter, dStatus);
    std::partial_sum(in.begin(), in.end(), want.begin());
    same("scan", download(dOut, n), want);
    release(dIn, dOut, dCounter, dStatus);
  }
  puts("PASS");
}
