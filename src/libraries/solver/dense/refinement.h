// The solvers that NVIDIA's library runs in low precision and then refines.
//
// These solve once, in the precision of the matrix, so they report no iterations, and the options
// of the refinement have no effect.
#pragma once

#include <optional>

#include "libraries/solver/dense/call.h"

namespace anywarp::solver {

void gesv(Call call, int n, int nrhs, Array a, int lda, Pivots pivots, Array b, int ldb, Array x,
          int ldx, int* iterations);
void gels(Call call, int m, int n, int nrhs, Array a, int lda, Array b, int ldb, Array x, int ldx,
          int* iterations);

struct Refinement {
  void set_method(cusolverIRSRefinement_t method);
  void set_precision(cusolverPrecType_t main) { precision = main; }
  void set_most_iterations(int most);
  /// In the main precision. Refuses options that lack that or the method.
  [[nodiscard]] Array array(const void* start) const;

  bool has_method = false;
  std::optional<cusolverPrecType_t> precision;
  int most_iterations = 50;
};
using Refinements =
    Objects<cusolverDnIRSParams_t, Refinement, CUSOLVER_STATUS_IRS_PARAMS_NOT_INITIALIZED>;

struct RefinementReport {
  int most_iterations = 0;
  int iterations = 0;
};
using RefinementReports =
    Objects<cusolverDnIRSInfos_t, RefinementReport, CUSOLVER_STATUS_IRS_INFOS_NOT_INITIALIZED>;

template <class... Values>
void accept_refinement_option(cusolverDnIRSParams_t params, Values... /*values*/) {
  Refinements::find(params);
}

/// Least squares, or else LU. The arrays of a query are null.
void solve_with_options(const Call& call, cusolverDnIRSParams_t params, cusolverDnIRSInfos_t infos,
                        bool is_least_squares, int m, int n, int nrhs, void* a, int lda, void* b,
                        int ldb, void* x, int ldx, int* iterations);

}  // namespace anywarp::solver
