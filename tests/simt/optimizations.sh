#!/usr/bin/env bash
# Each optimisation fires on a kernel that it is for, and leaves a like one alone. No result would
# show it if one stopped firing.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >kernels.cu <<'END'
extern "C" {
__global__ void grid_stride(float* x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] += 1;
}
__global__ void block_stride(float* x, int n) {
  for (int base = blockIdx.x * blockDim.x; base < n; base += gridDim.x * blockDim.x)
    x[base + threadIdx.x] += 1;
}
__global__ void odd_span(float* x, int n) { x[4096 + threadIdx.x] = x[3 * threadIdx.x]; }
__global__ void halo(float* x, int n) {
  const int i = threadIdx.y * n + threadIdx.x;
  if (threadIdx.x == 0) x[i] = x[i + n - 1];
  x[4096 + i] = 1;
}
__global__ void own_loop(float* x, int n) {
  float value = x[threadIdx.x];
  for (int i = 0; i < n; ++i) value = value * value + 1;
  x[threadIdx.x] = value;
}
__global__ void by_block(float* x, int) { x[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
__global__ void tile(float* x, int n) { x[threadIdx.y * n + threadIdx.x] += 1; }
__global__ void tile_by_warp(float* x, int n) {
  x[threadIdx.y * n + threadIdx.x] = __shfl_sync(__activemask(), x[0], 0);
}
__global__ void list(float* x, int) {
  const int* next = reinterpret_cast<const int*>(x);
  int last = threadIdx.x;
  for (int node = next[last]; node != 0; node = next[node]) last = node;
  x[1024 + threadIdx.x] = last;
}
__global__ void records(float* x, int n) {
  reinterpret_cast<float3*>(x)[threadIdx.x] = make_float3(n, threadIdx.x, 2);
}
}
int main() {
  float* x;
  cudaMalloc(&x, 1 << 16);
  for (auto kernel : {list, grid_stride, block_stride, odd_span, own_loop, by_block, records}) {
    cudaMemset(x, 0, 1 << 16);
    kernel<<<2, 128>>>(x, 256);
  }
  for (auto kernel : {tile, tile_by_warp}) kernel<<<1, dim3(14, 8)>>>(x, 20);
  halo<<<1, dim3(16, 8)>>>(x, 20);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
END
anywarp-cc -include initializer_list kernels.cu -o kernels
ANYWARP_DUMP=dump ./kernels

# after KERNEL PASS: the file with its code after that pass.
after() { echo dump/"$1".*/*[0-9]-"$2".ll; }

# Each region has a loop over the gangs. A grid-stride loop is a region, and other loops are not.
has '^gang[0-9]+:' "$(after grid_stride widen)"
has '^gang[0-9]+:' "$(after block_stride widen)"
lacks '^gang[0-9]+:' "$(after own_loop widen)"

# One thread of each row copies a word, and needs no vector for that.
lacks 'load <|masked\.(load|gather)' "$(after halo widen)"

# LLVM handles vectors badly whose length is no power of two.
has 'load <(8|16|32|64) x [if]' "$(after odd_span widen)"

has 'llvm\.prefetch' "$(after by_block widen)"
lacks 'llvm\.prefetch' "$(after own_loop widen)"

# Rows of 14 threads become rows of 16.
has 'range\(i32 0, 128\)' "$(after tile specialize)"
has 'range\(i32 0, 112\)' "$(after tile_by_warp specialize)"

lacks '<([2-9]|[0-9][0-9]) x ' "$(after list widen)"
has '<[0-9]+ x float>' "$(after own_loop widen)"

has 'simt\.store_fields' "$(after records fields)"
lacks 'simt\.store_fields' "$(after by_block fields)"
