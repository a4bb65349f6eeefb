// LU, inverses, QR and least squares for batches. Each system is one thread's, on LAPACK.
#pragma once

#include "libraries/blas/operands.h"

namespace anywarp::blas {

void getrf_batched(cublasHandle_t handle, Int n, ArrayList a, Int lda, int* pivots, int* info,
                   Int count);
void getrs_batched(cublasHandle_t handle, cublasOperation_t trans, Int n, Int nrhs, ArrayList a,
                   Int lda, const int* pivots, ArrayList b, Int ldb, int* info, Int count);
void getri_batched(cublasHandle_t handle, Int n, ArrayList a, Int lda, const int* pivots,
                   ArrayList c, Int ldc, int* info, Int count);
void matinv_batched(cublasHandle_t handle, Int n, ArrayList a, Int lda, ArrayList c, Int ldc,
                    int* info, Int count);
void geqrf_batched(cublasHandle_t handle, Int m, Int n, ArrayList a, Int lda, ArrayList tau,
                   int* info, Int count);
void gels_batched(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Int nrhs,
                  ArrayList a, Int lda, ArrayList c, Int ldc, int* info, int* device_info,
                  Int count);

}  // namespace anywarp::blas
