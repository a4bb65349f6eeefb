// Between dense and sparse matrices, and the dropping of small entries.
#pragma once

#include "libraries/sparse/steps.h"

namespace anywarp::sparse {

Body to_dense(const Handle& handle, cusparseConstSpMatDescr_t a, cusparseDnMatDescr_t b,
              cusparseSparseToDenseAlg_t algorithm, void*);
Body to_sparse(const Handle& handle, cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b,
               cusparseDenseToSparseAlg_t algorithm, void*);
/// Gives B its number of entries, and its offsets.
void analyse_dense(cusparseHandle_t handle, cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b,
                   cusparseDenseToSparseAlg_t algorithm, void* workspace);
void count_nonzeros(cusparseHandle_t handle, cusparseDirection_t direction, int m, int n,
                    cusparseMatDescr_t description, Array a, int lda, int* counts, int* total);

/// Of a complex one, only the real part counts.
struct Tolerance {
  Tolerance(double value) : value(value) {}
  Tolerance(cuComplex value) : value(value.x) {}
  Tolerance(cuDoubleComplex value) : value(value.x) {}
  double value;
};
void count_large(cusparseHandle_t handle, int m, cusparseMatDescr_t description, Array values,
                 const int* offsets, int* counts, int* total, Tolerance tolerance);
void keep_large(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t description, Array values,
                const int* indices, const int* offsets, int entries, const int* counts,
                Array c_values, int* c_indices, int* c_offsets, Tolerance tolerance);

}  // namespace anywarp::sparse
