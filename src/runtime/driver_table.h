// The driver in use, NVIDIA's or the CPU device's, as a table of functions.
#pragma once

#include <cuda.h>
#include <cudaProfiler.h>
#include <cuda_runtime_api.h>

#include <string>

namespace anywarp::runtime {

struct Driver {
#define ANYWARP_FUNCTION(name) decltype(&::name) name = nullptr;  // NOLINT(*-macro-parentheses)
#include "abi/driver_functions.inc"

  bool is_gpu = false;
  int device_count = 0;
};

/// Ends a call of the API with an error.
struct Failure {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!condition) throw Failure{otherwise};
}

/// The two APIs number their errors alike.
inline cudaError_t to_runtime(CUresult result) { return static_cast<cudaError_t>(result); }
inline void check(CUresult result) { require(result == CUDA_SUCCESS, to_runtime(result)); }

void complain(const std::string& message);

/// As in sm_80. Throws Failure.
unsigned architecture_of(const Driver& cu, int device);

/// Chooses and starts it on first use. Throws Failure if there is none, or in a forked child.
const Driver& driver();
bool is_forked_child();
/// Of the functions that the driver lacks, the last that this thread called. Null if none.
const char* last_missing_function();

}  // namespace anywarp::runtime
