#include "libraries/blas/gemm/combinations.h"

namespace anywarp::products {
namespace {

struct Row {
  cublasComputeType_t compute;
  cudaDataType input;
  cudaDataType output;
  Combination combination;
};

constexpr Combination kFloats{CUDA_R_32F, CUDA_R_32F};
constexpr Combination kComplexFloats{CUDA_C_32F, CUDA_C_32F};
constexpr Row kRows[]{
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, kFloats},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, kFloats},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, kFloats},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, kFloats},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F, kFloats},
    {CUBLAS_COMPUTE_32F, CUDA_R_8I, CUDA_R_32F, kFloats},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, kComplexFloats},
    {CUBLAS_COMPUTE_32F, CUDA_C_8I, CUDA_C_32F, kComplexFloats},
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, {CUDA_R_16F, CUDA_R_32F}},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, {CUDA_R_64F, CUDA_R_64F}},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, {CUDA_C_64F, CUDA_C_64F}},
    {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, {CUDA_R_32I, CUDA_R_32I}},
};

/// The others only allow or forbid shortcuts, and the CPU takes none. Before CUDA 11 a data type
/// stood here, and NVIDIA's library still takes one.
std::optional<cublasComputeType_t> plain_form_of(int compute) {
  switch (compute) {
    case CUDA_R_16F:
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return CUBLAS_COMPUTE_16F;
    case CUDA_R_32F:
    case CUDA_C_32F:
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      return CUBLAS_COMPUTE_32F;
    case CUDA_R_64F:
    case CUDA_C_64F:
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
    case CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT:
      return CUBLAS_COMPUTE_64F;
    case CUDA_R_32I:
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return CUBLAS_COMPUTE_32I;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Combination> combination_of(int compute, cudaDataType input, cudaDataType output) {
  const std::optional<cublasComputeType_t> plain = plain_form_of(compute);
  for (const Row& row : kRows)
    if (row.compute == plain && row.input == input && row.output == output) return row.combination;
  return std::nullopt;
}

}  // namespace anywarp::products
