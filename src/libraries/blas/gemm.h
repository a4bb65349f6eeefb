// cuBLAS's matrix products. Each form is one of the Ex forms, with its types filled in.
#pragma once

#include <cstdint>
#include <type_traits>

#include "libraries/blas/gemm/product.h"
#include "libraries/blas/handle.h"
#include "libraries/common/call.h"

namespace anywarp::blas {

template <class T>
constexpr cudaDataType kGemmType = std::is_same_v<T, __half>      ? CUDA_R_16F
                                   : std::is_same_v<T, float>     ? CUDA_R_32F
                                   : std::is_same_v<T, double>    ? CUDA_R_64F
                                   : std::is_same_v<T, cuComplex> ? CUDA_C_32F
                                                                  : CUDA_C_64F;
template <class T>
constexpr cublasComputeType_t kGemmCompute =
    kGemmType<T> == CUDA_R_16F                                 ? CUBLAS_COMPUTE_16F
    : kGemmType<T> == CUDA_R_32F || kGemmType<T> == CUDA_C_32F ? CUBLAS_COMPUTE_32F
                                                               : CUBLAS_COMPUTE_64F;

/// A call's arguments, but for its handle and its factors.
struct GemmArguments {
  cublasOperation_t transa;
  cublasOperation_t transb;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  products::Matrices a;
  products::Matrices b;
  products::Matrices c;
  std::int64_t count;
  cublasComputeType_t compute;
};

struct CheckedGemm {
  products::Product product;
  cudaDataType scale;  ///< the type of alpha and beta
};

/// Refuses what cuBLAS does.
CheckedGemm check_gemm(const GemmArguments& arguments);

void gemm_ex(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
             std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha, const void* a,
             cudaDataType a_type, std::int64_t lda, const void* b, cudaDataType b_type,
             std::int64_t ldb, const void* beta, void* c, cudaDataType c_type, std::int64_t ldc,
             cublasComputeType_t compute, cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT);

void gemm_batched_ex(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                     std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                     const void* a, cudaDataType a_type, std::int64_t lda, const void* b,
                     cudaDataType b_type, std::int64_t ldb, const void* beta, const void* c,
                     cudaDataType c_type, std::int64_t ldc, std::int64_t count,
                     cublasComputeType_t compute, cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT);

void gemm_strided_ex(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                     std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                     const void* a, cudaDataType a_type, std::int64_t lda, std::int64_t stride_a,
                     const void* b, cudaDataType b_type, std::int64_t ldb, std::int64_t stride_b,
                     const void* beta, void* c, cudaDataType c_type, std::int64_t ldc,
                     std::int64_t stride_c, std::int64_t count, cublasComputeType_t compute,
                     cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT);

/// For int and std::int64_t.
template <class Int>
void gemm_grouped_ex(cublasHandle_t handle, const cublasOperation_t* transa,
                     const cublasOperation_t* transb, const Int* m, const Int* n, const Int* k,
                     const void* alpha, const void* a, cudaDataType a_type, const Int* lda,
                     const void* b, cudaDataType b_type, const Int* ldb, const void* beta,
                     const void* c, cudaDataType c_type, const Int* ldc, Int groups,
                     const Int* sizes, cublasComputeType_t compute);

template <class T>
void gemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, std::int64_t m,
          std::int64_t n, std::int64_t k, const T* alpha, const T* a, std::int64_t lda, const T* b,
          std::int64_t ldb, const T* beta, T* c, std::int64_t ldc) {
  gemm_ex(handle, transa, transb, m, n, k, alpha, a, kGemmType<T>, lda, b, kGemmType<T>, ldb, beta,
          c, kGemmType<T>, ldc, kGemmCompute<T>);
}

template <class T>
void gemm_mixed(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                std::int64_t m, std::int64_t n, std::int64_t k, const T* alpha, const void* a,
                cudaDataType a_type, std::int64_t lda, const void* b, cudaDataType b_type,
                std::int64_t ldb, const T* beta, void* c, cudaDataType c_type, std::int64_t ldc) {
  libraries::require(products::is_complex(c_type) == products::is_complex(kGemmType<T>),
                     CUBLAS_STATUS_NOT_SUPPORTED);
  gemm_ex(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type,
          ldc, CUBLAS_COMPUTE_32F);
}

template <class T>
void gemm_batched(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                  std::int64_t m, std::int64_t n, std::int64_t k, const T* alpha, const T* const* a,
                  std::int64_t lda, const T* const* b, std::int64_t ldb, const T* beta, T* const* c,
                  std::int64_t ldc, std::int64_t count) {
  gemm_batched_ex(handle, transa, transb, m, n, k, alpha, a, kGemmType<T>, lda, b, kGemmType<T>,
                  ldb, beta, c, kGemmType<T>, ldc, count, kGemmCompute<T>);
}

template <class T>
void gemm_strided(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                  std::int64_t m, std::int64_t n, std::int64_t k, const T* alpha, const T* a,
                  std::int64_t lda, std::int64_t stride_a, const T* b, std::int64_t ldb,
                  std::int64_t stride_b, const T* beta, T* c, std::int64_t ldc,
                  std::int64_t stride_c, std::int64_t count) {
  gemm_strided_ex(handle, transa, transb, m, n, k, alpha, a, kGemmType<T>, lda, stride_a, b,
                  kGemmType<T>, ldb, stride_b, beta, c, kGemmType<T>, ldc, stride_c, count,
                  kGemmCompute<T>);
}

template <class T, class Int>
void gemm_grouped(cublasHandle_t handle, const cublasOperation_t* transa,
                  const cublasOperation_t* transb, const Int* m, const Int* n, const Int* k,
                  const T* alpha, const T* const* a, const Int* lda, const T* const* b,
                  const Int* ldb, const T* beta, T* const* c, const Int* ldc, Int groups,
                  const Int* sizes) {
  gemm_grouped_ex(handle, transa, transb, m, n, k, alpha, a, kGemmType<T>, lda, b, kGemmType<T>,
                  ldb, beta, c, kGemmType<T>, ldc, groups, sizes, kGemmCompute<T>);
}

}  // namespace anywarp::blas
