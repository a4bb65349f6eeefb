// The dense solvers' handle, and the objects that hold their options.
#pragma once

#include <cuda.h>
#include <cusolverDn.h>

#include "libraries/solver/library.h"

namespace anywarp::solver {

/// The modes only allow shortcuts, which are never taken.
struct DenseHandle {
  CUstream stream = nullptr;
  cusolverDeterministicMode_t determinism = CUSOLVER_DETERMINISTIC_RESULTS;
  cusolverMathMode_t math = CUSOLVER_DEFAULT_MATH;
};
using DenseHandles = Objects<cusolverDnHandle_t, DenseHandle>;

void create_dense(cusolverDnHandle_t* handle);
void set_dense_stream(cusolverDnHandle_t handle, cudaStream_t stream);
void set_determinism(cusolverDnHandle_t handle, cusolverDeterministicMode_t mode);
void set_math(cusolverDnHandle_t handle, cusolverMathMode_t mode);

/// It chooses between NVIDIA's algorithms, and there is one of each here.
struct Params {};
using AllParams = Objects<cusolverDnParams_t, Params>;

void choose_algorithm(cusolverDnParams_t params, cusolverDnFunction_t function,
                      cusolverAlgMode_t algorithm);

}  // namespace anywarp::solver
