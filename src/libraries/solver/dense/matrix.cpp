#include "libraries/solver/dense/matrix.h"

#include <cmath>
#include <cstring>
#include <limits>

namespace anywarp::solver {

Scratch::Scratch(cudaDataType type, int height, int width)
    : Matrix{{type, nullptr}, height, width, std::max(height, 1)} {
  // LAPACK may use the first element of an array that should have none.
  const std::size_t count = std::size_t{1} * leading * std::max(width, 1);
  memory_ = std::make_unique_for_overwrite<std::byte[]>(count * size_of(type));
  array.start = memory_.get();
}

Scratch::Scratch(const Matrix& original)
    : Scratch(original.type(), original.rows, original.columns) {
  copy(original, *this);
}

Matrix Triangle::in_column(const Matrix& matrix, int column) const {
  const int first = is_lower ? std::min(column + offset, matrix.rows) : 0;
  const int end = is_lower ? matrix.rows : std::clamp(column + 1 - offset, 0, matrix.rows);
  return matrix.part(first, column, end - first, 1);
}

void use_triangle(Work& work, Use use, const Matrix& matrix, Triangle triangle,
                  const char* argument) {
  if (!work.is_checked()) return (work.*use)(matrix.range(), argument);
  for (int column = 0; column < matrix.columns; ++column) {
    (work.*use)(triangle.in_column(matrix, column).range(), argument);
  }
}

void copy(const Matrix& from, const Matrix& to) {
  for (int column = 0; column < to.columns && to.rows > 0; ++column) {
    std::memcpy(to.array.after(to.at(0, column)).start, from.array.after(from.at(0, column)).start,
                to.rows * size_of(to.type()));
  }
}

void copy_adjoint(const Matrix& from, const Matrix& to) {
  for (int j = 0; j < to.columns; ++j) {
    for (int i = 0; i < to.rows; ++i) to.set(i, j, conj(from.get(j, i)));
  }
}

Scratch hermitian_of(const Matrix& matrix, Triangle triangle) {
  Scratch whole(matrix.type(), matrix.rows, matrix.rows);
  for (int j = 0; j < matrix.rows; ++j) {
    whole.set(j, j, matrix.get(j, j).real());
    for (int i = j + 1; i < matrix.rows; ++i) {
      const Number below = triangle.is_lower ? matrix.get(i, j) : conj(matrix.get(j, i));
      whole.set(i, j, below);
      whole.set(j, i, conj(below));
    }
  }
  return whole;
}

void fill_with_nan(const Matrix& matrix) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  for (int j = 0; j < matrix.columns; ++j) {
    for (int i = 0; i < matrix.rows; ++i) matrix.set(i, j, {kNan, kNan});
  }
}

bool is_finite(const Matrix& matrix) {
  for (int j = 0; j < matrix.columns; ++j) {
    for (int i = 0; i < matrix.rows; ++i) {
      const Number value = matrix.get(i, j);
      if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) return false;
    }
  }
  return true;
}

bool is_finite(const Matrix& matrix, Triangle triangle) {
  for (int column = 0; column < matrix.columns; ++column) {
    if (!is_finite(triangle.in_column(matrix, column))) return false;
  }
  return true;
}

void for_column_blocks(Work& work, const Matrix& matrix,
                       const std::function<void(const Matrix&)>& part) {
  constexpr std::int64_t kLeastColumns = 128;
  constexpr std::int64_t kLeastElements = 1 << 14;
  if (matrix.is_empty()) return;
  const std::int64_t width = std::max(kLeastColumns, kLeastElements / matrix.rows);
  work.for_each((matrix.columns + width - 1) / width, [&](std::size_t index) {
    const std::int64_t first = index * width;
    part(matrix.part(0, first, matrix.rows, std::min(width, matrix.columns - first)));
  });
}

void for_batch(Work& work, int count, int size, const std::function<void(std::int64_t)>& part) {
  // Enough to be worth waking a thread for.
  constexpr std::int64_t kLeastElements = 1 << 11;
  const std::size_t grain = kLeastElements / (std::int64_t{size} * size + 16);
  work.for_stretches(count, grain, [&](std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index) part(index);
  });
}

}  // namespace anywarp::solver
