// Dynamic and static shared memory, __constant__ and __device__ variables, and the symbol API.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "../../harness/buffers.h"

constexpr int kBlocks = 6;
__constant__ int coefficients[4];
__constant__ short primes[5] = {2, 3, 5, 7, 11};
__device__ int bias = 17;
__device__ int threadsRun;
__device__ long long blockTotals[kBlocks];

__global__ void evaluate(const int* in, long long* out) {
  extern __shared__ long long values[];
  __shared__ int blockTag;
  int t = threadIdx.x, n = blockDim.x, i = blockIdx.x * n + t;
  short* factors = reinterpret_cast<short*>(values + n);
  long long v = 0;
  for (int c : coefficients) v = v * in[i] + c;
  values[t] = v + bias;
  factors[t] = primes[in[i] % 5];
  if (t == n - 1) blockTag = 1000 * blockIdx.x;
  __syncthreads();
  out[i] = values[n - 1 - t] * factors[(t + 1) % n] + blockTag;
  atomicAdd(&threadsRun, 1);
  if (t == 0)
    for (int j = 0; j < n; j++) blockTotals[blockIdx.x] += values[j];
}

int main() {
  std::mt19937 rng(6);
  const int hostPrimes[] = {2, 3, 5, 7, 11};
  int c[4] = {3, -2, 5, 9}, hostBias = 17, wantThreads = 0;
  std::vector<long long> wantTotals(kBlocks), totals(kBlocks);
  OK(cudaMemcpyToSymbol(coefficients, c, sizeof c));
  for (int n : {50, 320, 7}) {
    std::vector<int> in(kBlocks * n);
    for (int& v : in) v = rng() % 5000;
    std::vector<long long> want(in.size());
    int* dIn = upload(in);
    long long* dOut = upload(want);
    evaluate<<<kBlocks, n, n * (sizeof(long long) + sizeof(short))>>>(dIn, dOut);
    for (int b = 0; b < kBlocks; b++)
      for (int t = 0; t < n; t++) {
        long long x = in[b * n + n - 1 - t];
        long long v = c[0] * x * x * x + c[1] * x * x + c[2] * x + c[3] + hostBias;
        want[b * n + t] = v * hostPrimes[in[b * n + (t + 1) % n] % 5] + 1000 * b;
        wantTotals[b] += v;
      }
    same("out", download(dOut, want.size()), want);
    release(dIn, dOut);
    wantThreads += kBlocks * n;
    c[2] = hostBias = -n;
    OK(cudaMemcpyToSymbol(coefficients, &c[2], sizeof(int), 2 * sizeof(int)));
    OK(cudaMemcpyToSymbol(bias, &hostBias, sizeof hostBias));
  }
  size_t bytes;
  OK(cudaGetSymbolSize(&bytes, blockTotals));
  EXPECT_OR_SAY(bytes == kBlocks * sizeof(long long), "blockTotals has %zu bytes", bytes);
  OK(cudaMemcpyFromSymbol(totals.data(), blockTotals, bytes));
  same("blockTotals", totals, wantTotals);
  void* counter;
  OK(cudaGetSymbolAddress(&counter, threadsRun));
  same("threadsRun", download(static_cast<int*>(counter), 1), {wantThreads});
  puts("PASS");
}
