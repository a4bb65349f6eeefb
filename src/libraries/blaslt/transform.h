// cublasLtMatrixTransform: C = alpha op(A) + beta op(B), where each has its own type and order.
#pragma once

#include "libraries/blaslt/descriptors.h"

namespace anywarp::blaslt {

void transform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t description,
               const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout, const void* beta,
               const void* b, cublasLtMatrixLayout_t b_layout, void* c,
               cublasLtMatrixLayout_t c_layout, cudaStream_t stream);

}  // namespace anywarp::blaslt
