// Operations on a sparse vector and a dense one.
#pragma once

#include "libraries/sparse/steps.h"

namespace anywarp::sparse {

void gather(cusparseHandle_t handle, cusparseConstDnVecDescr_t y, cusparseSpVecDescr_t x);
void scatter(cusparseHandle_t handle, cusparseConstSpVecDescr_t x, cusparseDnVecDescr_t y);
void axpby(cusparseHandle_t handle, const void* alpha, cusparseConstSpVecDescr_t x,
           const void* beta, cusparseDnVecDescr_t y);
void rotate(cusparseHandle_t handle, const void* cosine, const void* sine, cusparseSpVecDescr_t x,
            cusparseDnVecDescr_t y);

Body sparse_dot(const Handle& handle, cusparseOperation_t operation, cusparseConstSpVecDescr_t x,
                cusparseConstDnVecDescr_t y, const void* result, cudaDataType compute, void*);
void spvv(cusparseHandle_t handle, cusparseOperation_t operation, cusparseConstSpVecDescr_t x,
          cusparseConstDnVecDescr_t y, void* result, cudaDataType compute, void* workspace);

}  // namespace anywarp::sparse
