// Products with symmetric and triangular matrices, with the arguments that the manual gives.
#pragma once

#include "libraries/blas/operands.h"

namespace anywarp::blas {

// level3_sides.cpp
void symm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, Int m, Int n,
          Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
          Int ldc);
void hemm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, Int m, Int n,
          Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
          Int ldc);
void trmm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
          cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n, Elements alpha, Elements a,
          Int lda, Elements b, Int ldb, Elements c, Int ldc);
void trsm_batched(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                  cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n, Elements alpha,
                  ArrayList a, Int lda, ArrayList b, Int ldb, Int count);
void trsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
          cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n, Elements alpha, Elements a,
          Int lda, Elements b, Int ldb);

// level3_updates.cpp
void syrk(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
          Elements alpha, Elements a, Int lda, Elements beta, Elements c, Int ldc);
void syr2k(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
           Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
           Int ldc);
void syrkx(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
           Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
           Int ldc);
void syrk_ex(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
             Elements alpha, const void* a, cudaDataType a_type, Int lda, Elements beta, void* c,
             cudaDataType c_type, Int ldc);
void herk(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
          Elements alpha, Elements a, Int lda, Elements beta, Elements c, Int ldc);
void her2k(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
           Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
           Int ldc);
void herkx(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
           Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
           Int ldc);
void herk_ex(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k,
             Elements alpha, const void* a, cudaDataType a_type, Int lda, Elements beta, void* c,
             cudaDataType c_type, Int ldc);

}  // namespace anywarp::blas
