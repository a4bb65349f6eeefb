#include "libraries/solver/dense/lapack.h"

#include <climits>
#include <cmath>

namespace anywarp::solver {
namespace {

/// BLAS takes a real factor by value, and a complex one by its address.
const std::complex<float> kSingleOnes[]{1, -1};
const Number kDoubleOnes[]{1, -1};

}  // namespace

int size_in(const Matrix& answer) {
  // A float may have rounded it down.
  return std::clamp<double>(std::ceil(answer.get(0).real() * (1 + 1e-6)), 1, INT_MAX);
}

int with_workspace(cudaDataType type, const std::function<int(Pointer, int)>& function) {
  Number room = 0;
  const Matrix answer = column_of({type, &room}, 1);
  function(Pointer(answer), -1);
  const Scratch space(type, size_in(answer));
  return function(Pointer(space), space.rows);
}

void subtract_product(const Matrix& a, const Matrix& b, const Matrix& c) {
  const auto call = [&](auto* gemm, auto alpha, auto beta) {
    gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, c.rows, c.columns, a.columns, alpha, Pointer(a),
         a.leading, Pointer(b), b.leading, beta, Pointer(c), c.leading);
  };
  if (c.type() == CUDA_R_32F) return call(OPENBLAS(cblas_sgemm), -1, 1);
  if (c.type() == CUDA_R_64F) return call(OPENBLAS(cblas_dgemm), -1, 1);
  if (c.type() == CUDA_C_32F) return call(OPENBLAS(cblas_cgemm), kSingleOnes + 1, kSingleOnes);
  call(OPENBLAS(cblas_zgemm), kDoubleOnes + 1, kDoubleOnes);
}

void solve_triangle(CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_DIAG diagonal, const Matrix& a,
                    const Matrix& b) {
  const auto call = [&](auto* trsm, auto one) {
    trsm(CblasColMajor, side, uplo, CblasNoTrans, diagonal, b.rows, b.columns, one, Pointer(a),
         a.leading, Pointer(b), b.leading);
  };
  if (b.type() == CUDA_R_32F) return call(OPENBLAS(cblas_strsm), 1);
  if (b.type() == CUDA_R_64F) return call(OPENBLAS(cblas_dtrsm), 1);
  if (b.type() == CUDA_C_32F) return call(OPENBLAS(cblas_ctrsm), kSingleOnes);
  call(OPENBLAS(cblas_ztrsm), kDoubleOnes);
}

double residual_of(const Matrix& a, const Matrix& v, const Matrix& u, const Matrix& values) {
  const Scratch difference(u);
  for (int j = 0; j < u.columns; ++j) {
    for (int i = 0; i < u.rows; ++i) difference.set(i, j, u.get(i, j) * values.get(j).real());
  }
  subtract_product(a, v, difference);
  double sum = 0;
  for (int j = 0; j < u.columns; ++j) {
    for (int i = 0; i < u.rows; ++i) sum += norm(difference.get(i, j));
  }
  return std::sqrt(sum);
}

}  // namespace anywarp::solver
