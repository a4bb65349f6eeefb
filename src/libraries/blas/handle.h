// A cuBLAS handle and its settings.
#pragma once

#include <cublas_api.h>

#include "libraries/common/work.h"

namespace anywarp::blas {

struct Handle {
  CUstream stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;

  /// Refuses a null pointer.
  template <class T>
  libraries::Scalar<T> scalar(const T* pointer) const;
};

/// Refuses one that is null or destroyed.
Handle& handle_of(cublasHandle_t handle);
/// Refuses the call as CUBLAS_STATUS_INVALID_VALUE otherwise.
void require(bool condition);

void create(cublasHandle_t* handle);
void destroy(cublasHandle_t handle);
void set_stream(cublasHandle_t handle, cudaStream_t stream);
void set_pointer_mode(cublasHandle_t handle, cublasPointerMode_t mode);

template <class T>
libraries::Scalar<T> Handle::scalar(const T* pointer) const {
  require(pointer != nullptr);
  return {pointer, pointer_mode == CUBLAS_POINTER_MODE_DEVICE};
}

}  // namespace anywarp::blas
