#include "libraries/sparse/descriptors.h"

#include <climits>

#include "libraries/sparse/objects.h"

namespace anywarp::sparse {
namespace {

using SparseVectors = Objects<cusparseSpVecDescr, SparseVector>;
using DenseVectors = Objects<cusparseDnVecDescr, View>;
using DenseMatrices = Objects<cusparseDnMatDescr, DenseMatrix>;

}  // namespace

void require_index_type(cusparseIndexType_t type, std::int64_t largest) {
  require_among(type, CUSPARSE_INDEX_16U, CUSPARSE_INDEX_64I);
  if (type == CUSPARSE_INDEX_16U) libraries::unsupported("CUSPARSE_INDEX_16U");
  require(type == CUSPARSE_INDEX_64I || largest <= INT_MAX);
}

void require_value_type(cudaDataType type) { require_among(type, CUDA_R_32F, CUDA_R_8F_E5M2); }

void require_stride(int batches, std::int64_t stride, std::int64_t length) {
  require(batches >= 1 && stride >= 0 && (batches == 1 || stride == 0 || stride >= length));
}

View DenseMatrix::batch(int number) const {
  View one = view;
  if (batches > 1) one.data = static_cast<char*>(view.data) + number * stride * size_of(view.type);
  return one;
}

const SparseVector& operand(cusparseConstSpVecDescr_t vector) {
  const SparseVector& own = SparseVectors::find(vector);
  require_small(std::max(own.size, own.values.rows));
  return own;
}

const View& operand(cusparseConstDnVecDescr_t vector) { return DenseVectors::find(vector); }

const DenseMatrix& operand(cusparseConstDnMatDescr_t matrix) {
  const DenseMatrix& own = DenseMatrices::find(matrix);
  require_small(std::max(own.view.rows, own.view.columns));
  return own;
}

void create_sparse_vector(Out<cusparseSpVecDescr> vector, std::int64_t size, std::int64_t entries,
                          const void* indices, const void* values, cusparseIndexType_t index_type,
                          cusparseIndexBase_t base, cudaDataType type) {
  require(entries >= 0 && entries <= size);

  require_index_type(index_type, size);
  require_value_type(type);
  SparseVectors::create(vector.place, {size,
                                       {const_cast<void*>(indices), index_type},
                                       vector_view({values, type}, entries),
                                       base_of(base)});
}

void get_sparse_vector(cusparseConstSpVecDescr_t vector, std::int64_t* size, std::int64_t* entries,
                       Out<void> indices, Out<void> values, cusparseIndexType_t* index_type,
                       cusparseIndexBase_t* base, cudaDataType* type) {
  const SparseVector& own = SparseVectors::find(vector);
  give_all(std::tuple(size, entries, indices.place, values.place, index_type, base, type), own.size,
           own.values.rows, own.indices.data, own.values.data, own.indices.type, own.base,
           own.values.type);
}

void get_base(cusparseConstSpVecDescr_t vector, cusparseIndexBase_t* base) {
  give(base, static_cast<cusparseIndexBase_t>(SparseVectors::find(vector).base));
}

void get_values(cusparseConstSpVecDescr_t vector, Out<void> values) {
  give(values.place, SparseVectors::find(vector).values.data);
}

void set_values(cusparseSpVecDescr_t vector, void* values) {
  SparseVectors::find(vector).values.data = values;
}

void destroy(cusparseConstSpVecDescr_t vector) { SparseVectors::destroy(vector); }

void create_dense_vector(Out<cusparseDnVecDescr> vector, std::int64_t size, const void* values,
                         cudaDataType type) {
  require(size >= 0);
  require_value_type(type);
  DenseVectors::create(vector.place, vector_view({values, type}, size));
}

void get_dense_vector(cusparseConstDnVecDescr_t vector, std::int64_t* size, Out<void> values,
                      cudaDataType* type) {
  const View& own = DenseVectors::find(vector);
  give_all(std::tuple(size, values.place, type), own.rows, own.data, own.type);
}

void get_values(cusparseConstDnVecDescr_t vector, Out<void> values) {
  give(values.place, DenseVectors::find(vector).data);
}

void set_values(cusparseDnVecDescr_t vector, void* values) {
  DenseVectors::find(vector).data = values;
}

void destroy(cusparseConstDnVecDescr_t vector) { DenseVectors::destroy(vector); }

void create_dense_matrix(Out<cusparseDnMatDescr> matrix, std::int64_t rows, std::int64_t columns,
                         std::int64_t leading, const void* values, cudaDataType type,
                         cusparseOrder_t order) {
  require_among(order, CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW);
  const bool is_by_rows = order == CUSPARSE_ORDER_ROW;
  require(rows >= 0 && columns >= 0 && leading >= (is_by_rows ? columns : rows));
  require_value_type(type);
  View view{const_cast<void*>(values), type, rows, columns};
  (is_by_rows ? view.row_step : view.column_step) = leading;
  DenseMatrices::create(matrix.place, {view, order});
}

void get_dense_matrix(cusparseConstDnMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                      std::int64_t* leading, Out<void> values, cudaDataType* type,
                      cusparseOrder_t* order) {
  const DenseMatrix& own = DenseMatrices::find(matrix);
  give_all(std::tuple(rows, columns, leading, values.place, type, order), own.view.rows,
           own.view.columns,
           own.order == CUSPARSE_ORDER_ROW ? own.view.row_step : own.view.column_step,
           own.view.data, own.view.type, own.order);
}

void get_values(cusparseConstDnMatDescr_t matrix, Out<void> values) {
  give(values.place, DenseMatrices::find(matrix).view.data);
}

void set_values(cusparseDnMatDescr_t matrix, void* values) {
  DenseMatrices::find(matrix).view.data = values;
}

void get_batches(cusparseConstDnMatDescr_t matrix, int* count, std::int64_t* stride) {
  const DenseMatrix& own = DenseMatrices::find(matrix);
  give_all(std::tuple(count, stride), own.batches, own.stride);
}

void set_batches(cusparseDnMatDescr_t matrix, int count, std::int64_t stride) {
  DenseMatrix& own = DenseMatrices::find(matrix);
  require_stride(count, stride, own.view.rows * own.view.columns);
  own.batches = count;
  own.stride = stride;
}

void destroy(cusparseConstDnMatDescr_t matrix) { DenseMatrices::destroy(matrix); }

}  // namespace anywarp::sparse
