// Calling LAPACK for a type that is known only at run time.
//
//     const int info = LAPACK(a.type(), getrf, a.rows, a.columns, Pointer(a), a.leading, pivots);
//
// LAPACK prints a complaint about a bad argument, so the callers check them all first. For
// eigenvalues and singular values, that includes a matrix which is not finite.
#pragma once

#include "libraries/common/openblas.h"
#include "libraries/solver/dense/matrix.h"

#define LAPACK_FORM(letter, name, ...) \
  OPENBLAS(LAPACKE_##letter##name##_work)(LAPACK_COL_MAJOR, __VA_ARGS__)
#define LAPACK_REAL(type, name, ...) \
  (is_single(type) ? LAPACK_FORM(s, name, __VA_ARGS__) : LAPACK_FORM(d, name, __VA_ARGS__))
#define LAPACK_COMPLEX(type, name, ...) \
  (is_single(type) ? LAPACK_FORM(c, name, __VA_ARGS__) : LAPACK_FORM(z, name, __VA_ARGS__))
/// For a function that has another name for complex numbers.
#define LAPACK_EITHER(type, real_name, complex_name, ...)             \
  (is_complex(type) ? LAPACK_COMPLEX(type, complex_name, __VA_ARGS__) \
                    : LAPACK_REAL(type, real_name, __VA_ARGS__))
#define LAPACK(type, name, ...) LAPACK_EITHER(type, name, name, __VA_ARGS__)

namespace anywarp::solver {

/// Becomes the pointer that the chosen form takes.
class Pointer {
 public:
  explicit Pointer(const Matrix& matrix) : start_(matrix.array.start) {}

  template <class T>
  operator T*() const {
    return static_cast<T*>(start_);
  }

 private:
  void* start_;
};

/// What LAPACK wrote when it was asked for the size of a workspace.
int size_in(const Matrix& answer);
/// Calls `function` to ask for the size of its workspace, and again with one.
int with_workspace(cudaDataType type, const std::function<int(Pointer space, int size)>& function);
/// C = C - A B.
void subtract_product(const Matrix& a, const Matrix& b, const Matrix& c);
/// Overwrites B with the X of A X = B, or of X A = B.
void solve_triangle(CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_DIAG diagonal, const Matrix& a,
                    const Matrix& b);
/// The Frobenius norm of A V - U diag(values).
double residual_of(const Matrix& a, const Matrix& v, const Matrix& u, const Matrix& values);

}  // namespace anywarp::solver
