// EXPECT(condition) for host and device code.
#pragma once

#include "harness.h"

/// The line of the first expectation that failed, or zero. EXPECT looks for it by name.
using FailedLine = int;

#define EXPECT(...) failed = failed != 0 || (__VA_ARGS__) ? failed : __LINE__

/// Hides a value from the optimiser.
template <class T>
__host__ __device__ T opaque(T value) {
  const volatile T hidden = value;
  return hidden;
}

template <class T>
__host__ __device__ bool near(T got, double want) {
  return fabs(got - want) <= fabs(want) * (sizeof(T) == 4 ? 1e-6 : 2e-15);
}

inline bool passed(const char* where, FailedLine failed) {
  if (failed != 0) std::printf("FAIL line %d, on the %s\n", failed, where);
  return failed == 0;
}

#define PASSED_ON_DEVICE(function) \
  passed("device",                 \
         on_device<int>(std::vector<int>(1), [] __device__(int) { return function(); })[0])
