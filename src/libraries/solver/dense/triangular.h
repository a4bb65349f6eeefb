// What works on one triangle of a matrix: Cholesky, L D L^T, and inverses from their factors.
#pragma once

#include "libraries/solver/dense/call.h"

namespace anywarp::solver {

/// An array of pointers on the device.
struct Batch {
  template <class T>
  Batch(T* const* starts) : type(Array(static_cast<T*>(nullptr)).type), starts(starts) {}

  cudaDataType type;
  const void* starts;
};

/// Gives devInfo.
int factor_cholesky(const Matrix& a, Triangle triangle);

void potrf(const Call& call, cublasFillMode_t uplo, Size n, Array a, Size lda);
void potrs(const Call& call, cublasFillMode_t uplo, Size n, Size nrhs, Array a, Size lda, Array b,
           Size ldb);
void potri(const Call& call, cublasFillMode_t uplo, Size n, Array a, Size lda);
void lauum(const Call& call, cublasFillMode_t uplo, Size n, Array a, Size lda);
void trtri(const Call& call, cublasFillMode_t uplo, cublasDiagType_t diagonal, Size n, Array a,
           Size lda);
void potrf_batch(Call call, cublasFillMode_t uplo, int n, Batch a, int lda, int count);
void potrs_batch(Call call, cublasFillMode_t uplo, int n, int nrhs, Batch a, int lda, Batch b,
                 int ldb, int count);

void sytrf(const Call& call, cublasFillMode_t uplo, Size n, Array a, Size lda, Pivots pivots);
void sytrs(const Call& call, cublasFillMode_t uplo, Size n, Size nrhs, Array a, Size lda,
           Pivots pivots, Array b, Size ldb);

}  // namespace anywarp::solver
