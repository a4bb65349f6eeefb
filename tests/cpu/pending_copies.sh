#!/usr/bin/env bash
# The data of a cp.async arrives at its wait, and no sooner.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >copies.cu <<'END'
#include <cuda_pipeline.h>

#include <cassert>
#include <cuda/barrier>
#include <numeric>

constexpr int kThreads = 72;
#define T threadIdx.x

__device__ void start(volatile int* to, const int* from, int zeros = 0) {
  *to = -1;
  __pipeline_memcpy_async(const_cast<int*>(to), from, sizeof *to, zeros);
}

// Odd threads commit one more group than their neighbours.
__global__ void groups(const int* in) {
  __shared__ volatile int a[kThreads], b[kThreads], c[kThreads];
  start(a + T, in + T);
  __pipeline_commit();
  start(b + T, in + T, T % 3 == 0 ? 4 : 0);
  __pipeline_commit();
  if (T % 2 == 1) __pipeline_commit();
  start(c + T, in + T);
  __syncthreads();
  assert(a[T] == -1 && b[T] == -1);
  __pipeline_wait_prior(1);
  const int filled = T % 3 == 0 ? 0 : T;
  assert(a[T] == T && b[T] == (T % 2 == 1 ? filled : -1));
  __pipeline_wait_prior(0);
  assert(b[T] == filled && c[T] == -1);
  asm volatile("cp.async.wait_all;" ::: "memory");
  assert(c[T] == T);
}

__global__ void barriers(const int* in) {
  __shared__ volatile int a[kThreads], b[kThreads];
  __shared__ cuda::barrier<cuda::thread_scope_block> first, second;
  if (T == 0) init(&first, kThreads), init(&second, kThreads);
  a[T] = b[T] = -1;
  __syncthreads();
  cuda::memcpy_async(const_cast<int*>(a + T), in + T, cuda::aligned_size_t<4>(4), first);
  cuda::memcpy_async(const_cast<int*>(b + T), in + T, cuda::aligned_size_t<4>(4), second);
  const int other = kThreads - 1 - T;
  assert(a[other] == -1);
  first.arrive_and_wait();
  assert(a[other] == other && b[other] == -1);
  second.arrive_and_wait();
  assert(b[other] == other);
}

__global__ void producer_exits(const int* in) {
  __shared__ volatile int a[32];
  __shared__ __mbarrier_t barrier;
  if (T == 0) __mbarrier_init(&barrier, kThreads);
  __syncthreads();
  if (T < 32) start(a + T, in + T), __pipeline_arrive_on(&barrier);
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  if (T < 32) return;
  while (!__mbarrier_test_wait(&barrier, token)) {}
  assert(a[T % 32] == T % 32);
}

// No copy may land in the next block, and a thread may start any number.
__global__ void many_and_left_over(const int* in) {
  __shared__ volatile int a[3000];
  if (T != 5) return;
  a[0] = 7;
  for (int i = 1; i < 3000; ++i) start(a + i, in + i);
  asm volatile("cp.async.wait_all;" ::: "memory");
  for (int i = 0; i < 3000; ++i) assert(a[i] == (i == 0 ? 7 : i));
  start(a, in);
}

int main() {
  int* in = nullptr;
  cudaMallocManaged(&in, 3000 * sizeof *in);
  std::iota(in, in + 3000, 0);
  for (auto kernel : {groups, barriers, producer_exits, many_and_left_over}) kernel<<<20, kThreads>>>(in);
  return cudaDeviceSynchronize() != cudaSuccess;
}
END
anywarp-cc -arch=sm_80 copies.cu -o copies
for build in quick:8 plain:1 plain:32 tuned:16; do
  ANYWARP_TIER=${build%:*} ANYWARP_WIDTH=${build#*:} ./copies
done
