// Barriers in loops, in block-uniform branches and in non-inlined functions, and the counting
// barriers __syncthreads_count, __syncthreads_and and __syncthreads_or.
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 100, kBlocks = 12;

__device__ __noinline__ int exchange(int* s, int value, int from) {
  s[threadIdx.x] = value;
  __syncthreads();
  int other = from >= 0 ? s[from] : 0;
  __syncthreads();
  return other;
}

__device__ __noinline__ int prefixSum(int* s, int value) {
  for (int d = 1; d < blockDim.x; d *= 2) value += exchange(s, value, int(threadIdx.x) - d);
  return value;
}

__global__ void work(const int* in, int* out, int* stats) {
  __shared__ int s[kBlock];
  int t = threadIdx.x, b = blockIdx.x, own = in[b * kBlock + t], v = own;
  for (int round = 0; round < b % 4; round++) v = exchange(s, v, (t + 1) % kBlock);
  if (b % 2) v = prefixSum(s, v);
  out[b * kBlock + t] = v;

  int multiples = __syncthreads_count(own % 3 == 0);
  int allPositive = __syncthreads_and(own);
  int halvings = 0;
  for (int x = own; __syncthreads_or(x); x /= 2) halvings++;
  if (t == b) {
    stats[3 * b] = multiples;
    stats[3 * b + 1] = allPositive != 0;
    stats[3 * b + 2] = halvings;
  }
}

int main() {
  std::mt19937 rng(10);
  std::vector<int> in(kBlocks * kBlock), want(in.size()), stats(3 * kBlocks);
  for (size_t i = 0; i < in.size(); i++) in[i] = rng() % (8 << i / kBlock);
  int *dIn = upload(in), *dOut = upload(want), *dStats = upload(stats);
  work<<<kBlocks, kBlock>>>(dIn, dOut, dStats);
  for (int b = 0; b < kBlocks; b++) {
    int *src = &in[b * kBlock], *dst = &want[b * kBlock];
    for (int t = 0; t < kBlock; t++) dst[t] = src[(t + b % 4) % kBlock];
    if (b % 2) std::partial_sum(dst, dst + kBlock, dst);
    stats[3 * b] = std::count_if(src, src + kBlock, [](int v) { return v % 3 == 0; });
    stats[3 * b + 1] = std::count(src, src + kBlock, 0) == 0;
    for (int top = *std::max_element(src, src + kBlock); top; top /= 2) stats[3 * b + 2]++;
  }
  same("out", download(dOut, want.size()), want);
  same("stats", download(dStats, stats.size()), stats);
  release(dIn, dOut, dStats);
  puts("PASS");
}
