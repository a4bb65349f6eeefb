#include "libraries/solver/sparse/systems.h"

#include <numeric>

#include "libraries/solver/sparse/factors.h"
#include "libraries/solver/sparse/orders.h"

namespace anywarp::solver {
namespace {

std::vector<int> order_for(const Csr& matrix, int reorder) {
  if (reorder == 1) return narrow_band_order(matrix);
  if (reorder > 1) return minimum_degree_order(matrix);
  std::vector<int> order(matrix.rows);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Factors factors_for(Method method, const Csr& matrix, double tolerance) {
  if (method == Method::kCholesky) return cholesky_factors(matrix);
  Factors lu = lu_factors(matrix, 1);
  // Eigen's QR is slower than its LU by orders of magnitude, and the solution is the same. So QR is
  // left for a matrix that may be singular, where R's diagonal must decide.
  constexpr double kMargin = 1e3;
  if (method == Method::kLu || lu.singularity(kMargin * tolerance) < 0) return lu;
  return qr_factors(matrix);
}

}  // namespace

void solve_system(cusolverSpHandle_t handle, Method method, Place place, const CsrArguments& a,
                  Array values, Array b, double tolerance, int reorder, Array x, int* singularity) {
  CUstream stream = SparseHandles::find(handle).stream;
  require(reorder >= 0 && reorder <= 3 && singularity != nullptr);
  with_arrays(place, stream, [&](Caller caller) {
    Csr matrix = caller.read_matrix(a, values);
    if (method == Method::kCholesky) matrix = mirrored(matrix);
    const std::vector<int> order = order_for(matrix, reorder);
    const Numbers right_side = permuted(caller.read(b, matrix.rows, "b"), order);
    const Factors factors = factors_for(method, permuted(matrix, order, order), tolerance);
    caller.write(x, permuted(factors.solve(right_side), inverse_of(order)), "x");
    *singularity = factors.singularity(tolerance);
  });
}

}  // namespace anywarp::solver
