// The operations of level 2 that add products of two vectors to a matrix.
#include "libraries/blas/level2.h"
#include "libraries/blas/operands.h"
#include "libraries/blas/routine.h"

namespace anywarp::blas {
namespace {

constinit Routine geru_routine("sger dger cgeru zgeru");
constinit Routine gerc_routine("- - cgerc zgerc");
constinit Routine syr_routine("ssyr dsyr csyr zsyr");
constinit Routine her_routine("- - cher zher");
constinit Routine hpr_routine("sspr dspr chpr zhpr");
constinit Routine her2_routine("ssyr2 dsyr2 cher2 zher2");
constinit Routine hpr2_routine("sspr2 dspr2 chpr2 zhpr2");
constinit Routine complex_syr2_routine("- - csyr2k zsyr2k");

/// `add(work, alpha)` does the arithmetic. Where there is only x, y is empty.
template <class Add>
void submit_update(const Handle& own, Elements alpha, const Vector& x, const Vector& y,
                   const Region& a, const Add& add) {
  if (a.is_empty()) return;
  libraries::submit(own.stream, [=, alpha = Factor(own, alpha)](Work& work) {
    const Number factor = alpha.get(work, "alpha");
    if (factor == 0.0) return;
    name(work, &Work::reads, x, "x");
    name(work, &Work::reads, y, "y");
    name(work, &Work::updates, a, "A");
    add(work, factor);
  });
}

void update_general(Routine& routine, cublasHandle_t handle, Int m, Int n, Elements alpha,
                    Elements x, Int incx, Elements y, Int incy, Elements a, Int lda) {
  const Handle& own = handle_of(handle);
  const Region matrix = Region::general(a, m, n, lda);
  const Vector ys = stepped_vector(y, n, incy);
  submit_update(
      own, alpha, stepped_vector(x, m, incx), ys, matrix, [=, &routine](Work& work, Number factor) {
        const Int block = 4 + (kCostOfPart / m);
        for_blocks(work, 1, n, block, static_cast<double>(m), [&](Int, Int first, Int end) {
          routine(a.type, {m, end - first, factor, x, incx, ys.slice(first, end).data, incy,
                           a + (first * lda), lda});
        });
      });
}

void update_triangle(Routine& routine, cublasHandle_t handle, cublasFillMode_t uplo, Int n,
                     Elements alpha, Elements x, Int incx, Elements a, Int lda) {
  const Handle& own = handle_of(handle);
  const Region matrix = Region::triangle(a, uplo, n, lda);
  submit_update(
      own, alpha, stepped_vector(x, n, incx), {}, matrix,
      [=, &routine](Work&, Number factor) { routine(a.type, {uplo, n, factor, x, incx, a, lda}); });
}

}  // namespace

void geru(cublasHandle_t handle, Int m, Int n, Elements alpha, Elements x, Int incx, Elements y,
          Int incy, Elements a, Int lda) {
  update_general(geru_routine, handle, m, n, alpha, x, incx, y, incy, a, lda);
}

void gerc(cublasHandle_t handle, Int m, Int n, Elements alpha, Elements x, Int incx, Elements y,
          Int incy, Elements a, Int lda) {
  update_general(gerc_routine, handle, m, n, alpha, x, incx, y, incy, a, lda);
}

void syr(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
         Elements a, Int lda) {
  update_triangle(syr_routine, handle, uplo, n, alpha, x, incx, a, lda);
}

void her(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
         Elements a, Int lda) {
  update_triangle(her_routine, handle, uplo, n, alpha, x, incx, a, lda);
}

void hpr(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
         Elements a) {
  const Handle& own = handle_of(handle);
  const Region matrix = Region::packed(a, uplo, n);
  submit_update(own, alpha, stepped_vector(x, n, incx), {}, matrix,
                [=](Work&, Number factor) { hpr_routine(a.type, {uplo, n, factor, x, incx, a}); });
}

void syr2(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
          Elements y, Int incy, Elements a, Int lda) {
  if (!is_complex(a.type)) return her2(handle, uplo, n, alpha, x, incx, y, incy, a, lda);
  const Handle& own = handle_of(handle);
  const Region matrix = Region::triangle(a, uplo, n, lda);
  const Vector xs = stepped_vector(x, n, incx);
  const Vector ys = stepped_vector(y, n, incy);
  // BLAS has no complex syr2, so the vectors become matrices of one column.
  submit_update(own, alpha, xs, ys, matrix, [=](Work&, Number factor) {
    const Scratch left(a.type, n);
    const Scratch right(a.type, n);
    convert(xs, left.vector());
    convert(ys, right.vector());
    complex_syr2_routine(a.type, {uplo, CUBLAS_OP_N, n, 1, factor, left.data(), n, right.data(), n,
                                  Number(1), a, lda});
  });
}

void her2(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
          Elements y, Int incy, Elements a, Int lda) {
  const Handle& own = handle_of(handle);
  const Region matrix = Region::triangle(a, uplo, n, lda);
  submit_update(own, alpha, stepped_vector(x, n, incx), stepped_vector(y, n, incy), matrix,
                [=](Work&, Number factor) {
                  her2_routine(a.type, {uplo, n, factor, x, incx, y, incy, a, lda});
                });
}

void hpr2(cublasHandle_t handle, cublasFillMode_t uplo, Int n, Elements alpha, Elements x, Int incx,
          Elements y, Int incy, Elements a) {
  const Handle& own = handle_of(handle);
  const Region matrix = Region::packed(a, uplo, n);
  submit_update(
      own, alpha, stepped_vector(x, n, incx), stepped_vector(y, n, incy), matrix,
      [=](Work&, Number factor) { hpr2_routine(a.type, {uplo, n, factor, x, incx, y, incy, a}); });
}

}  // namespace anywarp::blas
