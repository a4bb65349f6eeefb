// Sparse factorisations, by Eigen. They work in double precision, and keep the columns in order.
#pragma once

#include <functional>

#include "libraries/solver/sparse/csr.h"

namespace anywarp::solver {

/// Row `i` of L * U is row `row_order[i]` of the matrix.
struct Triangles {
  Csr lower;  ///< without its diagonal of ones
  Csr upper;
  std::vector<int> row_order;
};

struct Factors {
  /// The first column whose pivot is no larger than `tolerance`, or -1.
  [[nodiscard]] int singularity(double tolerance) const;

  /// The magnitudes on the triangular factor's diagonal. Where the method broke down they end with
  /// minus infinity, and those before it may be unknown, which is infinity.
  std::vector<double> pivots;
  bool has_exchanged_rows = false;
  /// Gives NaN where the method broke down.
  std::function<Numbers(const Numbers& right_side)> solve;
  /// Only for an LU that did not break down.
  std::function<Triangles()> triangles;
};

/// Reads only the lower triangle.
Factors cholesky_factors(const Csr& matrix);
/// The diagonal is the pivot if it is not 0, and is at least `threshold` times the largest choice.
Factors lu_factors(const Csr& matrix, double threshold);
/// With more rows than columns, it solves by least squares.
Factors qr_factors(const Csr& matrix);

/// An order of the rows and columns that leaves little fill, from the pattern of A + A^T.
std::vector<int> minimum_degree_order(const Csr& matrix);

}  // namespace anywarp::solver
