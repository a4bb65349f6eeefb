// A seeded square matrix in compressed sparse rows, a vector, and their product.
#pragma once

#include "bench.h"

namespace bench {

struct SparseProduct {
  Tolerance tolerance{2e-5};
  std::vector<int> starts{0}, columns;
  std::vector<float> values, x;

  // A row has 0 to `longest` entries, in ascending columns near the diagonal, as a mesh's has.
  SparseProduct(int rows, int longest) : x(random_floats(rows, 1, -1, 1)) {
    constexpr int kLargestGap = 64;
    Random random{2};
    for (int row = 0; row < rows; ++row) {
      const int length = random.below(longest + 1);
      int column = std::max(row - length * kLargestGap / 4, 0);
      for (int entry = 0; entry < length && column < rows; ++entry) {
        columns.push_back(column);
        column += 1 + random.below(kLargestGap);
      }
      starts.push_back(columns.size());
    }
    values = random_floats(columns.size(), 3, -1, 1);
  }

  void reference(float* y) const {
    for (size_t row = 0; row < x.size(); ++row) {
      float sum = 0;
      for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
      y[row] = sum;
    }
  }
};

}  // namespace bench
