// The queries for algorithms. The CPU has one, which does every product and needs no workspace.
#pragma once

#include "libraries/blaslt/descriptors.h"

namespace anywarp::blaslt {

void choose_algorithms(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                       cublasLtMatrixLayout_t d, cublasLtMatmulPreference_t preference, int wanted,
                       cublasLtMatmulHeuristicResult_t* results, int* found);
void list_algorithms(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                     cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d, int wanted,
                     int* ids, int* found);
void initialise_algorithm(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                          cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d, int id,
                          cublasLtMatmulAlgo_t* algorithm);
void check_algorithm(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                     cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                     cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t* algorithm,
                     cublasLtMatmulHeuristicResult_t* result);
void get_capability(const cublasLtMatmulAlgo_t* algorithm, int attribute, void* buffer,
                    std::size_t bytes, std::size_t* written);
void configure_algorithm(cublasLtMatmulAlgo_t* algorithm, int attribute, const void* buffer,
                         std::size_t bytes);

/// With one algorithm there is nothing to cache, so the capacity is only remembered.
void set_cache_capacity(std::size_t capacity);
void get_cache_capacity(std::size_t* capacity);

}  // namespace anywarp::blaslt
