// Singular values and vectors. All forms use LAPACK's divide and conquer, on a copy of the matrix.
#pragma once

#include "libraries/solver/dense/jacobi.h"

namespace anywarp::solver {

/// An argument such as U, with its leading dimension and its distance to the next in a batch.
struct Strided {
  Array array;
  Size leading = 0;
  Size stride = 0;
};

/// Gives V^H. The others give V.
void gesvd(const Call& call, char u_job, char v_job, Size m, Size n, Strided a, Array s, Strided u,
           Strided v);
void gesvdj(const Call& call, cusolverEigMode_t mode, int is_thin, Size m, Size n, Strided a,
            Array s, Strided u, Strided v, const std::shared_ptr<Jacobi>& jacobi);
/// `error` is how far the matrix was perturbed.
void gesvdp(const Call& call, cusolverEigMode_t mode, int is_thin, Size m, Size n, Strided a,
            Array s, Strided u, Strided v, double* error);
void gesvdr(Call call, char u_job, char v_job, Size m, Size n, Size rank, Size oversampling,
            Size iterations, Strided a, Array s, Strided u, Strided v);
void gesvdj_batch(const Call& call, cusolverEigMode_t mode, int m, int n, Strided a, Array s,
                  Strided u, Strided v, int count, const std::shared_ptr<Jacobi>& jacobi);
void gesvda(const Call& call, cusolverEigMode_t mode, int rank, int m, int n, Strided a, Strided s,
            Strided u, Strided v, double* residuals, int count);

}  // namespace anywarp::solver
