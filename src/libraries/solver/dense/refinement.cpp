#include "libraries/solver/dense/refinement.h"

#include "libraries/solver/dense/lapack.h"
#include "libraries/solver/dense/reflectors.h"

namespace anywarp::solver {

constexpr Manner kRefinementManner{.status = CUSOLVER_STATUS_IRS_PARAMS_INVALID,
                                   .checks_queries = true};

void gesv(Call call, int n, int nrhs, Array a_array, int lda, Pivots pivots, Array b_array, int ldb,
          Array x_array, int ldx, int* iterations) {
  call = call.refusing(kRefinementManner);
  call.demand(n >= 0, 1);
  call.demand(nrhs >= 0, 2);
  const Matrix a = call.matrix(a_array, n, n, lda, 4);
  const Matrix b = call.matrix(b_array, n, nrhs, ldb, 7);
  const Matrix x = call.matrix(x_array, n, nrhs, ldx, 9);
  if (iterations != nullptr) *iterations = 0;
  call.submit([=](Work& work) {
    if (b.is_empty()) return 0;
    work.reads(a.range(), "dA");
    work.reads(b.range(), "dB");
    work.writes(x.range(), "dX");
    const Scratch factors(a);
    std::vector<int> rows(n);
    const int info = LAPACK(a.type(), getrf, n, n, Pointer(factors), n, rows.data());
    if (pivots.is_present()) pivots.write(work, rows);
    if (info != 0) return info;
    copy(b, x);
    for_column_blocks(work, x, [&](const Matrix& block) {
      LAPACK(a.type(), getrs, 'N', n, block.columns, Pointer(factors), n, rows.data(),
             Pointer(block), ldx);
    });
    return 0;
  });
}

void gels(Call call, int m, int n, int nrhs, Array a_array, int lda, Array b_array, int ldb,
          Array x_array, int ldx, int* iterations) {
  call = call.refusing(kRefinementManner);
  call.demand(m >= 0, 1);
  call.demand(n >= 0 && n <= m, 2);
  call.demand(nrhs >= 0, 3);
  const Matrix a = call.matrix(a_array, m, n, lda, 5);
  const Matrix b = call.matrix(b_array, m, nrhs, ldb, 7);
  const Matrix x = call.matrix(x_array, n, nrhs, ldx, 9);
  if (iterations != nullptr) *iterations = 0;
  call.submit([=](Work& work) {
    if (x.is_empty()) return 0;
    work.reads(a.range(), "dA");
    work.reads(b.range(), "dB");
    work.writes(x.range(), "dX");
    const Scratch factors(a);
    const Scratch tau(a.type(), n);
    factor_qr(factors, tau);
    for (int i = 0; i < n; ++i) {
      if (factors.get(i, i) == 0.0) return i + 1;
    }
    const Scratch sides(b);
    for_column_blocks(work, sides, [&](const Matrix& block) {
      multiply_by_q(true, true, factors, tau, block);
      solve_triangle(CblasLeft, CblasUpper, CblasNonUnit, factors,
                     block.part(0, 0, n, block.columns));
    });
    copy(sides, x);
    return 0;
  });
}

void Refinement::set_method(cusolverIRSRefinement_t method) {
  has_method = method >= CUSOLVER_IRS_REFINE_NONE && method <= CUSOLVER_IRS_REFINE_GMRES_NOPCOND;
}

void Refinement::set_most_iterations(int most) {
  libraries::require(most >= 0, CUSOLVER_STATUS_IRS_PARAMS_INVALID_MAXITER);
  most_iterations = most;
}

Array Refinement::array(const void* start) const {
  libraries::require(has_method, CUSOLVER_STATUS_IRS_PARAMS_INVALID_REFINE);
  if (precision == CUSOLVER_R_32F) return {CUDA_R_32F, start};
  if (precision == CUSOLVER_R_64F) return {CUDA_R_64F, start};
  if (precision == CUSOLVER_C_32F) return {CUDA_C_32F, start};
  libraries::require(precision == CUSOLVER_C_64F, CUSOLVER_STATUS_IRS_PARAMS_INVALID_PREC);
  return {CUDA_C_64F, start};
}

void solve_with_options(const Call& call, cusolverDnIRSParams_t params, cusolverDnIRSInfos_t infos,
                        bool is_least_squares, int m, int n, int nrhs, void* a, int lda, void* b,
                        int ldb, void* x, int ldx, int* iterations) {
  const Refinement& options = Refinements::find(params);
  if (!call.is_query()) RefinementReports::find(infos).most_iterations = options.most_iterations;
  if (is_least_squares) {
    gels(call, m, n, nrhs, options.array(a), lda, options.array(b), ldb, options.array(x), ldx,
         iterations);
  } else {
    gesv(call, n, nrhs, options.array(a), lda, {}, options.array(b), ldb, options.array(x), ldx,
         iterations);
  }
}

}  // namespace anywarp::solver
