// csrgeam2: C = alpha A + beta B, for CSR matrices with sorted rows.
#pragma once

#include "libraries/sparse/numbers.h"

namespace anywarp::sparse {

void count_sum(cusparseHandle_t handle, int m, int n, cusparseMatDescr_t a, int a_entries,
               const int* a_offsets, const int* a_indices, cusparseMatDescr_t b, int b_entries,
               const int* b_offsets, const int* b_indices, cusparseMatDescr_t c, int* c_offsets,
               int* total, void*);
void compute_sum(cusparseHandle_t handle, int m, int n, Array alpha, cusparseMatDescr_t a,
                 int a_entries, Array a_values, const int* a_offsets, const int* a_indices,
                 Array beta, cusparseMatDescr_t b, int b_entries, Array b_values,
                 const int* b_offsets, const int* b_indices, cusparseMatDescr_t c, Array c_values,
                 int* c_offsets, int* c_indices, void*);

}  // namespace anywarp::sparse
