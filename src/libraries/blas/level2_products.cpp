// The operations of level 2 that give y = alpha A x + beta y.
#include <algorithm>

#include "libraries/blas/level2.h"
#include "libraries/blas/operands.h"
#include "libraries/blas/routine.h"

namespace anywarp::blas {
namespace {

constinit Routine gemv_routine("sgemv dgemv cgemv zgemv");
constinit Routine gbmv_routine("sgbmv dgbmv cgbmv zgbmv");
constinit Routine symv_routine("ssymv dsymv csymv zsymv");
constinit Routine hemv_routine("- - chemv zhemv");
constinit Routine hbmv_routine("ssbmv dsbmv chbmv zhbmv");
constinit Routine hpmv_routine("sspmv dspmv chpmv zhpmv");

constexpr Number kKeep = 1;  ///< a beta that leaves the scaling of y to us

/// `add(alpha)` adds alpha A x to y.
template <class Add>
void submit_product(const Handle& own, Elements alpha, const Region& a, const Vector& x,
                    Elements beta, const Vector& y, const Add& add) {
  if (a.is_empty()) return;
  libraries::submit(own.stream,
                    [=, alpha = Factor(own, alpha), beta = Factor(own, beta)](Work& work) {
                      const Number of_product = alpha.get(work, "alpha");
                      const Number of_y = beta.get(work, "beta");
                      if (of_product != 0.0) {
                        name(work, &Work::reads, a, "A");
                        name(work, &Work::reads, x, "x");
                      }
                      name(work, use_of_result(of_y), y, "y");
                      scale(y, of_y);
                      if (of_product != 0.0) add(of_product);
                    });
}

void symmetric_product(Routine& routine, cublasHandle_t handle, cublasFillMode_t uplo, Int n,
                       Elements alpha, Elements a, Int lda, Elements x, Int incx, Elements beta,
                       Elements y, Int incy) {
  const Handle& own = handle_of(handle);
  const Region matrix = Region::triangle(a, uplo, n, lenient_leading(n == 0, lda, n));
  submit_product(own, alpha, matrix, stepped_vector(x, n, incx), beta, stepped_vector(y, n, incy),
                 [=, &routine](Number factor) {
                   routine(a.type, {uplo, n, factor, a, lda, x, incx, kKeep, y, incy});
                 });
}

/// Adds alpha op(A) x to y, which are of a working type.
void add_product(cublasOperation_t trans, Number alpha, const Region& a, const Vector& x,
                 const Vector& y) {
  const cudaDataType type = y.data.type;
  if (x.step == 0) {
    const Scratch repeated(type, x.count);
    convert(x, repeated.vector());
    return add_product(trans, alpha, a, repeated.vector(), y);
  }
  if (a.data.type == type) {
    return gemv_routine(type, {trans, a.rows, a.columns, alpha, a.data, a.leading, x.data, x.step,
                               kKeep, y.data, y.step});
  }
  // A matrix of halves is widened a few columns at a time, so that they stay in the cache.
  const Int width = std::clamp<Int>(kCostOfPart / a.rows, 1, a.columns);
  const Scratch wide(type, a.rows * width);
  for (Int first = 0; first < a.columns; first += width) {
    const Int end = std::min(first + width, a.columns);
    const Region part = Region::general(wide.data(), a.rows, end - first, a.rows);
    convert(a.block(0, first, a.rows, end - first), part);
    if (trans == CUBLAS_OP_N) {
      add_product(trans, alpha, part, x.slice(first, end), y);
    } else {
      add_product(trans, alpha, part, x, y.slice(first, end));
    }
  }
}

}  // namespace

void gemv_batched(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Elements alpha,
                  ArrayList a, Int lda, ArrayList x, Int incx, Elements beta, ArrayList y, Int incy,
                  Int count) {
  const Handle& own = handle_of(handle);
  require_valid(trans);
  const bool is_plain = trans == CUBLAS_OP_N;
  const Region shape =
      Region::general(a.nowhere(), m, n, lenient_leading(m == 0 || n == 0 || count == 0, lda, m));
  // The manual forbids an incx of 0, but NVIDIA's library repeats the element.
  const Int x_count = is_plain ? n : m;
  const Vector x_shape =
      incx == 0 ? Vector{x.nowhere(), x_count, 0} : stepped_vector(x.nowhere(), x_count, incx);
  const Vector y_shape = stepped_vector(y.nowhere(), is_plain ? m : n, incy);
  require_size(count);
  if (shape.is_empty() || count == 0) return;
  libraries::submit(
      own.stream, [=, alpha = Factor(own, alpha), beta = Factor(own, beta)](Work& work) {
        const Number of_product = alpha.get(work, "alpha");
        const Number of_y = beta.get(work, "beta");
        if (of_product != 0.0) {
          a.name(work, &Work::reads, shape, count, "A");
          x.name(work, &Work::reads, x_shape, count, "x");
        }
        y.name(work, use_of_result(of_y), y_shape, count, "y");
        // A block of rows must be tall for its columns to be read at full speed.
        const Int unit = is_plain ? 512 : 16;
        const Int block = unit * (1 + (kCostOfPart / (unit * x_count)));
        for_blocks(work, count, y_shape.count, block, static_cast<double>(x_count),
                   [&](Int job, Int first, Int end) {
                     const Widened ys(Vector{y[job], y_shape.count, incy}.slice(first, end));
                     scale(ys, of_y);
                     if (of_product != 0.0) {
                       const Region whole = shape.at(a[job]);
                       const Region part = is_plain ? whole.block(first, 0, ys.count, n)
                                                    : whole.block(0, first, m, ys.count);
                       add_product(trans, of_product, part, Widened({x[job], x_count, incx}), ys);
                     }
                     ys.store();
                   });
      });
}

void gemv_strided(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Elements alpha,
                  Elements a, Int lda, Int stride_a, Elements x, Int incx, Int stride_x,
                  Elements beta, Elements y, Int incy, Int stride_y, Int count) {
  gemv_batched(handle, trans, m, n, alpha, ArrayList(a, stride_a), lda, ArrayList(x, stride_x),
               incx, beta, ArrayList(y, stride_y), incy, count);
}

void gemv(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Elements alpha, Elements a,
          Int lda, Elements x, Int incx, Elements beta, Elements y, Int incy) {
  gemv_strided(handle, trans, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, 1);
}

void gbmv(cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Int kl, Int ku,
          Elements alpha, Elements a, Int lda, Elements x, Int incx, Elements beta, Elements y,
          Int incy) {
  const Handle& own = handle_of(handle);
  require_valid(trans);
  const Region matrix = Region::band(a, m, n, kl, ku, lda);
  const Vector xs = stepped_vector(x, trans == CUBLAS_OP_N ? n : m, incx);
  const Vector ys = stepped_vector(y, trans == CUBLAS_OP_N ? m : n, incy);
  submit_product(own, alpha, matrix, xs, beta, ys, [=](Number factor) {
    gbmv_routine(a.type, {trans, m, n, kl, ku, factor, a, lda, x, incx, kKeep, y, incy});
  });
}

void symv(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements a, Int lda,
          Elements x, Int incx, Elements beta, Elements y, Int incy) {
  symmetric_product(symv_routine, handle, uplo, n, alpha, a, lda, x, incx, beta, y, incy);
}

void hemv(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements a, Int lda,
          Elements x, Int incx, Elements beta, Elements y, Int incy) {
  symmetric_product(hemv_routine, handle, uplo, n, alpha, a, lda, x, incx, beta, y, incy);
}

void hbmv(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Int k, Elements alpha, Elements a,
          Int lda, Elements x, Int incx, Elements beta, Elements y, Int incy) {
  const Handle& own = handle_of(handle);
  const Region matrix = Region::triangular_band(a, uplo, n, k, lda);
  submit_product(own, alpha, matrix, stepped_vector(x, n, incx), beta, stepped_vector(y, n, incy),
                 [=](Number factor) {
                   hbmv_routine(a.type, {uplo, n, k, factor, a, lda, x, incx, kKeep, y, incy});
                 });
}

void hpmv(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements a,
          Elements x, Int incx, Elements beta, Elements y, Int incy) {
  const Handle& own = handle_of(handle);
  const Region matrix = Region::packed(a, uplo, n);
  submit_product(
      own, alpha, matrix, stepped_vector(x, n, incx), beta, stepped_vector(y, n, incy),
      [=](Number factor) { hpmv_routine(a.type, {uplo, n, factor, a, x, incx, kKeep, y, incy}); });
}

}  // namespace anywarp::blas
