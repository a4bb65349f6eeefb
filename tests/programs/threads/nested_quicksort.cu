// flags: -rdc=true
// Dynamic parallelism: a quicksort whose blocks launch their own sub-sorts, followed by a tail
// launch that must see the finished result.
// The linter objects to a null pointer that Clang itself writes for a launch in a kernel.
// NOLINTBEGIN(modernize-use-nullptr)
#include <cuda_runtime.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlock = 64, kLeaf = 96, kMaxDepth = 7;
__device__ int launchErrors;

__device__ void noteError(cudaError_t e) {
  if (e != cudaSuccess) atomicAdd(&launchErrors, 1);
}

__global__ void quicksort(int* data, int* scratch, int n, int depth) {
  __shared__ int low, high;
  int t = threadIdx.x;
  if (t == 0) low = 0, high = n;
  for (int i = t; i < n; i += kBlock) scratch[i] = data[i];
  __syncthreads();
  if (n <= kLeaf || depth == kMaxDepth) {
    for (int i = t; i < n; i += kBlock) {
      int v = scratch[i], rank = 0;
      for (int j = 0; j < n; j++) rank += scratch[j] < v || (scratch[j] == v && j < i);
      data[rank] = v;
    }
    return;
  }
  int pivot = scratch[n / 2];
  for (int i = t; i < n; i += kBlock) {
    if (scratch[i] < pivot) data[atomicAdd(&low, 1)] = scratch[i];
    if (scratch[i] > pivot) data[atomicSub(&high, 1) - 1] = scratch[i];
  }
  __syncthreads();
  for (int i = low + t; i < high; i += kBlock) data[i] = pivot;
  __syncthreads();
  int first = t == 0 ? 0 : high, count = t == 0 ? low : n - high;
  if (t < 2 && count > 1) {
    cudaStream_t stream;
    noteError(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    quicksort<<<1, kBlock, 0, stream>>>(data + first, scratch + first, count, depth + 1);
    noteError(cudaGetLastError());
    noteError(cudaStreamDestroy(stream));
  }
}

__global__ void gaps(const int* data, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = data[i] - (i ? data[i - 1] : 0);
}

__global__ void sortThenGaps(int* data, int* scratch, int* out, int n) {
  quicksort<<<1, kBlock>>>(data, scratch, n, 0);
  noteError(cudaGetLastError());
  gaps<<<(n + 127) / 128, 128, 0, cudaStreamTailLaunch>>>(data, out, n);
  noteError(cudaGetLastError());
}

int main() {
  const int n = 2500;
  std::mt19937 rng(27);
  std::vector<int> data(n), want(n);
  for (int& v : data) v = rng() % 4000;
  int *dData = upload(data), *dScratch = upload(want), *dGaps = upload(want), errors;
  sortThenGaps<<<1, 1>>>(dData, dScratch, dGaps, n);
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpyFromSymbol(&errors, launchErrors, sizeof errors));
  EXPECT_OR_SAY(errors == 0, "%d device-side API calls failed", errors);
  std::sort(data.begin(), data.end());
  std::adjacent_difference(data.begin(), data.end(), want.begin());
  same("sorted", download(dData, n), data);
  same("gaps", download(dGaps, n), want);
  release(dData, dScratch, dGaps);
  puts("PASS");
}
// NOLINTEND(modernize-use-nullptr)
