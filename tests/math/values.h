// Helps to test single values, in host and device code alike.
#pragma once

#include "../harness/expect_in_kernels.h"
#include "harness.h"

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

template <class Function>
__global__ void call(Function function) {
  function();
}

#define ON_DEVICE(function) call<<<1, 1>>>([] __device__ { function(); })
