#include "libraries/blaslt/matmul.h"

#include <algorithm>

#include "libraries/blas/gemm/combinations.h"
#include "libraries/blaslt/epilogue.h"
#include "libraries/blaslt/handle.h"
#include "libraries/blaslt/layouts.h"

namespace anywarp::blaslt {
namespace {

constexpr std::uint32_t kUsesBias = kBias | kGradientOfBias | kSumsOfA | kSumsOfB;

constexpr std::uint32_t kEpilogues[]{0,
                                     kBias,
                                     kRelu,
                                     kRelu | kBias,
                                     kRelu | kAux,
                                     kRelu | kAux | kBias,
                                     kGelu,
                                     kGelu | kBias,
                                     kGelu | kAux,
                                     kGelu | kAux | kBias,
                                     kReluGradient | kAux,
                                     kReluGradient | kAux | kGradientOfBias,
                                     kGeluGradient | kAux,
                                     kGeluGradient | kAux | kGradientOfBias,
                                     kSumsOfA,
                                     kSumsOfB};
/// CUBLASLT_EPILOGUE_DEFAULT has a bit too, which does nothing.
constexpr std::uint32_t kAnyPart = ~std::uint32_t{CUBLASLT_EPILOGUE_DEFAULT};

bool is_wide_float(cudaDataType type) {
  return type == CUDA_R_32F || type == CUDA_R_16F || type == CUDA_R_16BF;
}

bool has_real_sums(const Matmul& call) {
  return call.product.arithmetic == CUDA_R_32F || call.product.arithmetic == CUDA_R_64F;
}

void check_factors(const Matmul& call) {
  const Operation& operation = call.operation;
  require(operation.pointer_mode >= CUBLASLT_POINTER_MODE_HOST &&
          operation.pointer_mode <= CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST);
  if (call.has_alpha_vector() && !has_real_sums(call))
    libraries::unsupported("a vector of integer or complex factors");
  const auto is_single = [](const Scale& scale) {
    return scale.mode == CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F;
  };
  if (!(is_single(operation.a_scale) || call.has_scale_vectors()) ||
      !is_single(operation.c_scale) || !is_single(operation.d_scale) ||
      !is_single(operation.aux_scale) || operation.d_out_scale.pointer != nullptr)
    libraries::unsupported("a scale for each block of a matrix");
  require(operation.a_scale.mode == operation.b_scale.mode);
  require_support(!call.has_scale_vectors() || !call.has_alpha_vector());
  const bool is_scaled = operation.a_scale.pointer || operation.b_scale.pointer ||
                         operation.c_scale.pointer || operation.aux_scale.pointer ||
                         operation.aux_amax;
  require(!(operation.d_scale.pointer || operation.d_amax) ||
          products::is_fp8(call.product.d.type));
  require(!(is_scaled || call.has_scale_vectors()) || products::is_fp8(call.product.a.type));
}

cudaDataType bias_type_of(const Matmul& call) {
  const products::Product& product = call.product;
  const bool has_fp8 = products::is_fp8(product.a.type);
  const cudaDataType type = has_fp8 ? (product.c.type == CUDA_R_16F ? CUDA_R_16F : CUDA_R_16BF)
                            : product.d.type == CUDA_R_8I ? CUDA_R_32F
                                                          : product.d.type;
  const int chosen = call.operation.bias_type;
  libraries::require(chosen == Operation::kDefaultType || chosen == type,
                     has_fp8 ? CUBLAS_STATUS_NOT_SUPPORTED : CUBLAS_STATUS_INVALID_VALUE);
  return type;
}

cudaDataType aux_type_of(const Matmul& call) {
  const cudaDataType d = call.product.d.type;
  const int chosen = call.operation.aux_type;
  if (chosen == Operation::kDefaultType) return d;
  require(chosen == d || chosen == call.product.c.type ||
          (chosen == CUDA_R_8F_E4M3 && products::is_fp8(call.product.a.type)));
  return static_cast<cudaDataType>(chosen);
}

void check_epilogue(Matmul& call) {
  const Operation& operation = call.operation;
  const products::Product& product = call.product;
  require(std::ranges::count(kEpilogues, operation.epilogue & kAnyPart) != 0);
  require_support(!call.has(kAnyPart) || has_real_sums(call));
  if (call.has(kGradientOfBias) && products::bytes_in(product.d.type) == 1)
    libraries::unsupported("the gradient of a bias with a D of 8 bits");
  if (call.has(kUsesBias)) {
    call.bias = {"the bias", operation.bias, bias_type_of(call),
                 call.has(kSumsOfB) ? product.n : product.m, operation.bias_stride};
  }
  if (!call.has(kAux)) return;
  // A query for algorithms may come before the matrix is described.
  require(operation.aux_leading >= product.m || operation.aux == nullptr);
  if (call.has(kRelu | kReluGradient)) {
    constexpr std::int64_t kMaskMultiple = 128;
    require(operation.aux_leading % kMaskMultiple == 0 &&
            operation.aux_stride % kMaskMultiple == 0);
    call.aux = {"the ReLU mask", operation.aux, CUDA_R_8I, operation.aux_leading / 8,
                operation.aux_stride / 8};
  } else {
    call.aux = {"the auxiliary matrix", operation.aux, aux_type_of(call), operation.aux_leading,
                operation.aux_stride};
  }
}

/// D stored by rows is its transpose stored by columns, and that is the product of B's with A's.
void transpose(Matmul& call) {
  require_support(!call.has(kAnyPart) && !call.has_alpha_vector() && !call.has_scale_vectors());
  const products::Product& old = call.product;
  call.product = {old.n,
                  old.m,
                  old.k,
                  old.count,
                  old.b.transposed(),
                  old.a.transposed(),
                  old.c.transposed(),
                  old.d.transposed(),
                  old.arithmetic};
  call.is_transposed = true;
}

}  // namespace

cudaDataType arithmetic_of(int compute, cudaDataType scale, cudaDataType a, cudaDataType b,
                           cudaDataType c, cudaDataType d) {
  using products::is_fp8;
  if (is_fp8(a) && is_fp8(b)) {
    require_support(compute != CUBLAS_COMPUTE_32F_PEDANTIC &&
                    products::combination_of(compute, CUDA_R_32F, CUDA_R_32F) &&
                    (a == CUDA_R_8F_E4M3 || b == CUDA_R_8F_E4M3) && is_wide_float(c) &&
                    (d == c || ((d == a || d == b) && c != CUDA_R_32F)));
    require(scale == CUDA_R_32F);
    return CUDA_R_32F;
  }
  require(a == b);
  require_support(c == d);
  // Bytes may also be scaled by a float, and rounded to bytes again.
  const auto combination = d == CUDA_R_8I && products::combination_of(compute, a, CUDA_R_32I)
                               ? products::Combination{CUDA_R_32F, CUDA_R_32F}
                               : products::combination_of(compute, a, d);
  require_support(combination.has_value());
  require(combination->scale == scale);
  return combination->arithmetic;
}

Matmul check_matmul(cublasLtMatmulDesc_t operation, cublasLtMatrixLayout_t a_layout,
                    cublasLtMatrixLayout_t b_layout, cublasLtMatrixLayout_t c_layout,
                    cublasLtMatrixLayout_t d_layout) {
  const Operation& own = described_by(operation);
  Operand a = operand_of("A", a_layout, own.transa), b = operand_of("B", b_layout, own.transb);
  Operand c = operand_of("C", c_layout, own.transc), d = operand_of("D", d_layout);
  require(a.rows == d.rows && b.columns == d.columns && a.columns == b.rows && c.rows == d.rows &&
          c.columns == d.columns);
  for (Operand* operand : {&a, &b, &c, &d}) {
    // A leading dimension of 0 gives C one column for all.
    if (operand != &c || c.matrices.leading != 0) require_leading(*operand);
    require(operand->count == d.count);
  }
  require_support(own.transc == CUBLAS_OP_N && own.fill_mode == CUBLAS_FILL_MODE_FULL);
  require(c.matrices.is_transposed == d.matrices.is_transposed);
  const cudaDataType scale_type = type_of(own.scale_type);
  const cudaDataType arithmetic = arithmetic_of(own.compute, scale_type, a.matrices.type,
                                                b.matrices.type, c.matrices.type, d.matrices.type);

  Matmul call{.operation = own,
              .scale_type = scale_type,
              .product = {d.rows, d.columns, a.columns, d.count, a.matrices, b.matrices, c.matrices,
                          d.matrices, arithmetic}};
  check_factors(call);
  check_epilogue(call);
  if (d.matrices.is_transposed) transpose(call);
  return call;
}

void matmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha,
            const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
            cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
            cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
            const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/,
            std::size_t /*workspace_bytes*/, cudaStream_t stream) {
  require_handle(handle);
  Matmul call = check_matmul(operation, a_layout, b_layout, c_layout, d_layout);
  products::Product& product = call.product;
  if (product.m == 0 || product.n == 0 || product.count == 0) return;
  product.a.start = call.is_transposed ? b : a;
  product.b.start = call.is_transposed ? a : b;
  product.c.start = c;
  product.d.start = d;
  require(c != d || product.c.leading == product.d.leading);

  const int mode = call.operation.pointer_mode;
  const bool has_beta = mode != CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO;
  require(alpha != nullptr && (beta != nullptr || !has_beta));
  require(!call.has(kUsesBias) || call.bias.start != nullptr);
  require_support(!call.has(kAux) || call.aux.start != nullptr);
  require(!call.has_scale_vectors() ||
          (call.operation.a_scale.pointer != nullptr && call.operation.b_scale.pointer != nullptr));
  const void* alphas = call.has_alpha_vector() ? alpha : nullptr;
  const void* betas = mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR ? beta : nullptr;
  const auto factor = [&](const void* pointer, const void* vector) {
    if (vector != nullptr) return products::Factor(1);
    return products::Factor(pointer, call.scale_type, mode == CUBLASLT_POINTER_MODE_DEVICE);
  };
  const products::Factor own_alpha = factor(alpha, alphas);
  const products::Factor own_beta = has_beta ? factor(beta, betas) : products::Factor(0);
  require(products::has_its_matrices(product, own_alpha, own_beta));
  libraries::submit(stream, [=](libraries::Work& work) {
    run_matmul(work, call,
               {own_alpha.get(work, "alpha"), own_beta.get(work, "beta"), alphas, betas});
  });
}

}  // namespace anywarp::blaslt
