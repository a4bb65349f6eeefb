// Sums, scalings and repackings of matrices, with the arguments that the manual gives.
#pragma once

#include "libraries/blas/elements.h"

namespace anywarp::blas {

void geam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,
          Elements alpha, Elements a, Int lda, Elements beta, Elements b, Int ldb, Elements c,
          Int ldc);
void dgmm(cublasHandle_t handle, cublasSideMode_t side, Int m, Int n, Elements a, Int lda,
          Elements x, Int incx, Elements c, Int ldc);
void tpttr(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements packed, Elements a,
           Int lda);
void trttp(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements a, Int lda,
           Elements packed);

}  // namespace anywarp::blas
