// Conversions between CSR, CSC and COO, and the sorts.
#pragma once

#include "libraries/sparse/steps.h"

namespace anywarp::sparse {

Body csr_to_csc(const Handle& handle, int m, int n, int entries, const void* values,
                const int* offsets, const int* indices, void* csc_values, int* csc_offsets,
                int* csc_indices, cudaDataType type, cusparseAction_t action,
                cusparseIndexBase_t base, cusparseCsr2CscAlg_t algorithm, void*);
void coo_to_csr(cusparseHandle_t handle, const int* rows, int entries, int m, int* offsets,
                cusparseIndexBase_t base);
void csr_to_coo(cusparseHandle_t handle, const int* offsets, int entries, int m, int* rows,
                cusparseIndexBase_t base);

void identity_permutation(cusparseHandle_t handle, int count, int* permutation);
// The sorts are stable, and reorder `permutation` as they do the indices.
void sort_csr(cusparseHandle_t handle, int m, int n, int entries, cusparseMatDescr_t description,
              const int* offsets, int* indices, int* permutation, void*);
void sort_csc(cusparseHandle_t handle, int m, int n, int entries, cusparseMatDescr_t description,
              const int* offsets, int* indices, int* permutation, void*);
void sort_coo_by_rows(cusparseHandle_t handle, int m, int n, int entries, int* rows, int* columns,
                      int* permutation, void*);
void sort_coo_by_columns(cusparseHandle_t handle, int m, int n, int entries, int* rows,
                         int* columns, int* permutation, void*);

}  // namespace anywarp::sparse
