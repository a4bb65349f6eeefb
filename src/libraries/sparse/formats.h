// A sparse matrix in any of the formats, and the way from there to a Pattern and its values.
#pragma once

#include "libraries/sparse/pattern.h"

namespace anywarp::sparse {

/// Sizes count numbers, also where the format has blocks.
struct SparseMatrix {
  cusparseFormat_t format = CUSPARSE_FORMAT_CSR;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;  ///< the length of `values`, with any padding
  Indices outer;             ///< the offsets, or COO's rows
  Indices inner;
  Array values{nullptr, CUDA_R_32F};
  int base = 0;

  std::int64_t block_rows = 1;  ///< or the rows in a slice
  std::int64_t block_columns = 1;
  cusparseOrder_t block_order = CUSPARSE_ORDER_ROW;
  std::int64_t entries_without_padding = 0;  ///< of sliced ELL
  std::int64_t ell_columns = 0;              ///< of blocked ELL

  cusparseFillMode_t fill_mode = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal_type = CUSPARSE_DIAG_TYPE_NON_UNIT;

  int batches = 1;
  std::int64_t outer_stride = 0;
  std::int64_t inner_stride = 0;
  std::int64_t value_stride = 0;

  [[nodiscard]] SparseMatrix batch(int number) const;
  [[nodiscard]] View value_view() const { return vector_view(values, entries); }
  /// Whether the lines that are stored are the rows of op(A).
  [[nodiscard]] bool stores_rows_of(cusparseOperation_t operation) const {
    return (format == CUSPARSE_FORMAT_CSC) != (operation == CUSPARSE_OPERATION_NON_TRANSPOSE);
  }
};

/// For the older API. These refuse negative sizes and missing indices.
SparseMatrix csr_matrix(int rows, int columns, int entries, int base, const int* offsets,
                        const int* indices, Array values = {nullptr, CUDA_R_32F});
SparseMatrix bsr_matrix(cusparseDirection_t direction, int block_rows, int block_columns,
                        int blocks, int block_size, int base, const int* offsets,
                        const int* indices, Array values);

/// These name the indices that they read. The lines are columns for CSC, and rows otherwise.
Pattern stored_lines(Work& work, const SparseMatrix& matrix, const char* argument);
Pattern rows_of(Work& work, const SparseMatrix& matrix, cusparseOperation_t operation,
                const char* argument);

void name_values(Work& work, Use use, const View& values, const Pattern& pattern);
/// Names the pattern's values, and gives them by entry in the type asked for. They are the
/// program's own if those serve. For a write, they are not read.
Numbers values_of(Work& work, Use use, const View& values, const Pattern& pattern,
                  cudaDataType type, bool conjugates = false);
/// Puts back what values_of gave, if that was a copy.
void put_back(Work& work, const Numbers& numbers, const Pattern& pattern, const View& values);

}  // namespace anywarp::sparse
