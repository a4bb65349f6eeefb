// A cuBLAS handle and its settings.
#pragma once

#include <cublas_api.h>

#include "libraries/common/work.h"

namespace anywarp::blas {

struct Handle {
  CUstream stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  // These permit shortcuts that the CPU does not take, so they are only kept to be read back.
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasEmulationStrategy_t emulation_strategy = CUBLAS_EMULATION_STRATEGY_DEFAULT;
  int sm_count_target = 0;

  /// Refuses a null pointer.
  template <class T>
  libraries::Scalar<T> scalar(const T* pointer) const;
};

/// Refuses one that is null or destroyed. A function calls this once, which puts it in the log.
Handle& handle_of(cublasHandle_t handle);
/// Refuses the call as CUBLAS_STATUS_INVALID_VALUE otherwise.
void require(bool condition);
/// Gives the caller a value through a pointer, which must not be null.
template <class T>
void answer(T* place, T value) {
  require(place != nullptr);
  *place = value;
}

void create(cublasHandle_t* handle);
void destroy(cublasHandle_t handle);
void set_stream(cublasHandle_t handle, cudaStream_t stream);
void get_stream(cublasHandle_t handle, cudaStream_t* stream);
void set_pointer_mode(cublasHandle_t handle, cublasPointerMode_t mode);
void get_pointer_mode(cublasHandle_t handle, cublasPointerMode_t* mode);
void set_math_mode(cublasHandle_t handle, cublasMath_t mode);
void get_math_mode(cublasHandle_t handle, cublasMath_t* mode);
void set_atomics_mode(cublasHandle_t handle, cublasAtomicsMode_t mode);
void get_atomics_mode(cublasHandle_t handle, cublasAtomicsMode_t* mode);
void set_sm_count_target(cublasHandle_t handle, int count);
void get_sm_count_target(cublasHandle_t handle, int* count);
void set_emulation_strategy(cublasHandle_t handle, cublasEmulationStrategy_t strategy);
void get_emulation_strategy(cublasHandle_t handle, cublasEmulationStrategy_t* strategy);
/// The memory is not used, since temporary arrays come from the host's heap.
void set_workspace(cublasHandle_t handle, void* workspace, std::size_t bytes);

template <class T>
libraries::Scalar<T> Handle::scalar(const T* pointer) const {
  require(pointer != nullptr);
  return {pointer, pointer_mode == CUBLAS_POINTER_MODE_DEVICE};
}

}  // namespace anywarp::blas
