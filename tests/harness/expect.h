// How a CUDA program among the tests says what it expects. The first failure on the host ends it.
//
// These programs also build with nvcc, so that a GPU can vouch for what they expect, and some of
// them are C++11. For expectations in device code, include expect_in_kernels.h.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

/// It skips the exit handlers, since other threads and kernels may be waiting for this one.
[[noreturn]] inline void end_as_failed() {
  std::printf("\n");
  std::fflush(nullptr);
  std::_Exit(1);
}

/// The rest are arguments for printf.
#define FAIL_AT(file, line, ...) \
  (std::printf("FAIL %s:%d: ", file, line), std::printf(__VA_ARGS__), end_as_failed())
#define FAIL(...) FAIL_AT(__FILE__, __LINE__, __VA_ARGS__)

#define EXPECT(...) ((__VA_ARGS__) ? void() : FAIL("expected %s", #__VA_ARGS__))
/// For a message that shows the values.
#define EXPECT_OR_SAY(condition, ...) ((condition) ? void() : FAIL(__VA_ARGS__))

inline void expect_error(const char* file, int line, const char* call, cudaError_t got,
                         cudaError_t want) {
  if (got == want) return;
  FAIL_AT(file, line, "expected %s, not %s: %s", cudaGetErrorName(want), cudaGetErrorName(got),
          call);
}

#define EXPECT_ERROR(error, ...) expect_error(__FILE__, __LINE__, #__VA_ARGS__, __VA_ARGS__, error)
#define OK(...) EXPECT_ERROR(cudaSuccess, __VA_ARGS__)
