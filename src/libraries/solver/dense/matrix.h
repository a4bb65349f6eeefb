// A dense matrix, stored by columns, and the ranges of memory that its parts take.
#pragma once

#include <memory>

#include "libraries/common/work.h"
#include "libraries/solver/array.h"

namespace anywarp::solver {

using libraries::Work;

/// A view. A vector is a matrix of one column.
struct Matrix {
  [[nodiscard]] cudaDataType type() const { return array.type; }
  [[nodiscard]] bool is_empty() const { return rows == 0 || columns == 0; }
  [[nodiscard]] Number get(int row, int column = 0) const { return array.get(at(row, column)); }
  void set(int row, int column, Number value) const { array.set(at(row, column), value); }
  [[nodiscard]] Matrix part(int row, int column, int height, int width) const {
    return {array.after(at(row, column)), height, width, leading};
  }
  /// The one that lies `count` elements later, in a batch.
  [[nodiscard]] Matrix after(std::int64_t count) const {
    return {array.after(count), rows, columns, leading};
  }
  [[nodiscard]] libraries::Range range() const {
    return libraries::matrix_of(array.start, rows, columns, leading, size_of(type()));
  }
  [[nodiscard]] std::int64_t at(int row, int column) const {
    return row + std::int64_t{column} * leading;
  }

  Array array;
  int rows = 0;
  int columns = 0;
  int leading = 1;
};

inline Matrix column_of(Array array, int count) {
  return {array, std::max(count, 0), 1, std::max(count, 1)};
}

/// A matrix in memory of its own, which has no values at first.
class Scratch : public Matrix {
 public:
  Scratch(cudaDataType type, int height, int width = 1);
  /// A copy.
  explicit Scratch(const Matrix& original);

 private:
  std::unique_ptr<std::byte[]> memory_;
};

/// The elements that lie `offset` or more places below the diagonal, or above it.
struct Triangle {
  bool is_lower;
  int offset = 0;

  [[nodiscard]] char letter() const { return is_lower ? 'L' : 'U'; }
  [[nodiscard]] Matrix in_column(const Matrix& matrix, int column) const;
};

/// One of Work's `reads`, `writes` and `updates`.
using Use = void (Work::*)(const libraries::Range&, const char*);
void use_triangle(Work& work, Use use, const Matrix& matrix, Triangle triangle,
                  const char* argument);

/// As much as `to` holds.
void copy(const Matrix& from, const Matrix& to);
void copy_adjoint(const Matrix& from, const Matrix& to);
/// The Hermitian matrix that has this triangle.
Scratch hermitian_of(const Matrix& matrix, Triangle triangle);
void fill_with_nan(const Matrix& matrix);
bool is_finite(const Matrix& matrix);
bool is_finite(const Matrix& matrix, Triangle triangle);

/// Cuts right-hand sides into blocks of columns, which are the same for any number of threads.
void for_column_blocks(Work& work, const Matrix& matrix,
                       const std::function<void(const Matrix& block)>& part);
/// For a batch of matrices that have `size` rows or columns.
void for_batch(Work& work, int count, int size,
               const std::function<void(std::int64_t index)>& part);

}  // namespace anywarp::solver
