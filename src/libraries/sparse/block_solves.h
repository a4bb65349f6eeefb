// The older API's triangular solves for BSR. They read the values anew at each solve.
#pragma once

#include "libraries/sparse/pivots.h"

namespace anywarp::sparse {

void analyse_bsrsv(cusparseHandle_t handle, cusparseDirection_t direction,
                   cusparseOperation_t operation, int mb, int blocks,
                   cusparseMatDescr_t description, Array values, const int* offsets,
                   const int* indices, int block_size, bsrsv2Info_t info,
                   cusparseSolvePolicy_t policy, void*);
void solve_bsrsv(cusparseHandle_t handle, cusparseDirection_t direction,
                 cusparseOperation_t operation, int mb, int blocks, Array alpha,
                 cusparseMatDescr_t description, Array values, const int* offsets,
                 const int* indices, int block_size, bsrsv2Info_t info, Array x, Array y,
                 cusparseSolvePolicy_t policy, void*);

void analyse_bsrsm(cusparseHandle_t handle, cusparseDirection_t direction,
                   cusparseOperation_t operation, cusparseOperation_t x_operation, int mb, int n,
                   int blocks, cusparseMatDescr_t description, Array values, const int* offsets,
                   const int* indices, int block_size, bsrsm2Info_t info,
                   cusparseSolvePolicy_t policy, void*);
void solve_bsrsm(cusparseHandle_t handle, cusparseDirection_t direction,
                 cusparseOperation_t operation, cusparseOperation_t x_operation, int mb, int n,
                 int blocks, Array alpha, cusparseMatDescr_t description, Array values,
                 const int* offsets, const int* indices, int block_size, bsrsm2Info_t info, Array b,
                 int ldb, Array x, int ldx, cusparseSolvePolicy_t policy, void*);

}  // namespace anywarp::sparse
