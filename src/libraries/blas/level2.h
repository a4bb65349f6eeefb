// Operations on a matrix and vectors, with the arguments that the manual gives.
#pragma once

#include "libraries/blas/operands.h"

namespace anywarp::blas {

// level2_products.cpp
void gemv_batched(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Elements alpha,
                  ArrayList a, Int lda, ArrayList x, Int incx, Elements beta, ArrayList y, Int incy,
                  Int count);
void gemv_strided(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Elements alpha,
                  Elements a, Int lda, Int stride_a, Elements x, Int incx, Int stride_x,
                  Elements beta, Elements y, Int incy, Int stride_y, Int count);
void gemv(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Elements alpha, Elements a,
          Int lda, Elements x, Int incx, Elements beta, Elements y, Int incy);
void gbmv(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Int kl, Int ku,
          Elements alpha, Elements a, Int lda, Elements x, Int incx, Elements beta, Elements y,
          Int incy);
void symv(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements a, Int lda,
          Elements x, Int incx, Elements beta, Elements y, Int incy);
void hemv(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements a, Int lda,
          Elements x, Int incx, Elements beta, Elements y, Int incy);
void hbmv(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Int k, Elements alpha, Elements a,
          Int lda, Elements x, Int incx, Elements beta, Elements y, Int incy);
void hpmv(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements a,
          Elements x, Int incx, Elements beta, Elements y, Int incy);

// level2_triangles.cpp
void trmv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Elements a, Int lda, Elements x, Int incx);
void tbmv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Int k, Elements a, Int lda, Elements x, Int incx);
void tpmv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Elements a, Elements x, Int incx);
void trsv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Elements a, Int lda, Elements x, Int incx);
void tbsv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Int k, Elements a, Int lda, Elements x, Int incx);
void tpsv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Elements a, Elements x, Int incx);

// level2_updates.cpp
void geru(cublasHandle_t handle, Int m, Int n, Elements alpha, Elements x, Int incx, Elements y,
          Int incy, Elements a, Int lda);
void gerc(cublasHandle_t handle, Int m, Int n, Elements alpha, Elements x, Int incx, Elements y,
          Int incy, Elements a, Int lda);
void syr(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
         Elements a, Int lda);
void her(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
         Elements a, Int lda);
void hpr(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
         Elements a);
void syr2(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
          Elements y, Int incy, Elements a, Int lda);
void her2(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
          Elements y, Int incy, Elements a, Int lda);
void hpr2(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
          Elements y, Int incy, Elements a);

}  // namespace anywarp::blas
