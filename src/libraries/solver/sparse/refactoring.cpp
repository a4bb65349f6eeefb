#include "libraries/solver/sparse/refactoring.h"

namespace anywarp::solver::rf {

void set_format(cusolverRfHandle_t handle, cusolverRfMatrixFormat_t format,
                cusolverRfUnitDiagonal_t diagonal) {
  Handle& own = Handles::find(handle);
  require(format <= CUSOLVERRF_MATRIX_FORMAT_CSC && diagonal <= CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_U);
  own.format = format;
  own.diagonal = diagonal;
}

void get_format(cusolverRfHandle_t handle, cusolverRfMatrixFormat_t* format,
                cusolverRfUnitDiagonal_t* diagonal) {
  give(format, Handles::find(handle).format);
  give(diagonal, Handles::find(handle).diagonal);
}

void set_numerics(cusolverRfHandle_t handle, double zero, double boost) {
  Handle& own = Handles::find(handle);
  require(zero >= 0 && boost >= 0);
  own.zero = zero;
  own.boost = boost;
}

void get_numerics(cusolverRfHandle_t handle, double* zero, double* boost) {
  give(zero, Handles::find(handle).zero);
  give(boost, Handles::find(handle).boost);
}

void get_boost_report(cusolverRfHandle_t handle, cusolverRfNumericBoostReport_t* report) {
  Handles::find(handle);
  // A matrix that would need a boost is refused.
  give(report, CUSOLVERRF_NUMERIC_BOOST_NOT_USED);
}

void set_algorithms(cusolverRfHandle_t handle, cusolverRfFactorization_t factoring,
                    cusolverRfTriangularSolve_t solving) {
  Handle& own = Handles::find(handle);
  require(factoring <= CUSOLVERRF_FACTORIZATION_ALG2);
  require(solving >= CUSOLVERRF_TRIANGULAR_SOLVE_ALG1 &&
          solving <= CUSOLVERRF_TRIANGULAR_SOLVE_ALG3);
  own.factoring = factoring;
  own.solving = solving;
}

void get_algorithms(cusolverRfHandle_t handle, cusolverRfFactorization_t* factoring,
                    cusolverRfTriangularSolve_t* solving) {
  give(factoring, Handles::find(handle).factoring);
  give(solving, Handles::find(handle).solving);
}

void set_fast_mode(cusolverRfHandle_t handle, cusolverRfResetValuesFastMode_t mode) {
  Handle& own = Handles::find(handle);
  require(mode <= CUSOLVERRF_RESET_VALUES_FAST_MODE_ON);
  own.fast_mode = mode;
}

void get_fast_mode(cusolverRfHandle_t handle, cusolverRfResetValuesFastMode_t* mode) {
  give(mode, Handles::find(handle).fast_mode);
}

void set_up(cusolverRfHandle_t handle, Place place, const CsrArguments& matrix,
            const double* values, const int* p, const int* q) {
  Handle& own = Handles::find(handle);
  if (own.format == CUSOLVERRF_MATRIX_FORMAT_CSC) libraries::unsupported("the CSC format");
  with_arrays(place, nullptr, [&](Caller caller) {
    const Csr a = caller.read_matrix(matrix, values);
    own.matrix = permuted(a, caller.read_order(p, a.rows, "P"), caller.read_order(q, a.rows, "Q"));
    own.factors.reset();
  });
}

void analyse(cusolverRfHandle_t handle) { require(Handles::find(handle).matrix.has_value()); }

void reset_values(cusolverRfHandle_t handle, const CsrArguments& matrix, const double* values,
                  const int* p, const int* q) {
  const Handle& own = Handles::find(handle);
  require(own.matrix && own.matrix->rows == matrix.rows);
  set_up(handle, Place::kDevice, matrix, values, p, q);
}

void refactor(cusolverRfHandle_t handle) {
  Handle& own = Handles::find(handle);
  require(own.matrix.has_value());
  with_arrays(Place::kDevice, nullptr, [&](Caller) { own.factors = lu_factors(*own.matrix, 0); });
  if (!own.factors->has_exchanged_rows && own.factors->singularity(own.zero) < 0) return;
  if (own.boost > 0) libraries::unsupported("boosting a small pivot");
  throw libraries::Refusal{CUSOLVER_STATUS_ZERO_PIVOT};
}

void solve(cusolverRfHandle_t handle, int* p, int* q, int nrhs, double* /*temporary*/, int ldt,
           double* xf, int ldxf) {
  const Handle& own = Handles::find(handle);
  require(own.matrix && nrhs > 0 && ldt >= own.matrix->rows && ldxf >= own.matrix->rows);
  if (!own.factors) refactor(handle);
  with_arrays(Place::kDevice, nullptr, [&](Caller caller) {
    const int n = own.matrix->rows;
    const std::vector<int> row_order = caller.read_order(p, n, "P");
    const std::vector<int> column_places = inverse_of(caller.read_order(q, n, "Q"));
    for (std::int64_t column = 0; column < nrhs; ++column) {
      const Array x = Array(xf).after(column * ldxf);
      const Numbers solution = own.factors->solve(permuted(caller.read(x, n, "XF"), row_order));
      caller.write(x, permuted(solution, column_places), "XF");
    }
  });
}

}  // namespace anywarp::solver::rf
