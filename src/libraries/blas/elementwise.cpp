#include "libraries/blas/elementwise.h"

#include <algorithm>

#include "libraries/blas/operands.h"
#include "libraries/blas/routine.h"

namespace anywarp::blas {
namespace {

constinit Routine omatcopy_routine("somatcopy domatcopy comatcopy zomatcopy");
constinit Routine addition_routine("saxpy daxpy caxpy zaxpy");

/// geam takes a null pointer to mean 0.
Factor factor_or_zero(const Handle& own, Elements pointer) {
  return pointer.start == nullptr ? Factor() : Factor(own, pointer);
}

/// One term of geam.
struct Summand {
  cublasOperation_t operation;
  Region matrix;
  Number factor;

  /// Fills `tile` with the part of factor op(matrix) that starts at this row and column.
  void load(Int row, Int column, const Region& tile) const {
    if (factor == 0.0) return scale(tile, 0);
    const Region part = operation == CUBLAS_OP_N
                            ? matrix.block(row, column, tile.rows, tile.columns)
                            : matrix.block(column, row, tile.columns, tile.rows);
    if (part.data.start == tile.data.start) return scale(tile, factor);
    constexpr char kByColumns = 'C';
    omatcopy_routine(tile.data.type, {kByColumns, operation, part.rows, part.columns, factor,
                                      part.data, part.leading, tile.data, tile.leading});
  }
};

/// Calls `body(tile, row, column)` on all threads. A tile can be transposed in the cache.
void for_tiles(Work& work, const Region& c,
               const std::function<void(const Region&, Int, Int)>& body) {
  constexpr Int kTileRows = 512;
  constexpr Int kTileColumns = 32;
  const Int width = std::min(c.columns, kTileColumns);
  for_blocks(work, (c.columns + width - 1) / width, c.rows, kTileRows, static_cast<double>(width),
             [&](Int strip, Int first, Int end) {
               const Int column = strip * width;
               body(c.block(first, column, end - first, std::min(width, c.columns - column)), first,
                    column);
             });
}

void repack(const Handle& own, const Region& from, const char* from_name, const Region& to,
            const char* to_name) {
  if (from.is_empty()) return;
  libraries::submit(own.stream, [=](Work& work) {
    name(work, &Work::peeks, from, from_name);
    name(work, &Work::writes, to, to_name);
    for_blocks(work, from.columns, 1, 1, static_cast<double>(from.rows),
               [&](Int j, Int, Int) { convert(from.column(j), to.column(j)); });
  });
}

}  // namespace

void geam(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,
          Elements alpha, Elements a, Int lda, Elements beta, Elements b, Int ldb, Elements c,
          Int ldc) {
  const Handle& own = handle_of(handle);
  const Region first = Region::before(transa, a, m, n, lda);
  const Region second = Region::before(transb, b, m, n, ldb);
  const Region output = Region::general(c, m, n, ldc);
  if (output.is_empty()) return;
  // In place, each element must stay where it is.
  require(a.start != c.start || (transa == CUBLAS_OP_N && lda == ldc));
  require(b.start != c.start || (transb == CUBLAS_OP_N && ldb == ldc));
  libraries::submit(own.stream, [=, alpha = factor_or_zero(own, alpha),
                                 beta = factor_or_zero(own, beta)](Work& work) {
    const Summand left{transa, first, alpha.get(work, "alpha")};
    const Summand right{transb, second, beta.get(work, "beta")};
    if (left.factor != 0.0) name(work, &Work::reads, first, "A");
    if (right.factor != 0.0) name(work, &Work::reads, second, "B");
    name(work, &Work::writes, output, "C");
    for_tiles(work, output, [&](const Region& tile, Int row, Int column) {
      if (right.factor == 0.0) return left.load(row, column, tile);
      if (left.factor == 0.0) return right.load(row, column, tile);
      // B is read first, since it may be C.
      const Scratch scratch(c.type, tile.rows * tile.columns);
      const Region from_b = Region::general(scratch.data(), tile.rows, tile.columns, tile.rows);
      right.load(row, column, from_b);
      left.load(row, column, tile);
      for (Int j = 0; j < tile.columns; ++j) {
        addition_routine(c.type,
                         {tile.rows, Number(1), from_b.column(j).data, 1, tile.column(j).data, 1});
      }
    });
  });
}

void dgmm(cublasHandle_t handle, cublasSideMode_t side, Int m, Int n, Elements a, Int lda,
          Elements x, Int incx, Elements c, Int ldc) {
  const Handle& own = handle_of(handle);
  require_valid(side);
  const bool scales_rows = side == CUBLAS_SIDE_LEFT;
  const Region input = Region::general(a, m, n, lda);
  const Region output = Region::general(c, m, n, ldc);
  require_narrow(incx);
  const Vector diagonal{x, scales_rows ? m : n, incx};
  if (output.is_empty()) return;
  libraries::submit(own.stream, [=](Work& work) {
    name(work, &Work::reads, input, "A");
    name(work, &Work::reads, diagonal, "x");
    name(work, &Work::writes, output, "C");
    const Int row_step = scales_rows ? incx : 0;
    const Int column_step = scales_rows ? 0 : incx;
    for_tiles(work, output, [&](const Region& tile, Int row, Int column) {
      with_type(c.type, [&]<class T>(T) {
        for (Int j = column; j < column + tile.columns; ++j) {
          const T* factors = diagonal.slice(0, 1).data.as<T>() + (j * column_step);
          const T* in = a.as<T>() + (j * lda);
          T* const out = c.as<T>() + (j * ldc);
          for (Int i = row; i < row + tile.rows; ++i) out[i] = times(in[i], factors[i * row_step]);
        }
      });
    });
  });
}

void tpttr(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements packed, Elements a,
           Int lda) {
  const Handle& own = handle_of(handle);
  repack(own, Region::packed(packed, uplo, n), "AP", Region::triangle(a, uplo, n, lda), "A");
}

void trttp(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements a, Int lda,
           Elements packed) {
  const Handle& own = handle_of(handle);
  repack(own, Region::triangle(a, uplo, n, lda), "A", Region::packed(packed, uplo, n), "AP");
}

}  // namespace anywarp::blas
