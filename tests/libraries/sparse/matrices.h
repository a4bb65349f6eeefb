// A reference matrix on the host, and its copies on the device in each of cuSPARSE's formats.
#pragma once

#include "harness.h"

/// Dense, by rows. As a sparse matrix, it has an entry wherever it is not zero.
struct Matrix {
  Matrix(int rows, int columns) : rows(rows), columns(columns), values(1L * rows * columns) {}
  Number& operator()(int row, int column) { return values[1L * row * columns + column]; }
  Number operator()(int row, int column) const { return values[1L * row * columns + column]; }

  int rows;
  int columns;
  Values values;
};

Matrix random_dense(int rows, int columns, cudaDataType type);
/// Its entries come in whole blocks.
Matrix random_sparse(int rows, int columns, cudaDataType type, int block = 1);
/// Gives it a diagonal that outweighs the rest of each row and column.
void make_dominant(Matrix& matrix);
/// Each operation is its own inverse.
Matrix after(cusparseOperation_t operation, const Matrix& matrix);
Matrix operator*(const Matrix& a, const Matrix& b);
/// Where beta is 0, B is ignored.
Matrix combination(Number alpha, const Matrix& a, Number beta, const Matrix& b);
/// What an output holds that must not be read.
Matrix poisoned(int rows, int columns, cudaDataType type);

struct Layout {
  cusparseFormat_t format = kCsr;
  int base = 0;
  cusparseIndexType_t index_type = CUSPARSE_INDEX_32I;
  int block = 1;  ///< or the rows in a slice
  cusparseOrder_t block_order = CUSPARSE_ORDER_ROW;

  [[nodiscard]] cusparseIndexBase_t index_base() const { return cusparseIndexBase_t(base); }
  [[nodiscard]] cusparseDirection_t direction() const {
    return block_order == CUSPARSE_ORDER_ROW ? CUSPARSE_DIRECTION_ROW : CUSPARSE_DIRECTION_COLUMN;
  }
  /// What the sizes must be multiples of.
  [[nodiscard]] int grain() const { return format == kSlicedEll ? 1 : block; }
  [[nodiscard]] int fit(int size) const { return (size + grain() - 1) / grain() * grain(); }
};
Layout random_layout(std::initializer_list<cusparseFormat_t> formats, bool may_be_wide = true);
cusparseMatDescr_t description_of(const Layout& layout);

/// A format's arrays on the host.
struct Arrays {
  Arrays(const Matrix& pattern, const Layout& layout);
  /// The values that a matrix has at these entries.
  [[nodiscard]] Values values_in(const Matrix& matrix) const;

  Integers outer;
  Integers inner;
  Integers places;  ///< of the entries in Matrix::values, or -1 for padding
};

/// Several matrices make a batch, with the pattern of the first.
struct Sparse {
  Sparse(const std::vector<Matrix>& matrices, const Layout& layout, cudaDataType type);
  [[nodiscard]] int entries() const { return arrays.places.size(); }

  Arrays arrays;
  int* outer;
  int* inner;
  void* values;
  cusparseSpMatDescr_t description = nullptr;
};

/// A result whose entries are not known yet.
struct Growing {
  Growing(int rows, int columns, const Layout& layout, cudaDataType type);
  /// Gives it arrays for the entries that its descriptor now counts.
  void make_room();
  void expect(const Matrix& pattern, const Matrix& wanted) const;

  Layout layout;
  cudaDataType type;
  int64_t entries = 0;
  int* outer = nullptr;
  int* inner = nullptr;
  void* values = nullptr;
  cusparseSpMatDescr_t description = nullptr;
};

/// With gaps between its lines and its batches, which must keep their value.
struct Dense {
  Dense(const std::vector<Matrix>& matrices, cudaDataType type, cusparseOrder_t order);
  void expect(const char* what, const std::vector<Matrix>& wanted) const;
  [[nodiscard]] Values stored(const std::vector<Matrix>& matrices) const;

  cudaDataType type;
  cusparseOrder_t order;
  int leading;
  int stride;
  void* data;
  cusparseDnMatDescr_t description = nullptr;
};
cusparseOrder_t random_order();

struct Vector {
  Vector(const Values& values, cudaDataType type);
  void expect(const char* what, const Values& wanted) const;

  cudaDataType type;
  void* data;
  cusparseDnVecDescr_t description = nullptr;
};
