// Which types the Ex forms of level 1 take together.
#include "libraries/blas/handle.h"
#include "libraries/blas/level1.h"
#include "libraries/common/call.h"

namespace anywarp::blas {
namespace {

bool is_floating(cudaDataType type) {
  return type == CUDA_R_16F || type == CUDA_R_16BF || working_type(type) == type;
}

bool computes_in(cudaDataType type, cudaDataType execution) {
  return is_floating(type) && execution == working_type(type);
}

/// A bad handle is the first thing that is refused.
void require_types(cublasHandle_t handle, bool are_supported) {
  if (are_supported) return;
  handle_of(handle);
  throw libraries::Refusal{CUBLAS_STATUS_NOT_SUPPORTED};
}

}  // namespace

void axpy_ex(cublasHandle_t handle, Int n, const void* alpha, cudaDataType alpha_type,
             const void* x, cudaDataType x_type, Int incx, void* y, cudaDataType y_type, Int incy,
             cudaDataType execution) {
  require_types(handle,
                computes_in(x_type, execution) && y_type == x_type && alpha_type == execution);
  axpy(handle, n, {alpha, alpha_type}, {x, x_type}, incx, {y, y_type}, incy);
}

void copy_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx, void* y,
             cudaDataType y_type, Int incy) {
  require_types(handle, is_floating(x_type) && y_type == x_type);
  copy(handle, n, {x, x_type}, incx, {y, y_type}, incy);
}

void swap_ex(cublasHandle_t handle, Int n, void* x, cudaDataType x_type, Int incx, void* y,
             cudaDataType y_type, Int incy) {
  require_types(handle, is_floating(x_type) && y_type == x_type);
  swap(handle, n, {x, x_type}, incx, {y, y_type}, incy);
}

void scal_ex(cublasHandle_t handle, Int n, const void* alpha, cudaDataType alpha_type, void* x,
             cudaDataType x_type, Int incx, cudaDataType execution) {
  require_types(handle, computes_in(x_type, execution) && alpha_type == execution);
  scal(handle, n, {alpha, alpha_type}, {x, x_type}, incx);
}

void rot_ex(cublasHandle_t handle, Int n, void* x, cudaDataType x_type, Int incx, void* y,
            cudaDataType y_type, Int incy, const void* c, const void* s, cudaDataType cs_type,
            cudaDataType execution) {
  require_types(handle, computes_in(x_type, execution) && y_type == x_type &&
                            (cs_type == x_type || cs_type == real_type(x_type)));
  rot(handle, n, {x, x_type}, incx, {y, y_type}, incy, {c, real_type(cs_type)}, {s, cs_type});
}

void rotm_ex(cublasHandle_t handle, Int n, void* x, cudaDataType x_type, Int incx, void* y,
             cudaDataType y_type, Int incy, const void* param, cudaDataType param_type,
             cudaDataType execution) {
  require_types(handle, computes_in(x_type, execution) && !is_complex(x_type) && y_type == x_type &&
                            param_type == x_type);
  rotm(handle, n, {x, x_type}, incx, {y, y_type}, incy, {param, param_type});
}

void rotg_ex(cublasHandle_t handle, void* a, void* b, cudaDataType ab_type, void* c, void* s,
             cudaDataType cs_type, cudaDataType execution) {
  require_types(handle,
                computes_in(ab_type, execution) && !is_complex(ab_type) && cs_type == ab_type);
  rotg(handle, {a, ab_type}, {b, ab_type}, {c, cs_type}, {s, cs_type});
}

void rotmg_ex(cublasHandle_t handle, void* d1, cudaDataType d1_type, void* d2, cudaDataType d2_type,
              void* x1, cudaDataType x1_type, const void* y1, cudaDataType y1_type, void* param,
              cudaDataType param_type, cudaDataType execution) {
  require_types(handle, computes_in(d1_type, execution) && !is_complex(d1_type) &&
                            d2_type == d1_type && x1_type == d1_type && y1_type == d1_type &&
                            param_type == d1_type);
  rotmg(handle, {d1, d1_type}, {d2, d2_type}, {x1, x1_type}, {y1, y1_type}, {param, param_type});
}

void dot_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
            const void* y, cudaDataType y_type, Int incy, void* result, cudaDataType result_type,
            cudaDataType execution) {
  require_types(handle,
                computes_in(x_type, execution) && y_type == x_type && result_type == x_type);
  dot(handle, n, {x, x_type}, incx, {y, y_type}, incy, {result, result_type});
}

void dotc_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
             const void* y, cudaDataType y_type, Int incy, void* result, cudaDataType result_type,
             cudaDataType execution) {
  require_types(handle,
                computes_in(x_type, execution) && y_type == x_type && result_type == x_type);
  dotc(handle, n, {x, x_type}, incx, {y, y_type}, incy, {result, result_type});
}

void nrm2_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
             void* result, cudaDataType result_type, cudaDataType execution) {
  require_types(handle, is_floating(x_type) && result_type == real_type(x_type) &&
                            execution == working_type(result_type));
  nrm2(handle, n, {x, x_type}, incx, {result, result_type});
}

void asum_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
             void* result, cudaDataType result_type, cudaDataType execution) {
  require_types(handle, computes_in(x_type, execution) && result_type == real_type(execution));
  asum(handle, n, {x, x_type}, incx, {result, result_type});
}

void iamax_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
              Elements result) {
  require_types(handle, is_floating(x_type));
  iamax(handle, n, {x, x_type}, incx, result);
}

void iamin_ex(cublasHandle_t handle, Int n, const void* x, cudaDataType x_type, Int incx,
              Elements result) {
  require_types(handle, is_floating(x_type));
  iamin(handle, n, {x, x_type}, incx, result);
}

}  // namespace anywarp::blas
