#include "libraries/blas/handle.h"

#include "libraries/common/handles.h"
#include "libraries/common/openblas.h"

namespace anywarp::blas {

using Handles = libraries::Handles<cublasHandle_t, Handle>;

Handle& handle_of(cublasHandle_t handle) {
  return Handles::find(handle, CUBLAS_STATUS_NOT_INITIALIZED);
}

void require(bool condition) { libraries::require(condition, CUBLAS_STATUS_INVALID_VALUE); }

void create(cublasHandle_t* handle) {
  require(handle != nullptr);
  libraries::current_context();
  OPENBLAS(cblas_sgemm);
  *handle = Handles::add(std::make_unique<Handle>());
}

void destroy(cublasHandle_t handle) { Handles::remove(handle, CUBLAS_STATUS_NOT_INITIALIZED); }

void set_stream(cublasHandle_t handle, cudaStream_t stream) { handle_of(handle).stream = stream; }

void set_pointer_mode(cublasHandle_t handle, cublasPointerMode_t mode) {
  Handle& own = handle_of(handle);
  require(mode == CUBLAS_POINTER_MODE_HOST || mode == CUBLAS_POINTER_MODE_DEVICE);
  own.pointer_mode = mode;
}

}  // namespace anywarp::blas
