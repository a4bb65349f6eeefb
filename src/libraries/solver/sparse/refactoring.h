// cusolverRf: the LU of one matrix after another, with the pivots that the caller has chosen.
//
// The caller's L and U would only save finding the pattern of the factors, which Eigen does as it
// goes. So they are not read, and each matrix is factored afresh.
#pragma once

#include <cusolverRf.h>

#include <optional>

#include "libraries/solver/sparse/caller.h"
#include "libraries/solver/sparse/factors.h"

namespace anywarp::solver::rf {

struct Handle {
  cusolverRfMatrixFormat_t format = CUSOLVERRF_MATRIX_FORMAT_CSR;
  cusolverRfUnitDiagonal_t diagonal = CUSOLVERRF_UNIT_DIAGONAL_STORED_L;
  cusolverRfResetValuesFastMode_t fast_mode = CUSOLVERRF_RESET_VALUES_FAST_MODE_OFF;
  cusolverRfFactorization_t factoring = CUSOLVERRF_FACTORIZATION_ALG0;
  cusolverRfTriangularSolve_t solving = CUSOLVERRF_TRIANGULAR_SOLVE_ALG1;
  double zero = 0;
  double boost = 0;

  std::optional<Csr> matrix;  ///< P A Q^T
  std::optional<Factors> factors;
};
using Handles = Objects<cusolverRfHandle_t, Handle>;

void set_format(cusolverRfHandle_t handle, cusolverRfMatrixFormat_t format,
                cusolverRfUnitDiagonal_t diagonal);
void get_format(cusolverRfHandle_t handle, cusolverRfMatrixFormat_t* format,
                cusolverRfUnitDiagonal_t* diagonal);
void set_numerics(cusolverRfHandle_t handle, double zero, double boost);
void get_numerics(cusolverRfHandle_t handle, double* zero, double* boost);
void get_boost_report(cusolverRfHandle_t handle, cusolverRfNumericBoostReport_t* report);
void set_algorithms(cusolverRfHandle_t handle, cusolverRfFactorization_t factoring,
                    cusolverRfTriangularSolve_t solving);
void get_algorithms(cusolverRfHandle_t handle, cusolverRfFactorization_t* factoring,
                    cusolverRfTriangularSolve_t* solving);
void set_fast_mode(cusolverRfHandle_t handle, cusolverRfResetValuesFastMode_t mode);
void get_fast_mode(cusolverRfHandle_t handle, cusolverRfResetValuesFastMode_t* mode);

void set_up(cusolverRfHandle_t handle, Place place, const CsrArguments& matrix,
            const double* values, const int* p, const int* q);
void analyse(cusolverRfHandle_t handle);
void reset_values(cusolverRfHandle_t handle, const CsrArguments& matrix, const double* values,
                  const int* p, const int* q);
void refactor(cusolverRfHandle_t handle);
void solve(cusolverRfHandle_t handle, int* p, int* q, int nrhs, double* temporary, int ldt,
           double* xf, int ldxf);

}  // namespace anywarp::solver::rf
