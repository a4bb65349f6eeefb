// Householder's reflectors: QR, the bidiagonal and tridiagonal forms, and the Q of each.
#pragma once

#include "libraries/solver/dense/call.h"

namespace anywarp::solver {

void geqrf(const Call& call, Size m, Size n, Array a, Size lda, Array tau);
void orgqr(const Call& call, int m, int n, int k, Array a, int lda, Array tau);
void ormqr(const Call& call, cublasSideMode_t side, cublasOperation_t operation, int m, int n,
           int k, Array a, int lda, Array tau, Array c, int ldc);

void gebrd(const Call& call, int m, int n, Array a, int lda, Array d = {}, Array e = {},
           Array tau_q = {}, Array tau_p = {});
void orgbr(const Call& call, cublasSideMode_t side, int m, int n, int k, Array a, int lda,
           Array tau);

void sytrd(const Call& call, cublasFillMode_t uplo, int n, Array a, int lda, Array d, Array e,
           Array tau);
void orgtr(const Call& call, cublasFillMode_t uplo, int n, Array a, int lda, Array tau);
void ormtr(const Call& call, cublasSideMode_t side, cublasFillMode_t uplo,
           cublasOperation_t operation, int m, int n, Array a, int lda, Array tau, Array c,
           int ldc);

/// These two name no ranges.
void factor_qr(const Matrix& a, const Matrix& tau);
void multiply_by_q(bool is_left, bool is_adjoint, const Matrix& a, const Matrix& tau,
                   const Matrix& c);

}  // namespace anywarp::solver
