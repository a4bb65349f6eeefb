#include "libraries/solver/dense/triangular.h"

#include <cmath>
#include <tuple>

#include "libraries/solver/dense/lapack.h"

namespace anywarp::solver {
namespace {

/// For the functions that take `uplo, n, A, lda` and overwrite that triangle.
void change_triangle(const Call& call, cublasFillMode_t uplo, Size n, Array array, Size lda,
                     int (*change)(const Matrix&, Triangle)) {
  const Triangle triangle = call.triangle(uplo, 1);
  call.demand(n >= 0, 2);
  const Matrix a = call.matrix(array, n, n, lda, 4);
  call.submit([=](Work& work) {
    use_triangle(work, &Work::updates, a, triangle, "A");
    return change(a, triangle);
  });
}

void solve_cholesky(const Matrix& a, Triangle triangle, const Matrix& b) {
  LAPACK(a.type(), potrs, triangle.letter(), a.rows, b.columns, Pointer(a), a.leading, Pointer(b),
         b.leading);
}

std::vector<Matrix> members_of(Work& work, Batch batch, int count, const Matrix& shape,
                               const char* argument) {
  const auto* const starts = static_cast<void* const*>(batch.starts);
  work.reads(libraries::vector_of(starts, count), argument);
  std::vector<Matrix> members(count, shape);
  for (int i = 0; i < count; ++i) members[i].array.start = starts[i];
  return members;
}

/// A block of two rows has two equal negative pivots. LAPACK would leave the matrix otherwise.
std::vector<int> read_block_pivots(Work& work, Pivots pivots, int n) {
  std::vector<int> rows = pivots.read(work, n);
  for (int i = 0; i < n; ++i) {
    if (rows[i] > 0) continue;
    if (i + 1 == n || rows[i + 1] != rows[i]) work.fail("ipiv is not what sytrf gives");
    ++i;
  }
  return rows;
}

void require_pivots(const Call& call, Pivots pivots, Size n) {
  if (call.is_query() || pivots.is_present() || n == 0) return;
  libraries::unsupported("L D L^T without pivots");
}

}  // namespace

int factor_cholesky(const Matrix& a, Triangle triangle) {
  const int info = LAPACK(a.type(), potrf, triangle.letter(), a.rows, Pointer(a), a.leading);
  // OpenBLAS goes on past a pivot that is NaN.
  for (int i = 0; i < (info == 0 ? a.rows : info); ++i) {
    if (std::isnan(a.get(i, i).real())) return i + 1;
  }
  return info;
}

void potrf(const Call& call, cublasFillMode_t uplo, Size n, Array a, Size lda) {
  std::ignore = call.checking_queries().triangle(uplo, 1);
  change_triangle(call, uplo, n, a, lda, factor_cholesky);
}

void potri(const Call& call, cublasFillMode_t uplo, Size n, Array a, Size lda) {
  change_triangle(call, uplo, n, a, lda, [](const Matrix& a, Triangle triangle) {
    return LAPACK(a.type(), potri, triangle.letter(), a.rows, Pointer(a), a.leading);
  });
}

void lauum(const Call& call, cublasFillMode_t uplo, Size n, Array a, Size lda) {
  change_triangle(call, uplo, n, a, lda, [](const Matrix& a, Triangle triangle) {
    return LAPACK(a.type(), lauum, triangle.letter(), a.rows, Pointer(a), a.leading);
  });
}

void trtri(const Call& call, cublasFillMode_t uplo, cublasDiagType_t diagonal, Size n, Array array,
           Size lda) {
  Triangle triangle = call.triangle(uplo, 1);
  call.demand(static_cast<unsigned>(diagonal) <= CUBLAS_DIAG_UNIT, 2);
  call.demand(n >= 0, 3);
  const Matrix a = call.matrix(array, n, n, lda, 6);
  triangle.offset = diagonal == CUBLAS_DIAG_UNIT ? 1 : 0;
  call.submit([=](Work& work) {
    use_triangle(work, &Work::updates, a, triangle, "A");
    return LAPACK(a.type(), trtri, triangle.letter(), triangle.offset == 1 ? 'U' : 'N', a.rows,
                  Pointer(a), a.leading);
  });
}

void potrs(const Call& call, cublasFillMode_t uplo, Size n, Size nrhs, Array a_array, Size lda,
           Array b_array, Size ldb) {
  const Triangle triangle = call.triangle(uplo, 1);
  call.demand(n >= 0, 2);
  call.demand(nrhs >= 0, 3);
  const Matrix a = call.matrix(a_array, n, n, lda, 5);
  const Matrix b = call.matrix(b_array, n, nrhs, ldb, 7);
  call.submit([=](Work& work) {
    if (b.is_empty()) return 0;
    use_triangle(work, &Work::reads, a, triangle, "A");
    work.updates(b.range(), "B");
    for_column_blocks(work, b, [&](const Matrix& block) { solve_cholesky(a, triangle, block); });
    return 0;
  });
}

void potrf_batch(Call call, cublasFillMode_t uplo, int n, Batch batch, int lda, int count) {
  require(count > 0);
  call = call.refusing({.sign = 1});
  const Triangle triangle = call.triangle(uplo, 1);
  call.demand(n >= 0, 2);
  const Matrix shape = call.matrix({batch.type, nullptr}, n, n, lda, 4);

  call.submit_batch(count, [=](Work& work, int* infos) {
    const std::vector<Matrix> all = members_of(work, batch, count, shape, "Aarray");
    for (const Matrix& a : all) use_triangle(work, &Work::updates, a, triangle, "Aarray[i]");
    for_batch(work, count, n, [&](Size i) { infos[i] = factor_cholesky(all[i], triangle); });
  });
}

void potrs_batch(Call call, cublasFillMode_t uplo, int n, int nrhs, Batch a_batch, int lda,
                 Batch b_batch, int ldb, int count) {
  call = call.refusing({.sign = 1});
  const Triangle triangle = call.triangle(uplo, 1);
  call.demand(n >= 0, 2);
  call.demand(nrhs == 1, 3);
  const Matrix a_shape = call.matrix({a_batch.type, nullptr}, n, n, lda, 5);
  const Matrix b_shape = call.matrix({b_batch.type, nullptr}, n, nrhs, ldb, 7);
  call.demand(count > 0, 9);
  call.submit([=](Work& work) {
    if (b_shape.is_empty()) return 0;
    const std::vector<Matrix> a = members_of(work, a_batch, count, a_shape, "Aarray");
    const std::vector<Matrix> b = members_of(work, b_batch, count, b_shape, "Barray");
    for (int i = 0; i < count; ++i) {
      use_triangle(work, &Work::reads, a[i], triangle, "Aarray[i]");
      work.updates(b[i].range(), "Barray[i]");
    }
    for_batch(work, count, n, [&](Size i) { solve_cholesky(a[i], triangle, b[i]); });
    return 0;
  });
}

void sytrf(const Call& call, cublasFillMode_t uplo, Size n, Array array, Size lda, Pivots pivots) {
  const Triangle triangle = call.triangle(uplo, 1);
  call.demand(n >= 0, 2);
  const Matrix a = call.matrix(array, n, n, lda, 4);
  require_pivots(call, pivots, n);
  call.submit([=](Work& work) {
    use_triangle(work, &Work::updates, a, triangle, "A");
    std::vector<int> rows(n);
    const int info = with_workspace(a.type(), [&](Pointer space, int size) {
      return LAPACK(a.type(), sytrf, triangle.letter(), n, Pointer(a), lda, rows.data(), space,
                    size);
    });
    pivots.write(work, rows);
    return info;
  });
}

void sytrs(const Call& call, cublasFillMode_t uplo, Size n, Size nrhs, Array a_array, Size lda,
           Pivots pivots, Array b_array, Size ldb) {
  const Triangle triangle = call.triangle(uplo, 1);
  call.demand(n >= 0, 2);
  call.demand(nrhs >= 0, 3);
  const Matrix a = call.matrix(a_array, n, n, lda, 6);
  const Matrix b = call.matrix(b_array, n, nrhs, ldb, 10);
  require_pivots(call, pivots, n);
  call.submit([=](Work& work) {
    if (b.is_empty()) return 0;
    use_triangle(work, &Work::reads, a, triangle, "A");
    work.updates(b.range(), "B");
    const std::vector<int> rows = read_block_pivots(work, pivots, n);
    for_column_blocks(work, b, [&](const Matrix& block) {
      LAPACK(a.type(), sytrs, triangle.letter(), n, block.columns, Pointer(a), lda, rows.data(),
             Pointer(block), ldb);
    });
    return 0;
  });
}

}  // namespace anywarp::solver
