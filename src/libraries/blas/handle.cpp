#include "libraries/blas/handle.h"

#include "libraries/blas/log.h"
#include "libraries/common/handles.h"
#include "libraries/common/openblas.h"

namespace anywarp::blas {
namespace {

bool is_up_to(unsigned value, unsigned last) { return value <= last; }

}  // namespace

using Handles = libraries::Handles<cublasHandle_t, Handle>;

Handle& handle_of(cublasHandle_t handle) {
  log_call();
  return Handles::find(handle, CUBLAS_STATUS_NOT_INITIALIZED);
}

void require(bool condition) { libraries::require(condition, CUBLAS_STATUS_INVALID_VALUE); }

void create(cublasHandle_t* handle) {
  log_call();
  require(handle != nullptr);
  libraries::current_context();
  OPENBLAS(cblas_sgemm);
  *handle = Handles::add(std::make_unique<Handle>());
}

void destroy(cublasHandle_t handle) {
  log_call();
  Handles::remove(handle, CUBLAS_STATUS_NOT_INITIALIZED);
}

void set_stream(cublasHandle_t handle, cudaStream_t stream) { handle_of(handle).stream = stream; }

void get_stream(cublasHandle_t handle, cudaStream_t* stream) {
  answer(stream, handle_of(handle).stream);
}

void set_pointer_mode(cublasHandle_t handle, cublasPointerMode_t mode) {
  Handle& own = handle_of(handle);
  require(is_up_to(mode, CUBLAS_POINTER_MODE_DEVICE));
  own.pointer_mode = mode;
}

void get_pointer_mode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  answer(mode, handle_of(handle).pointer_mode);
}

void set_math_mode(cublasHandle_t handle, cublasMath_t mode) {
  Handle& own = handle_of(handle);
  // Any mixture of the five low bits is taken.
  require(is_up_to(mode, (2 * CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) - 1));
  own.math_mode = mode;
}

void get_math_mode(cublasHandle_t handle, cublasMath_t* mode) {
  answer(mode, handle_of(handle).math_mode);
}

void set_atomics_mode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  Handle& own = handle_of(handle);
  require(is_up_to(mode, CUBLAS_ATOMICS_ALLOWED));
  own.atomics_mode = mode;
}

void get_atomics_mode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  answer(mode, handle_of(handle).atomics_mode);
}

void set_sm_count_target(cublasHandle_t handle, int count) {
  Handle& own = handle_of(handle);
  require(count >= 0);
  own.sm_count_target = count;
}

void get_sm_count_target(cublasHandle_t handle, int* count) {
  answer(count, handle_of(handle).sm_count_target);
}

void set_emulation_strategy(cublasHandle_t handle, cublasEmulationStrategy_t strategy) {
  Handle& own = handle_of(handle);
  require(is_up_to(strategy, CUBLAS_EMULATION_STRATEGY_EAGER));
  own.emulation_strategy = strategy;
}

void get_emulation_strategy(cublasHandle_t handle, cublasEmulationStrategy_t* strategy) {
  answer(strategy, handle_of(handle).emulation_strategy);
}

void set_workspace(cublasHandle_t handle, void* /*workspace*/, std::size_t /*bytes*/) {
  handle_of(handle);
}

}  // namespace anywarp::blas
