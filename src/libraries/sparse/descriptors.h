// The generic API's descriptors of vectors and dense matrices.
#pragma once

#include "libraries/sparse/pattern.h"

namespace anywarp::sparse {

/// Where a pointer is given to the caller, for a function and for its Const form alike.
template <class T>
struct Out {
  Out(T** place) : place(place) {}
  Out(const T** place) : place(const_cast<T**>(place)) {}
  T** place;
};

/// Gives the caller all of its results, or none if a place for one is null.
template <class... Places, class... Values>
void give_all(std::tuple<Places*...> places, Values... values) {
  std::apply(
      [&](Places*... place) {
        require(((place != nullptr) && ...));
        ((*place = static_cast<Places>(values)), ...);
      },
      places);
}

void require_index_type(cusparseIndexType_t type, std::int64_t largest);
void require_value_type(cudaDataType type);
/// Batches may share an array, but not overlap.
void require_stride(int batches, std::int64_t stride, std::int64_t length);

struct SparseVector {
  std::int64_t size = 0;
  Indices indices;
  View values;
  int base = 0;
};

struct DenseMatrix {
  View view;
  cusparseOrder_t order = CUSPARSE_ORDER_COL;
  int batches = 1;
  std::int64_t stride = 0;

  [[nodiscard]] View batch(int number) const;
};

/// For operations. They refuse one that is null, destroyed or too large.
const SparseVector& operand(cusparseConstSpVecDescr_t vector);
const View& operand(cusparseConstDnVecDescr_t vector);
const DenseMatrix& operand(cusparseConstDnMatDescr_t matrix);

void create_sparse_vector(Out<cusparseSpVecDescr> vector, std::int64_t size, std::int64_t entries,
                          const void* indices, const void* values, cusparseIndexType_t index_type,
                          cusparseIndexBase_t base, cudaDataType type);
void get_sparse_vector(cusparseConstSpVecDescr_t vector, std::int64_t* size, std::int64_t* entries,
                       Out<void> indices, Out<void> values, cusparseIndexType_t* index_type,
                       cusparseIndexBase_t* base, cudaDataType* type);
void get_base(cusparseConstSpVecDescr_t vector, cusparseIndexBase_t* base);
void get_values(cusparseConstSpVecDescr_t vector, Out<void> values);
void set_values(cusparseSpVecDescr_t vector, void* values);
void destroy(cusparseConstSpVecDescr_t vector);

void create_dense_vector(Out<cusparseDnVecDescr> vector, std::int64_t size, const void* values,
                         cudaDataType type);
void get_dense_vector(cusparseConstDnVecDescr_t vector, std::int64_t* size, Out<void> values,
                      cudaDataType* type);
void get_values(cusparseConstDnVecDescr_t vector, Out<void> values);
void set_values(cusparseDnVecDescr_t vector, void* values);
void destroy(cusparseConstDnVecDescr_t vector);

void create_dense_matrix(Out<cusparseDnMatDescr> matrix, std::int64_t rows, std::int64_t columns,
                         std::int64_t leading, const void* values, cudaDataType type,
                         cusparseOrder_t order);
void get_dense_matrix(cusparseConstDnMatDescr_t matrix, std::int64_t* rows, std::int64_t* columns,
                      std::int64_t* leading, Out<void> values, cudaDataType* type,
                      cusparseOrder_t* order);
void get_values(cusparseConstDnMatDescr_t matrix, Out<void> values);
void set_values(cusparseDnMatDescr_t matrix, void* values);
void get_batches(cusparseConstDnMatDescr_t matrix, int* count, std::int64_t* stride);
void set_batches(cusparseDnMatDescr_t matrix, int count, std::int64_t stride);
void destroy(cusparseConstDnMatDescr_t matrix);

}  // namespace anywarp::sparse
