// From a layout to the matrices that a product takes.
#pragma once

#include "libraries/blas/gemm/matrices.h"
#include "libraries/blaslt/descriptors.h"

namespace anywarp::blaslt {

/// As the operation sees it, after the transposition.
struct Operand {
  products::Matrices matrices;  ///< with no address yet
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t count;
};

/// Refuses a value that names no type which a product takes.
cudaDataType type_of(std::int64_t value);

Operand operand_of(const char* name, cublasLtMatrixLayout_t layout, int operation = CUBLAS_OP_N);

void require_leading(const Operand& operand);

}  // namespace anywarp::blaslt
