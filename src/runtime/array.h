// An array of the runtime API is one of the driver's.
#pragma once

#include "runtime/driver_table.h"

namespace anywarp::runtime {

inline CUarray to_driver(cudaArray_const_t array) {
  return reinterpret_cast<CUarray>(const_cast<cudaArray_t>(array));
}

/// These throw Failure for a bad handle.
CUDA_ARRAY3D_DESCRIPTOR describe(const Driver& cu, cudaArray_const_t array);
std::size_t texel_bytes(const Driver& cu, cudaArray_const_t array);

}  // namespace anywarp::runtime
