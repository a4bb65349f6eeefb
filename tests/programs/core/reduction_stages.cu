// The seven classic stages of a parallel sum, none of which relies on lockstep warps.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 256;

__device__ int loadOne(const int* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  return i < n ? in[i] : 0;
}
__device__ int loadTwo(const int* in, int n) {
  int i = blockIdx.x * blockDim.x * 2 + threadIdx.x, j = i + blockDim.x;
  return (i < n ? in[i] : 0) + (j < n ? in[j] : 0);
}
// Folds one value per thread down to `keep` partial sums in s.
__device__ void fold(int* s, int value, unsigned keep) {
  s[threadIdx.x] = value;
  __syncthreads();
  for (unsigned d = blockDim.x / 2; d >= keep; d /= 2) {
    if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    __syncthreads();
  }
}
template <int Block>
__device__ void unrolledSum(int v, int* out) {
  __shared__ int s[Block];
  int t = threadIdx.x;
  s[t] = v;
  __syncthreads();
#pragma unroll
  for (int d = Block / 2; d >= 32; d /= 2) {
    if (t < d) s[t] = v += s[t + d];
    __syncthreads();
  }
  if (t < 32)
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  if (t == 0) out[blockIdx.x] = v;
}

template <bool Divergent>
__global__ void interleaved(const int* in, int* out, int n) {
  __shared__ int s[kBlock];
  unsigned t = threadIdx.x;
  s[t] = loadOne(in, n);
  __syncthreads();
  for (unsigned d = 1; d < blockDim.x; d *= 2) {
    unsigned i = Divergent ? t : 2 * d * t;
    if (Divergent ? t % (2 * d) == 0 : i < blockDim.x) s[i] += s[i + d];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}
template <bool AddOnLoad>
__global__ void sequential(const int* in, int* out, int n) {
  __shared__ int s[kBlock];
  fold(s, AddOnLoad ? loadTwo(in, n) : loadOne(in, n), 1);
  if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}
__global__ void lastWarp(const int* in, int* out, int n) {
  __shared__ int s[kBlock];
  fold(s, loadTwo(in, n), 64);
  int t = threadIdx.x;
  if (t >= 32) return;
  for (int d = 32; d > 0; d /= 2) {
    int v = s[t] + s[t + d];
    __syncwarp();
    s[t] = v;
    __syncwarp();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}
template <int Block>
__global__ void unrolled(const int* in, int* out, int n) {
  unrolledSum<Block>(loadTwo(in, n), out);
}
template <int Block>
__global__ void gridStride(const int* in, int* out, int n) {
  int v = 0;
  for (int i = blockIdx.x * Block + threadIdx.x; i < n; i += Block * gridDim.x) v += in[i];
  unrolledSum<Block>(v, out);
}

int main() {
  const int n = 30011;
  std::mt19937 rng(3);
  std::vector<int> in(n);
  for (int& v : in) v = int(rng() % 2001) - 900;
  const int want = std::accumulate(in.begin(), in.end(), 0);
  using Kernel = void (*)(const int*, int*, int);
  const Kernel stages[] = {interleaved<true>, interleaved<false>, sequential<false>,
                           sequential<true>,  lastWarp,           unrolled<kBlock>,
                           gridStride<kBlock>};
  const int perThread[] = {1, 1, 1, 2, 2, 2, 16};
  for (int stage = 0; stage < 7; stage++) {
    int *src = upload(in), *dst = upload(std::vector<int>(n));
    for (int left = n; left > 1; std::swap(src, dst)) {
      int span = kBlock * perThread[stage], blocks = (left + span - 1) / span;
      stages[stage]<<<blocks, kBlock>>>(src, dst, left);
      left = blocks;
    }
    int got = download(src, 1)[0];
    EXPECT_OR_SAY(got == want, "stage %d: sum %d, want %d", stage + 1, got, want);
    release(src, dst);
  }
  puts("PASS");
}
