// The exceptions that the library throws.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

#if defined(__NVCC__) && !defined(__clang__) && !defined(__CUDACC_EXTENDED_LAMBDA__)
#error "the anywarp library needs nvcc's --extended-lambda"
#endif

namespace anywarp {

struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The arguments break a rule, or are past a limit.
struct invalid_input : error {
  using error::error;
};

/// The device and the workspace are still usable after this.
struct out_of_memory : error {
  using error::error;
};

struct cuda_error : error {
  cuda_error(cudaError_t code, const std::string& doing)
      : error("CUDA failed to " + doing + ": " + cudaGetErrorString(code)), code(code) {}
  cudaError_t code;
};

namespace detail {

inline void check(cudaError_t code, const char* doing) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would be blamed too.
  throw cuda_error(code, doing);
}

}  // namespace detail
}  // namespace anywarp
