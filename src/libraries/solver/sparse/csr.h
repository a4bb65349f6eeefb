// The library's own copy of a sparse matrix.
#pragma once

#include <span>
#include <vector>

#include "libraries/solver/array.h"

namespace anywarp::solver {

using Numbers = std::vector<Number>;

struct Entry {
  int row;
  int column;
  Number value;
};

/// Compressed rows, counted from 0.
struct Csr {
  int rows = 0;
  int columns = 0;
  bool is_complex = false;
  std::vector<int> starts;
  std::vector<int> indices;
  Numbers values;  ///< empty where only the pattern matters

  [[nodiscard]] std::vector<Entry> entries() const;
  /// A matrix of this shape and type. Its rows are sorted, and entries in one place stay apart.
  [[nodiscard]] Csr with_entries(std::vector<Entry> entries) const;
};

bool is_permutation(std::span<const int> order);
std::vector<int> inverse_of(std::span<const int> order);

/// Row `i` of the result is row `row_order[i]`, and likewise for the columns.
Csr permuted(const Csr& matrix, std::span<const int> row_order, std::span<const int> column_order);
/// Element `i` of the result is element `order[i]`.
Numbers permuted(const Numbers& vector, std::span<const int> order);
/// The Hermitian matrix that has this one's lower triangle.
Csr mirrored(const Csr& matrix);
/// A - shift * I.
Csr shifted(const Csr& matrix, Number shift);

}  // namespace anywarp::solver
