#include "libraries/blaslt/layouts.h"

#include <climits>
#include <utility>

namespace anywarp::blaslt {

cudaDataType type_of(std::int64_t value) {
  require_support(value >= 0 && value <= CUDA_R_8F_E5M2 && value != CUDA_R_64I &&
                  products::bytes_in(static_cast<cudaDataType>(value)) != 0);
  return static_cast<cudaDataType>(value);
}

Operand operand_of(const char* name, cublasLtMatrixLayout_t layout, int operation) {
  const Layout& own = described_by(layout);
  require(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C);
  require_support(own.order >= CUBLASLT_ORDER_COL && own.order <= CUBLASLT_ORDER_COL32_2R_4R4);
  require(own.batch_mode == CUBLASLT_BATCH_MODE_STRIDED ||
          own.batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY);
  require(own.count >= 0);
  if (own.order > CUBLASLT_ORDER_ROW) libraries::unsupported("a tiled order such as COL32");
  if (own.plane_offset != 0) libraries::unsupported("a planar complex matrix");
  if (own.rows > INT_MAX || own.columns > INT_MAX || own.leading > INT_MAX)
    libraries::unsupported("a size or leading dimension of 2^31 or more");
  const bool is_by_rows = own.order == CUBLASLT_ORDER_ROW;
  Operand operand{{.name = name,
                   .type = type_of(own.type),
                   .leading = own.leading,
                   .stride = own.stride,
                   .is_array = own.batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY,
                   .is_transposed = is_by_rows != (operation != CUBLAS_OP_N),
                   .is_conjugated = operation == CUBLAS_OP_C},
                  static_cast<std::int64_t>(own.rows),
                  static_cast<std::int64_t>(own.columns),
                  own.count};
  if (operation != CUBLAS_OP_N) std::swap(operand.rows, operand.columns);
  return operand;
}

void require_leading(const Operand& operand) {
  const products::Matrices& matrices = operand.matrices;
  require(matrices.leading >= (matrices.is_transposed ? operand.columns : operand.rows));
}

}  // namespace anywarp::blaslt
