// The generic API's descriptor of a sparse matrix.
#pragma once

#include "libraries/sparse/descriptors.h"
#include "libraries/sparse/formats.h"

namespace anywarp::sparse {

using NewMatrix = Out<cusparseSpMatDescr>;

/// Refuses one that is null, destroyed or too large.
SparseMatrix& operand(cusparseConstSpMatDescr_t matrix);

void create_csr(NewMatrix matrix, std::int64_t rows, std::int64_t columns, std::int64_t entries,
                const void* offsets, const void* indices, const void* values,
                cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                cusparseIndexBase_t base, cudaDataType type);
void create_csc(NewMatrix matrix, std::int64_t rows, std::int64_t columns, std::int64_t entries,
                const void* offsets, const void* indices, const void* values,
                cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                cusparseIndexBase_t base, cudaDataType type);
void create_coo(NewMatrix matrix, std::int64_t rows, std::int64_t columns, std::int64_t entries,
                const void* row_indices, const void* column_indices, const void* values,
                cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type);
void create_bsr(NewMatrix matrix, std::int64_t rows, std::int64_t columns, std::int64_t blocks,
                std::int64_t block_rows, std::int64_t block_columns, const void* offsets,
                const void* indices, const void* values, cusparseIndexType_t offset_type,
                cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type,
                cusparseOrder_t order);
void create_blocked_ell(NewMatrix matrix, std::int64_t rows, std::int64_t columns,
                        std::int64_t block_size, std::int64_t ell_columns, const void* indices,
                        const void* values, cusparseIndexType_t index_type,
                        cusparseIndexBase_t base, cudaDataType type);
void create_sliced_ell(NewMatrix matrix, std::int64_t rows, std::int64_t columns,
                       std::int64_t entries, std::int64_t slots, std::int64_t slice_rows,
                       const void* offsets, const void* indices, const void* values,
                       cusparseIndexType_t offset_type, cusparseIndexType_t index_type,
                       cusparseIndexBase_t base, cudaDataType type);
void destroy(cusparseConstSpMatDescr_t matrix);

/// Refuses a matrix of another format.
SparseMatrix& matrix_in(cusparseFormat_t format, cusparseConstSpMatDescr_t matrix);

template <cusparseFormat_t kFormat>
void get_compressed(cusparseConstSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                    std::int64_t* entries, Out<void> outer, Out<void> inner, Out<void> values,
                    cusparseIndexType_t* outer_type, cusparseIndexType_t* inner_type,
                    cusparseIndexBase_t* base, cudaDataType* type) {
  const SparseMatrix& own = matrix_in(kFormat, matrix);
  give_all(std::tuple(rows, columns, entries, outer.place, inner.place, values.place, outer_type,
                      inner_type, base, type),
           own.rows, own.columns, own.entries, own.outer.data, own.inner.data, own.values.data,
           own.outer.type, own.inner.type, own.base, own.values.type);
}
void get_coo(cusparseConstSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
             std::int64_t* entries, Out<void> row_indices, Out<void> column_indices,
             Out<void> values, cusparseIndexType_t* index_type, cusparseIndexBase_t* base,
             cudaDataType* type);
void get_blocked_ell(cusparseConstSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                     std::int64_t* block_size, std::int64_t* ell_columns, Out<void> indices,
                     Out<void> values, cusparseIndexType_t* index_type, cusparseIndexBase_t* base,
                     cudaDataType* type);

template <cusparseFormat_t kFormat>
void set_pointers(cusparseSpMatDescr_t matrix, void* outer, void* inner, void* values) {
  SparseMatrix& own = matrix_in(kFormat, matrix);
  own.outer.data = outer;
  own.inner.data = inner;
  own.values.data = values;
}

void get_size(cusparseConstSpMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
              std::int64_t* entries);
void get_format(cusparseConstSpMatDescr_t matrix, cusparseFormat_t* format);
void get_base(cusparseConstSpMatDescr_t matrix, cusparseIndexBase_t* base);
void get_values(cusparseConstSpMatDescr_t matrix, Out<void> values);
void set_values(cusparseSpMatDescr_t matrix, void* values);
void get_attribute(cusparseConstSpMatDescr_t matrix, cusparseSpMatAttribute_t attribute, void* data,
                   std::size_t size);
void set_attribute(cusparseSpMatDescr_t matrix, cusparseSpMatAttribute_t attribute,
                   const void* data, std::size_t size);

void get_batches(cusparseConstSpMatDescr_t matrix, int* count);
void set_csr_batches(cusparseSpMatDescr_t matrix, int count, std::int64_t offset_stride,
                     std::int64_t stride);
void set_coo_batches(cusparseSpMatDescr_t matrix, int count, std::int64_t stride);
void set_bsr_batches(cusparseSpMatDescr_t matrix, int count, std::int64_t offset_stride,
                     std::int64_t index_stride, std::int64_t value_stride);

}  // namespace anywarp::sparse
