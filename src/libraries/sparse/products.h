// Products of a sparse and a dense operand, and sampled products of dense ones.
#pragma once

#include "libraries/sparse/steps.h"

namespace anywarp::sparse {

Body spmv(const Handle& handle, cusparseOperation_t operation, const void* alpha,
          cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x, const void* beta,
          cusparseDnVecDescr_t y, cudaDataType compute, cusparseSpMVAlg_t algorithm, void*);
Body spmm(const Handle& handle, cusparseOperation_t a_operation, cusparseOperation_t b_operation,
          const void* alpha, cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b,
          const void* beta, cusparseDnMatDescr_t c, cudaDataType compute,
          cusparseSpMMAlg_t algorithm, void*);
Body sddmm(const Handle& handle, cusparseOperation_t a_operation, cusparseOperation_t b_operation,
           const void* alpha, cusparseConstDnMatDescr_t a, cusparseConstDnMatDescr_t b,
           const void* beta, cusparseSpMatDescr_t c, cudaDataType compute,
           cusparseSDDMMAlg_t algorithm, void*);

void bsrmv(cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t operation,
           int mb, int nb, int blocks, Array alpha, cusparseMatDescr_t description, Array values,
           const int* offsets, const int* indices, int block_size, Array x, Array beta, Array y);
void bsrmm(cusparseHandle_t handle, cusparseDirection_t direction, cusparseOperation_t a_operation,
           cusparseOperation_t b_operation, int mb, int n, int kb, int blocks, Array alpha,
           cusparseMatDescr_t description, Array values, const int* offsets, const int* indices,
           int block_size, Array b, int ldb, Array beta, Array c, int ldc);

}  // namespace anywarp::sparse
