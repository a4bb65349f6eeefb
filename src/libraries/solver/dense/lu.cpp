#include "libraries/solver/dense/lu.h"

#include <numeric>

#include "libraries/solver/dense/lapack.h"

namespace anywarp::solver {
namespace {

/// LAPACK has no LU without pivots, so this halves the matrix, and leaves the arithmetic to BLAS.
void factor_in_order(const Matrix& a) {
  const int k = std::min(a.rows, a.columns);
  if (k == 0 || a.rows == 1) return;
  const int half = (k + 1) / 2;
  const Matrix corner = a.part(0, 0, half, half);
  const Matrix below = a.part(half, 0, a.rows - half, half);
  const Matrix beside = a.part(0, half, half, a.columns - half);
  const Matrix rest = a.part(half, half, below.rows, beside.columns);
  factor_in_order(corner);
  solve_triangle(CblasRight, CblasUpper, CblasNonUnit, corner, below);
  if (rest.is_empty()) return;
  solve_triangle(CblasLeft, CblasLower, CblasUnit, corner, beside);
  subtract_product(below, beside, rest);
  factor_in_order(rest);
}

/// Gives devInfo.
int factor_lu(Work& work, const Matrix& a, Pivots pivots) {
  std::vector<int> rows(std::min(a.rows, a.columns));
  if (pivots.is_present()) {
    const int info = LAPACK(a.type(), getrf, a.rows, a.columns, Pointer(a), a.leading, rows.data());
    pivots.write(work, rows);
    return info;
  }
  factor_in_order(a);
  for (int i = 0; i < std::ssize(rows); ++i) {
    if (a.get(i, i) == 0.0) return i + 1;
  }
  return 0;
}

void solve_lu(Work& work, char operation, const Matrix& a, Pivots pivots, const Matrix& b) {
  std::vector<int> rows(a.rows);
  std::iota(rows.begin(), rows.end(), 1);
  if (pivots.is_present()) rows = pivots.read(work, a.rows);
  if (std::ranges::any_of(rows, [](int row) { return row < 0; })) work.fail("ipiv is negative");
  for_column_blocks(work, b, [&](const Matrix& block) {
    LAPACK(a.type(), getrs, operation, a.rows, block.columns, Pointer(a), a.leading, rows.data(),
           Pointer(block), block.leading);
  });
}

}  // namespace

void getrf(Call call, Size m, Size n, Array array, Size lda, Pivots pivots) {
  call.demand(m >= 0, 1);
  call.demand(n >= 0, 2);
  call = call.refusing({.status = CUSOLVER_STATUS_SUCCESS});
  const Matrix a = call.matrix(array, m, n, lda, 4);
  call.submit([=](Work& work) {
    work.updates(a.range(), "A");
    return factor_lu(work, a, pivots);
  });
}

void getrs(Call call, cublasOperation_t operation, Size n, Size nrhs, Array a_array, Size lda,
           Pivots pivots, Array b_array, Size ldb) {
  call = call.refusing({.sign = 0});
  call.demand(static_cast<unsigned>(operation) <= CUBLAS_OP_C, 1);
  call.demand(n >= 0, 2);
  call.demand(nrhs >= 0, 3);
  const Matrix a = call.matrix(a_array, n, n, lda, 5);
  const Matrix b = call.matrix(b_array, n, nrhs, ldb, 8);
  call.submit([=](Work& work) {
    if (b.is_empty()) return 0;
    work.reads(a.range(), "A");
    work.updates(b.range(), "B");
    solve_lu(work, "NTC"[operation], a, pivots, b);
    return 0;
  });
}

void laswp(const Call& call, int n, Array array, int lda, int k1, int k2, const int* pivots,
           int increment) {
  if (n <= 0 || increment == 0 || k2 < k1) return;
  require(k1 > 0 && k2 <= lda);
  call.submit([=](Work& work) {
    const Matrix a{array, lda, n, lda};
    const Size stride = std::abs(Size{increment});
    work.reads(libraries::vector_of(pivots + k1 - 1, k2 - k1 + 1, stride), "ipiv");
    std::vector<int> rows(k2);
    for (int row = k1; row <= k2; ++row) {
      const int other = pivots[k1 - 1 + (row - k1) * stride];
      if (other < 1 || other > lda) work.fail("ipiv names no row of A");
      rows[row - 1] = other;
      work.updates(a.part(row - 1, 0, 1, n).range(), "A");
      work.updates(a.part(other - 1, 0, 1, n).range(), "A");
    }
    return LAPACK(a.type(), laswp, n, Pointer(a), lda, k1, k2, rows.data(), increment > 0 ? 1 : -1);
  });
}

}  // namespace anywarp::solver
