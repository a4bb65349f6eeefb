// Makes EXPECT work in device code too. A kernel runs on after a failure, and `verdict` tells of
// it.
//
// This is apart from expect.h because it adds variables to the program's device code.
#pragma once

#include "expect.h"

__device__ int failures, checks;

__device__ __noinline__ void report_failure(int line) {
  if (atomicAdd(&failures, 1) < 20) printf("FAIL line %d, thread %d\n", line, threadIdx.x);
}

__host__ __device__ inline void expect(bool holds, int line) {
#ifdef __CUDA_ARCH__
  if (!holds) report_failure(line);
  checks = 1;
#else
  if (!holds) FAIL_AT(__BASE_FILE__, line, "on the host");
#endif
}

#undef EXPECT
#define EXPECT(...) expect((__VA_ARGS__), __LINE__)

/// The exit status. A program whose kernels have checked nothing fails.
inline int verdict() {
  int failed = 1, checked = 0;
  OK(cudaMemcpyFromSymbol(&failed, failures, sizeof failed));
  OK(cudaMemcpyFromSymbol(&checked, checks, sizeof checked));
  OK(cudaGetLastError());
  const bool passed = failed == 0 && checked != 0;
  puts(passed ? "PASS" : "FAIL");
  return passed ? 0 : 1;
}
