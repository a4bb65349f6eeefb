// cublasLtMatmul, and the checks that the queries for algorithms share with it.
#pragma once

#include "libraries/blas/gemm/product.h"
#include "libraries/blaslt/descriptors.h"

namespace anywarp::blaslt {

/// The bits that the values of cublasLtEpilogue_t are made of.
enum EpiloguePart : std::uint32_t {
  kRelu = 2,
  kBias = 4,
  kReluGradient = 8,
  kGradientOfBias = 16,
  kGelu = 32,
  kGeluGradient = 64,
  kAux = 128,
  kSumsOfA = 256,
  kSumsOfB = 512,
};

/// A call that has been checked.
struct Matmul {
  Operation operation;
  cudaDataType scale_type;
  products::Product product;
  bool is_transposed = false;  ///< D is stored by rows, so `product` is that of the transposes
  products::Matrices bias;
  products::Matrices aux;  ///< for ReLU, bytes that each hold the bits of 8 rows

  [[nodiscard]] bool has(std::uint32_t parts) const { return (operation.epilogue & parts) != 0; }
  [[nodiscard]] bool has_alpha_vector() const {
    return operation.pointer_mode >= CUBLASLT_POINTER_MODE_DEVICE_VECTOR;
  }
  [[nodiscard]] bool has_scale_vectors() const {
    return operation.a_scale.mode == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F;
  }
};

/// The type of the sums. Refuses types that do not go together.
cudaDataType arithmetic_of(int compute, cudaDataType scale, cudaDataType a, cudaDataType b,
                           cudaDataType c, cudaDataType d);

/// The result lacks the addresses of A, B, C and D.
Matmul check_matmul(cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a,
                    cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d);

void matmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha,
            const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
            cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
            cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
            const cublasLtMatmulAlgo_t* algorithm, void* workspace, std::size_t workspace_bytes,
            cudaStream_t stream);

}  // namespace anywarp::blaslt
