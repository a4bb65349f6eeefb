#include "libraries/sparse/sparse_descriptor.h"

#include <cstring>

#include "libraries/sparse/objects.h"

namespace anywarp::sparse {
namespace {

using SparseMatrices = Objects<cusparseSpMatDescr, SparseMatrix>;

std::int64_t times(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  require(a >= 0 && b >= 0 && !__builtin_mul_overflow(a, b, &product));
  return product;
}

SparseMatrix described(cusparseFormat_t format, std::int64_t rows, std::int64_t columns,
                       std::int64_t entries, const void* outer, const void* inner,
                       const void* values, cusparseIndexType_t outer_type,
                       cusparseIndexType_t inner_type, cusparseIndexBase_t base,
                       cudaDataType type) {
  require(rows >= 0 && columns >= 0 && entries >= 0);
  require_index_type(outer_type, entries);
  require_index_type(inner_type, std::max(rows, columns));
  require_value_type(type);
  require_support(outer_type == inner_type);
  // Padding may make sliced ELL larger than the dense matrix.
  require(format == CUSPARSE_FORMAT_SLICED_ELLPACK || entries == 0 ||
          (rows > 0 && (entries - 1) / rows < columns));
  return {format,
          rows,
          columns,
          entries,
          {const_cast<void*>(outer), outer_type},
          {const_cast<void*>(inner), inner_type},
          {values, type},
          base_of(base)};
}

void set_strides(SparseMatrix& matrix, int count, std::int64_t outer, std::int64_t inner,
                 std::int64_t values) {
  const std::int64_t lines =
      matrix.format == CUSPARSE_FORMAT_CSC ? matrix.columns : matrix.rows / matrix.block_rows;
  require_stride(count, outer, matrix.format == CUSPARSE_FORMAT_COO ? matrix.entries : lines);
  require_stride(count, inner, matrix.entries / matrix.block_rows / matrix.block_columns);
  require_stride(count, values, matrix.entries);
  matrix.batches = count;
  matrix.outer_stride = outer;
  matrix.inner_stride = inner;
  matrix.value_stride = values;
}

void* attribute_in(SparseMatrix& matrix, cusparseSpMatAttribute_t attribute, const void* data,
                   std::size_t size) {
  require_among(attribute, CUSPARSE_SPMAT_FILL_MODE, CUSPARSE_SPMAT_DIAG_TYPE);
  require(data != nullptr && size == sizeof(int));
  if (attribute == CUSPARSE_SPMAT_FILL_MODE) return &matrix.fill_mode;
  return &matrix.diagonal_type;
}

}  // namespace

SparseMatrix& operand(cusparseConstSpMatDescr_t matrix) {
  SparseMatrix& own = SparseMatrices::find(matrix);
  require_small(std::max({own.rows, own.columns, own.entries, own.block_rows, own.block_columns}));
  return own;
}

SparseMatrix& matrix_in(cusparseFormat_t format, cusparseConstSpMatDescr_t matrix) {
  SparseMatrix& own = SparseMatrices::find(matrix);
  require(own.format == format);
  return own;
}

void create_csr(NewMatrix matrix, std::int64_t rows, std::int64_t columns, std::int64_t entries,
                const void* offsets, const void* indices, const void* values,
                cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                cusparseIndexBase_t base, cudaDataType type) {
  SparseMatrices::create(
      matrix.place, described(CUSPARSE_FORMAT_CSR, rows, columns, entries, offsets, indices, values,
                              offset_type, index_type, base, type));
}

void create_csc(NewMatrix matrix, std::int64_t rows, std::int64_t columns, std::int64_t entries,
                const void* offsets, const void* indices, const void* values,
                cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                cusparseIndexBase_t base, cudaDataType type) {
  SparseMatrices::create(
      matrix.place, described(CUSPARSE_FORMAT_CSC, rows, columns, entries, offsets, indices, values,
                              offset_type, index_type, base, type));
}

void create_coo(NewMatrix matrix, std::int64_t rows, std::int64_t columns, std::int64_t entries,
                const void* row_indices, const void* column_indices, const void* values,
                cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type) {
  SparseMatrices::create(matrix.place,
                         described(CUSPARSE_FORMAT_COO, rows, columns, entries, row_indices,
                                   column_indices, values, index_type, index_type, base, type));
}

void create_bsr(NewMatrix matrix, std::int64_t rows, std::int64_t columns, std::int64_t blocks,
                std::int64_t block_rows, std::int64_t block_columns, const void* offsets,
                const void* indices, const void* values, cusparseIndexType_t offset_type,
                cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type,
                cusparseOrder_t order) {
  require(block_rows >= 1 && block_columns >= 1);
  require_among(order, CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW);
  SparseMatrix own =
      described(CUSPARSE_FORMAT_BSR, times(rows, block_rows), times(columns, block_columns),
                times(blocks, times(block_rows, block_columns)), offsets, indices, values,
                offset_type, index_type, base, type);
  own.block_rows = block_rows;
  own.block_columns = block_columns;
  own.block_order = order;
  SparseMatrices::create(matrix.place, own);
}

void create_blocked_ell(NewMatrix matrix, std::int64_t rows, std::int64_t columns,
                        std::int64_t block_size, std::int64_t ell_columns, const void* indices,
                        const void* values, cusparseIndexType_t index_type,
                        cusparseIndexBase_t base, cudaDataType type) {
  require(block_size >= 1 && ell_columns <= columns);
  require(rows % block_size == 0 && columns % block_size == 0 && ell_columns % block_size == 0);
  SparseMatrix own = described(CUSPARSE_FORMAT_BLOCKED_ELL, rows, columns, times(rows, ell_columns),
                               nullptr, indices, values, index_type, index_type, base, type);
  own.block_rows = own.block_columns = block_size;
  own.ell_columns = ell_columns;
  SparseMatrices::create(matrix.place, own);
}

void create_sliced_ell(NewMatrix matrix, std::int64_t rows, std::int64_t columns,
                       std::int64_t entries, std::int64_t slots, std::int64_t slice_rows,
                       const void* offsets, const void* indices, const void* values,
                       cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                       cusparseIndexBase_t base, cudaDataType type) {
  require(slice_rows >= 1 && entries >= 0 && entries <= slots);
  SparseMatrix own = described(CUSPARSE_FORMAT_SLICED_ELLPACK, rows, columns, slots, offsets,
                               indices, values, offset_type, index_type, base, type);
  own.block_rows = slice_rows;
  own.entries_without_padding = entries;
  SparseMatrices::create(matrix.place, own);
}

void destroy(cusparseConstSpMatDescr_t matrix) { SparseMatrices::destroy(matrix); }

void get_coo(cusparseConstSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
             std::int64_t* entries, Out<void> row_indices, Out<void> column_indices,
             Out<void> values, cusparseIndexType_t* index_type, cusparseIndexBase_t* base,
             cudaDataType* type) {
  get_compressed<CUSPARSE_FORMAT_COO>(matrix, rows, columns, entries, row_indices, column_indices,
                                      values, index_type, index_type, base, type);
}

void get_blocked_ell(cusparseConstSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                     std::int64_t* block_size, std::int64_t* ell_columns, Out<void> indices,
                     Out<void> values, cusparseIndexType_t* index_type, cusparseIndexBase_t* base,
                     cudaDataType* type) {
  const SparseMatrix& own = matrix_in(CUSPARSE_FORMAT_BLOCKED_ELL, matrix);
  give_all(std::tuple(rows, columns, block_size, ell_columns, indices.place, values.place,
                      index_type, base, type),
           own.rows, own.columns, own.block_rows, own.ell_columns, own.inner.data, own.values.data,
           own.inner.type, own.base, own.values.type);
}

void get_size(cusparseConstSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
              std::int64_t* entries) {
  const SparseMatrix& own = SparseMatrices::find(matrix);
  give_all(
      std::tuple(rows, columns, entries), own.rows, own.columns,
      own.format == CUSPARSE_FORMAT_SLICED_ELLPACK ? own.entries_without_padding : own.entries);
}

void get_format(cusparseConstSpMatDescr_t matrix, cusparseFormat_t* format) {
  give(format, SparseMatrices::find(matrix).format);
}

void get_base(cusparseConstSpMatDescr_t matrix, cusparseIndexBase_t* base) {
  give(base, static_cast<cusparseIndexBase_t>(SparseMatrices::find(matrix).base));
}

void get_values(cusparseConstSpMatDescr_t matrix, Out<void> values) {
  give(values.place, SparseMatrices::find(matrix).values.data);
}

void set_values(cusparseSpMatDescr_t matrix, void* values) {
  SparseMatrices::find(matrix).values.data = values;
}

void get_attribute(cusparseConstSpMatDescr_t matrix, cusparseSpMatAttribute_t attribute, void* data,
                   std::size_t size) {
  std::memcpy(data, attribute_in(SparseMatrices::find(matrix), attribute, data, size), size);
}

void set_attribute(cusparseSpMatDescr_t matrix, cusparseSpMatAttribute_t attribute,
                   const void* data, std::size_t size) {
  void* const place = attribute_in(SparseMatrices::find(matrix), attribute, data, size);
  int value = 0;
  std::memcpy(&value, data, size);
  require(value == 0 || value == 1);
  std::memcpy(place, &value, size);
}

void get_batches(cusparseConstSpMatDescr_t matrix, int* count) {
  give(count, SparseMatrices::find(matrix).batches);
}

void set_csr_batches(cusparseSpMatDescr_t matrix, int count, std::int64_t offset_stride,
                     std::int64_t stride) {
  SparseMatrix& own = SparseMatrices::find(matrix);
  require(own.format <= CUSPARSE_FORMAT_CSC);
  set_strides(own, count, offset_stride, stride, stride);
}

void set_coo_batches(cusparseSpMatDescr_t matrix, int count, std::int64_t stride) {
  set_strides(matrix_in(CUSPARSE_FORMAT_COO, matrix), count, stride, stride, stride);
}

void set_bsr_batches(cusparseSpMatDescr_t matrix, int count, std::int64_t offset_stride,
                     std::int64_t index_stride, std::int64_t value_stride) {
  set_strides(matrix_in(CUSPARSE_FORMAT_BSR, matrix), count, offset_stride, index_stride,
              value_stride);
}

}  // namespace anywarp::sparse
