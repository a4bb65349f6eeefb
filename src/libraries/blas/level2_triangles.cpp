// The operations of level 2 that multiply a vector by a triangle, or solve with one.
#include "libraries/blas/level2.h"
#include "libraries/blas/operands.h"
#include "libraries/blas/routine.h"

namespace anywarp::blas {
namespace {

constinit Routine trmv_routine("strmv dtrmv ctrmv ztrmv");
constinit Routine tbmv_routine("stbmv dtbmv ctbmv ztbmv");
constinit Routine tpmv_routine("stpmv dtpmv ctpmv ztpmv");
constinit Routine trsv_routine("strsv dtrsv ctrsv ztrsv");
constinit Routine tbsv_routine("stbsv dtbsv ctbsv ztbsv");
constinit Routine tpsv_routine("stpsv dtpsv ctpsv ztpsv");

void apply_triangle(Routine& routine, const Handle& own, cublasFillMode_t uplo,
                    cublasOperation_t trans, cublasDiagType_t diag, const Region& a, Elements x,
                    Int incx) {
  require_valid(trans);
  const Region used = a.with(diag);
  const Int n = a.rows;
  const Vector xs = stepped_vector(x, n, incx);
  if (n == 0) return;
  libraries::submit(own.stream, [=, &routine](Work& work) {
    name(work, &Work::reads, used, "A");
    name(work, &Work::updates, xs, "x");
    switch (a.storage) {
      case Region::Storage::kFull:
        return routine(x.type, {uplo, trans, diag, n, a.data, a.leading, x, incx});
      case Region::Storage::kBand:
        return routine(x.type,
                       {uplo, trans, diag, n, a.below + a.above, a.data, a.leading, x, incx});
      case Region::Storage::kPacked:
        return routine(x.type, {uplo, trans, diag, n, a.data, x, incx});
    }
  });
}

}  // namespace

void trmv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Elements a, Int lda, Elements x, Int incx) {
  const Handle& own = handle_of(handle);
  apply_triangle(trmv_routine, own, uplo, trans, diag, Region::triangle(a, uplo, n, lda), x, incx);
}

void tbmv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Int k, Elements a, Int lda, Elements x, Int incx) {
  const Handle& own = handle_of(handle);
  apply_triangle(tbmv_routine, own, uplo, trans, diag, Region::triangular_band(a, uplo, n, k, lda),
                 x, incx);
}

void tpmv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Elements a, Elements x, Int incx) {
  const Handle& own = handle_of(handle);
  apply_triangle(tpmv_routine, own, uplo, trans, diag, Region::packed(a, uplo, n), x, incx);
}

void trsv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Elements a, Int lda, Elements x, Int incx) {
  const Handle& own = handle_of(handle);
  apply_triangle(trsv_routine, own, uplo, trans, diag, Region::triangle(a, uplo, n, lda), x, incx);
}

void tbsv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Int k, Elements a, Int lda, Elements x, Int incx) {
  const Handle& own = handle_of(handle);
  apply_triangle(tbsv_routine, own, uplo, trans, diag, Region::triangular_band(a, uplo, n, k, lda),
                 x, incx);
}

void tpsv(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,
          cublasDiagType_t diag, Int n, Elements a, Elements x, Int incx) {
  const Handle& own = handle_of(handle);
  apply_triangle(tpsv_routine, own, uplo, trans, diag, Region::packed(a, uplo, n), x, incx);
}

}  // namespace anywarp::blas
