// The operations of level 3 with a square matrix A on one side of B. With A on the left each column
// of the result stands alone, and on the right each row, so threads take strips of those.
#include <algorithm>

#include "libraries/blas/level3.h"
#include "libraries/blas/operands.h"
#include "libraries/blas/routine.h"

namespace anywarp::blas {
namespace {

constinit Routine symm_routine("ssymm dsymm csymm zsymm");
constinit Routine hemm_routine("- - chemm zhemm");
constinit Routine trmm_routine("strmm dtrmm ctrmm ztrmm");
constinit Routine trsm_routine("strsm dtrsm ctrsm ztrsm");

/// The strips of an m by n matrix.
struct Strips {
  cublasSideMode_t side;
  Int m;
  Int n;

  /// The size of A.
  [[nodiscard]] Int order() const {
    require_valid(side);
    return side == CUBLAS_SIDE_LEFT ? m : n;
  }

  [[nodiscard]] Region of(const Region& matrix, Int first, Int end) const {
    return side == CUBLAS_SIDE_LEFT ? matrix.block(0, first, m, end - first)
                                    : matrix.block(first, 0, end - first, n);
  }

  void run(Work& work, Int count,
           const std::function<void(Int job, Int first, Int end)>& body) const {
    // OpenBLAS rearranges all of A for each strip, which a strip must be wide enough to repay.
    constexpr Int kUnit = 48;
    constexpr Int kMostStrips = 32;
    constexpr Int kCostOfStrip = 16 * kCostOfPart;
    const Int size = side == CUBLAS_SIDE_LEFT ? n : m;
    const Int cost = order() * order();
    const Int least = std::max({2 * kUnit, size / kMostStrips, kCostOfStrip / cost});
    for_blocks(work, count, size, (least + kUnit - 1) / kUnit * kUnit, static_cast<double>(cost),
               body);
  }
};

void multiply_symmetric(Routine& routine, cublasHandle_t handle, cublasSideMode_t side,
                        cublasFillMode_t uplo, Int m, Int n, Elements alpha, Elements a, Int lda,
                        Elements b, Int ldb, Elements beta, Elements c, Int ldc) {
  const Handle& own = handle_of(handle);
  const Strips strips{side, m, n};
  const Region square = Region::triangle(a, uplo, strips.order(), lda);
  const Region input = Region::general(b, m, n, ldb);
  const Region output = Region::general(c, m, n, ldc);
  if (output.is_empty()) return;
  libraries::submit(
      own.stream, [=, &routine, alpha = Factor(own, alpha), beta = Factor(own, beta)](Work& work) {
        const Number of_product = alpha.get(work, "alpha");
        const Number of_c = beta.get(work, "beta");
        if (of_product != 0.0) {
          name(work, &Work::reads, square, "A");
          name(work, &Work::reads, input, "B");
        }
        name(work, use_of_result(of_c), output, "C");
        strips.run(work, 1, [&](Int, Int first, Int end) {
          const Region part = strips.of(output, first, end);
          if (of_product == 0.0) return scale(part, of_c);
          routine(c.type, {side, uplo, part.rows, part.columns, of_product, a, lda,
                           strips.of(input, first, end).data, ldb, of_c, part.data, ldc});
        });
      });
}

}  // namespace

void symm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, Int m, Int n,
          Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
          Int ldc) {
  multiply_symmetric(symm_routine, handle, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
}

void hemm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, Int m, Int n,
          Elements alpha, Elements a, Int lda, Elements b, Int ldb, Elements beta, Elements c,
          Int ldc) {
  multiply_symmetric(hemm_routine, handle, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
}

void trmm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
          cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n, Elements alpha, Elements a,
          Int lda, Elements b, Int ldb, Elements c, Int ldc) {
  const Handle& own = handle_of(handle);
  require_valid(trans);
  const Strips strips{side, m, n};
  const Region triangle = Region::triangle(a, uplo, strips.order(), lda).with(diag);
  const Region input = Region::general(b, m, n, ldb);
  const Region output = Region::general(c, m, n, ldc);
  if (output.is_empty()) return;
  libraries::submit(own.stream, [=, alpha = Factor(own, alpha)](Work& work) {
    const Number factor = alpha.get(work, "alpha");
    if (factor != 0.0) {
      name(work, &Work::reads, triangle, "A");
      name(work, &Work::reads, input, "B");
    }
    name(work, &Work::writes, output, "C");
    strips.run(work, 1, [&](Int, Int first, Int end) {
      const Region part = strips.of(output, first, end);
      if (factor == 0.0) return scale(part, 0);
      if (b.start != c.start) convert(strips.of(input, first, end), part);
      trmm_routine(c.type, {side, uplo, trans, diag, part.rows, part.columns, factor, a, lda,
                            part.data, ldc});
    });
  });
}

void trsm_batched(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                  cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n, Elements alpha,
                  ArrayList a, Int lda, ArrayList b, Int ldb, Int count) {
  const Handle& own = handle_of(handle);
  require_valid(trans);
  const Strips strips{side, m, n};
  const Region triangle = Region::triangle(a.nowhere(), uplo, strips.order(), lda).with(diag);
  const Region shape = Region::general(b.nowhere(), m, n, ldb);
  require_size(count);
  if (shape.is_empty() || count == 0) return;
  libraries::submit(own.stream, [=, alpha = Factor(own, alpha)](Work& work) {
    const Number factor = alpha.get(work, "alpha");
    if (factor != 0.0) a.name(work, &Work::reads, triangle, count, "A");
    b.name(work, use_of_result(factor), shape, count, "B");
    strips.run(work, count, [&](Int job, Int first, Int end) {
      const Region part = strips.of(shape.at(b[job]), first, end);
      if (factor == 0.0) return scale(part, 0);
      trsm_routine(part.data.type, {side, uplo, trans, diag, part.rows, part.columns, factor,
                                    a[job], lda, part.data, ldb});
    });
  });
}

void trsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
          cublasOperation_t trans, cublasDiagType_t diag, Int m, Int n, Elements alpha, Elements a,
          Int lda, Elements b, Int ldb) {
  trsm_batched(handle, side, uplo, trans, diag, m, n, alpha, ArrayList(a), lda, ArrayList(b), ldb,
               1);
}

}  // namespace anywarp::blas
