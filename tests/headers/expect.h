// For kernels that check their own results.
#pragma once

#include <cstdio>

__device__ int failures, checks;

#define EXPECT(...) expect((__VA_ARGS__), __LINE__)

__device__ __noinline__ void report_failure(int line) {
  if (atomicAdd(&failures, 1) < 20) printf("FAIL line %d, thread %d\n", line, threadIdx.x);
}

__device__ inline void expect(bool holds, int line) {
  if (!holds) report_failure(line);
  checks = 1;
}

/// The exit status.
inline int verdict() {
  int failed = 1, checked = 0;
  cudaMemcpyFromSymbol(&failed, failures, sizeof failed);
  cudaMemcpyFromSymbol(&checked, checks, sizeof checked);
  const cudaError_t error = cudaGetLastError();
  if (error != cudaSuccess) printf("%s\n", cudaGetErrorName(error));
  const bool passed = error == cudaSuccess && failed == 0 && checked != 0;
  puts(passed ? "PASS" : "FAIL");
  return passed ? 0 : 1;
}
