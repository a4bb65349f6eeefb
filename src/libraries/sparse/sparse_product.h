// SpGEMM: the product of two CSR matrices, in the steps that its two interfaces have.
#pragma once

#include "libraries/sparse/handle.h"

namespace anywarp::sparse {

void create_product(cusparseSpGEMMDescr_t* plan);
void destroy(cusparseSpGEMMDescr_t plan);
void get_multiplications(cusparseSpGEMMDescr_t plan, std::int64_t* count);

// In each of these, a null buffer asks only for the size that it must have.
void estimate_work(cusparseHandle_t handle, cusparseOperation_t a_operation,
                   cusparseOperation_t b_operation, const void* alpha, cusparseConstSpMatDescr_t a,
                   cusparseConstSpMatDescr_t b, const void* beta, cusparseSpMatDescr_t c,
                   cudaDataType compute, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan,
                   std::size_t* size, void* buffer);
void estimate_memory(cusparseHandle_t handle, cusparseOperation_t a_operation,
                     cusparseOperation_t b_operation, const void* alpha,
                     cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, const void* beta,
                     cusparseSpMatDescr_t c, cudaDataType compute, cusparseSpGEMMAlg_t algorithm,
                     cusparseSpGEMMDescr_t plan, float fraction, std::size_t* size, void* buffer,
                     std::size_t* next_size);
void compute_product(cusparseHandle_t handle, cusparseOperation_t a_operation,
                     cusparseOperation_t b_operation, const void* alpha,
                     cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, const void* beta,
                     cusparseSpMatDescr_t c, cudaDataType compute, cusparseSpGEMMAlg_t algorithm,
                     cusparseSpGEMMDescr_t plan, std::size_t* size, void* buffer);
void copy_product(cusparseHandle_t handle, cusparseOperation_t a_operation,
                  cusparseOperation_t b_operation, const void* alpha, cusparseConstSpMatDescr_t a,
                  cusparseConstSpMatDescr_t b, const void* beta, cusparseSpMatDescr_t c,
                  cudaDataType compute, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan);

void reuse_estimate(cusparseHandle_t handle, cusparseOperation_t a_operation,
                    cusparseOperation_t b_operation, cusparseConstSpMatDescr_t a,
                    cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c,
                    cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan, std::size_t* size,
                    void* buffer);
void reuse_count(cusparseHandle_t handle, cusparseOperation_t a_operation,
                 cusparseOperation_t b_operation, cusparseConstSpMatDescr_t a,
                 cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c, cusparseSpGEMMAlg_t algorithm,
                 cusparseSpGEMMDescr_t plan, std::size_t* size2, void* buffer2, std::size_t* size3,
                 void* buffer3, std::size_t* size4, void* buffer4);
void reuse_copy(cusparseHandle_t handle, cusparseOperation_t a_operation,
                cusparseOperation_t b_operation, cusparseConstSpMatDescr_t a,
                cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c, cusparseSpGEMMAlg_t algorithm,
                cusparseSpGEMMDescr_t plan, std::size_t* size, void* buffer);
void reuse_compute(cusparseHandle_t handle, cusparseOperation_t a_operation,
                   cusparseOperation_t b_operation, const void* alpha, cusparseConstSpMatDescr_t a,
                   cusparseConstSpMatDescr_t b, const void* beta, cusparseSpMatDescr_t c,
                   cudaDataType compute, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan);

}  // namespace anywarp::sparse
