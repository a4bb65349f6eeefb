// cuBLASXt, whose matrices may lie on the host. The CPU devices share their cores and their memory,
// so nothing is copied or spread over them, and a handle's settings only have to be remembered.
#pragma once

#include <cublasXt.h>

#include "libraries/blas/gemm.h"

namespace anywarp::blas::xt {

void create(cublasXtHandle_t* handle);
void destroy(cublasXtHandle_t handle);
void select_devices(cublasXtHandle_t handle, int count, const int* devices);
void set_block_side(cublasXtHandle_t handle, int side);
void get_block_side(cublasXtHandle_t handle, int* side);
void set_pinning(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode);
void get_pinning(cublasXtHandle_t handle, cublasXtPinnedMemMode_t* mode);

/// Returns when C is written.
void multiply(cublasXtHandle_t handle, GemmArguments arguments, const void* alpha,
              const void* beta);

template <class T>
void gemm(cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
          std::int64_t m, std::int64_t n, std::int64_t k, const T* alpha, const T* a,
          std::int64_t lda, const T* b, std::int64_t ldb, const T* beta, T* c, std::int64_t ldc) {
  const products::Matrices left{"A", a, kGemmType<T>, lda};
  const products::Matrices right{"B", b, kGemmType<T>, ldb};
  const products::Matrices result{"C", c, kGemmType<T>, ldc};
  multiply(handle, {transa, transb, m, n, k, left, right, result, 1, kGemmCompute<T>}, alpha, beta);
}

}  // namespace anywarp::blas::xt
