// A triangular matrix that has been made ready for substitution.
#pragma once

#include "libraries/sparse/formats.h"

namespace anywarp::sparse {

/// The triangle of op(A) that A's fill mode names. It holds no pointer into the program's memory.
class Triangle {
 public:
  /// Reads the indices, and no value.
  Triangle(Work& work, const SparseMatrix& matrix, cusparseOperation_t operation,
           const char* argument);

  /// These give it with other values. `values` is laid out as the matrix's own are. A new diagonal
  /// also replaces one that was taken to be 1, as in NVIDIA's library.
  [[nodiscard]] Triangle with_values(Work& work, const View& values) const;
  [[nodiscard]] Triangle with_diagonal(Work& work, const View& diagonal) const;

  /// C = alpha inverse(T) B, where C may be B. The caller names them.
  void solve(Work& work, Number alpha, const View& b, bool conjugates_b, const View& c) const;

  /// The first row whose diagonal is missing, or zero once there are values, or else -1.
  [[nodiscard]] int zero_pivot() const;

 private:
  std::shared_ptr<const Pattern> rest_;      ///< what is not on the diagonal
  std::shared_ptr<const Pattern> diagonal_;  ///< empty if that is taken to be 1
  std::shared_ptr<const Numbers> rest_values_;
  std::shared_ptr<const Numbers> divisors_;  ///< one for each row
  bool is_lower_;
  bool is_unit_;
  bool conjugates_;
};

}  // namespace anywarp::sparse
