// Operations on vectors.
#pragma once

#include "libraries/blas/handle.h"
#include "libraries/common/openblas.h"

namespace anywarp::blas {

template <class T>
void axpy(cublasHandle_t handle, std::int64_t n, const T* alpha, const T* x, std::int64_t incx,
          T* y, std::int64_t incy) {
  const Handle& own = handle_of(handle);
  if (n <= 0) return;
  libraries::submit(own.stream, [=, alpha = own.scalar(alpha)](libraries::Work& work) {
    work.reads(libraries::vector_of(x, n, incx), "x");
    work.updates(libraries::vector_of(y, n, incy), "y");
    if constexpr (std::is_same_v<T, float>) {
      OPENBLAS(cblas_saxpy)(n, alpha.get(work, "alpha"), x, incx, y, incy);
    } else {
      OPENBLAS(cblas_daxpy)(n, alpha.get(work, "alpha"), x, incx, y, incy);
    }
  });
}

}  // namespace anywarp::blas
