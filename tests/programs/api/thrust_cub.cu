// flags: --extended-lambda
// Thrust (sort_by_key, transform_reduce with a lambda, inclusive_scan) and CUB at block level
// (BlockScan, BlockReduce) and device level (DeviceRadixSort).
#include <cuda_runtime.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 128, kCount = 80 * kBlock;

// Each element becomes the sum of itself and everything after it in its block.
__global__ void suffixSums(const int* in, int* out) {
  using Reduce = cub::BlockReduce<int, kBlock>;
  using Scan = cub::BlockScan<int, kBlock>;
  __shared__ Reduce::TempStorage reduceStorage;
  __shared__ Scan::TempStorage scanStorage;
  __shared__ int total;
  int i = blockIdx.x * kBlock + threadIdx.x, before;
  int sum = Reduce(reduceStorage).Sum(in[i]);
  if (threadIdx.x == 0) total = sum;
  Scan(scanStorage).ExclusiveSum(in[i], before);
  __syncthreads();
  out[i] = total - before;
}

std::vector<int> toHost(const thrust::device_vector<int>& d) {
  std::vector<int> h(d.size());
  OK(cudaGetLastError());
  thrust::copy(d.begin(), d.end(), h.begin());
  return h;
}

int main() try {
  std::mt19937 rng(39);
  std::vector<int> in(kCount), want(kCount);
  std::iota(in.begin(), in.end(), -kCount / 2);  // distinct keys of both signs
  for (int i = kCount - 1; i > 0; i--) std::swap(in[i], in[rng() % (i + 1)]);
  const thrust::device_vector<int> dIn(in.begin(), in.end());
  thrust::device_vector<int> dKeys = dIn, dOut(kCount);
  const int* rawIn = thrust::raw_pointer_cast(dIn.data());
  int* rawOut = thrust::raw_pointer_cast(dOut.data());

  thrust::sequence(dOut.begin(), dOut.end());
  thrust::sort_by_key(dKeys.begin(), dKeys.end(), dOut.begin());
  for (int i = 0; i < kCount; i++) want[in[i] + kCount / 2] = i;
  same("sort_by_key", toHost(dOut), want);

  const int center = 17;
  auto squaredDistance = [=] __host__ __device__(int v) {
    return 1ll * (v - center) * (v - center);
  };
  auto plus = [] __host__ __device__(long long a, long long b) { return a + b; };
  long long got = thrust::transform_reduce(dIn.begin(), dIn.end(), squaredDistance, 0ll, plus);
  long long squares = 0;
  for (long long v : in) squares += (v - center) * (v - center);
  EXPECT_OR_SAY(got == squares, "transform_reduce: %lld, want %lld", got, squares);

  thrust::inclusive_scan(dIn.begin(), dIn.end(), dOut.begin());
  std::partial_sum(in.begin(), in.end(), want.begin());
  same("inclusive_scan", toHost(dOut), want);

  suffixSums<<<kCount / kBlock, kBlock>>>(rawIn, rawOut);
  for (int i = kCount - 1; i >= 0; i--) want[i] = in[i] + ((i + 1) % kBlock ? want[i + 1] : 0);
  same("suffix sums", toHost(dOut), want);

  size_t bytes = 0;
  void* storage = nullptr;
  OK(cub::DeviceRadixSort::SortKeysDescending(storage, bytes, rawIn, rawOut, kCount));
  OK(cudaMalloc(&storage, bytes));
  OK(cub::DeviceRadixSort::SortKeysDescending(storage, bytes, rawIn, rawOut, kCount));
  std::sort(in.rbegin(), in.rend());
  same("DeviceRadixSort", toHost(dOut), in);
  OK(cudaFree(storage));
  puts("PASS");
} catch (const std::exception& e) {
  FAIL("exception: %s", e.what());
}
