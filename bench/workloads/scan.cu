#include <cuda_runtime.h>

#include "scan.h"

__device__ int warp_scan(int value) {
  int lane = threadIdx.x % 32;
#pragma unroll
  for (int offset = 1; offset < 32; offset *= 2) {
    int below = __shfl_up_sync(0xffffffff, value, offset);
    if (lane >= offset) value += below;
  }
  return value;
}

__device__ int block_scan(int value) {
  __shared__ int warp_totals[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;

  value = warp_scan(value);
  if (lane == 31) warp_totals[warp] = value;
  __syncthreads();
  if (warp == 0) warp_totals[lane] = warp_scan(lane < BLOCK / 32 ? warp_totals[lane] : 0);
  __syncthreads();
  return warp > 0 ? value + warp_totals[warp - 1] : value;
}

__global__ void scan_blocks(int n, const int* in, int* out, int* totals) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = block_scan(i < n ? in[i] : 0);
  if (i < n) out[i] = sum;
  if (threadIdx.x == BLOCK - 1) totals[blockIdx.x] = sum;
}

__global__ void scan_totals(int n, int* totals) {
  __shared__ int last;
  int carry = 0;
  for (int base = 0; base < n; base += BLOCK) {
    int i = base + threadIdx.x;
    int sum = carry + block_scan(i < n ? totals[i] : 0);
    if (i < n) totals[i] = sum;
    if (threadIdx.x == BLOCK - 1) last = sum;
    __syncthreads();
    carry = last;
  }
}

__global__ void add_totals(int n, int* out, const int* totals) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (blockIdx.x > 0 && i < n) out[i] += totals[blockIdx.x - 1];
}

int main() {
  const Problem p;
  const int grid = bench::blocks(COUNT, BLOCK);
  bench::Buffer<int> in(p.in), out(COUNT), totals(grid);
  const auto launch = [&] {
    scan_blocks<<<grid, BLOCK>>>(COUNT, in.data, out.data, totals.data);
    scan_totals<<<1, BLOCK>>>(grid, totals.data);
    add_totals<<<grid, BLOCK>>>(COUNT, out.data, totals.data);
  };
  const double ms = bench::best_ms(launch);
  return bench::report(p, out.read(), ms);
}
