#include "libraries/blas/gemm.h"

#include <vector>

#include "libraries/blas/gemm/combinations.h"

namespace anywarp::blas {
namespace {

products::Matrices gemm_operand(products::Matrices matrices, cublasOperation_t operation,
                                std::int64_t rows, std::int64_t columns) {
  require(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C);
  matrices.is_transposed = operation != CUBLAS_OP_N;
  matrices.is_conjugated = operation == CUBLAS_OP_C;
  require(matrices.leading >= std::max<std::int64_t>(1, matrices.is_transposed ? columns : rows));
  return matrices;
}

products::Matrices gemm_array(const char* name, const void* pointers, std::int64_t first,
                              cudaDataType type, std::int64_t leading) {
  return {name, static_cast<const void* const*>(pointers) + first, type, leading, 0, true};
}

/// There is one algorithm here, and all the names stand for it.
void require_gemm_algorithm(cublasGemmAlgo_t algorithm) {
  require(
      (algorithm >= CUBLAS_GEMM_DEFAULT && algorithm <= CUBLAS_GEMM_ALGO23) ||
      (algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
      algorithm == CUBLAS_GEMM_AUTOTUNE);
}

void submit_gemm(cublasHandle_t handle, const GemmArguments& arguments, const void* alpha,
                 const void* beta, cublasGemmAlgo_t algorithm) {
  const Handle& own = handle_of(handle);
  const CheckedGemm checked = check_gemm(arguments);
  require_gemm_algorithm(algorithm);
  if (arguments.m == 0 || arguments.n == 0 || arguments.count == 0) return;
  require(alpha != nullptr && beta != nullptr);
  const bool is_on_device = own.pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
  const products::Factor own_alpha(alpha, checked.scale, is_on_device);
  const products::Factor own_beta(beta, checked.scale, is_on_device);
  require(products::has_its_matrices(checked.product, own_alpha, own_beta));
  libraries::submit(own.stream, [=, product = checked.product](libraries::Work& work) {
    products::compute(work, product, own_alpha.get(work, "alpha"), own_beta.get(work, "beta"));
  });
}

}  // namespace

CheckedGemm check_gemm(const GemmArguments& arguments) {
  const auto& [transa, transb, m, n, k, a, b, c, count, compute] = arguments;
  require(m >= 0 && n >= 0 && k >= 0 && count >= 0);
  products::Product product{m,
                            n,
                            k,
                            count,
                            gemm_operand(a, transa, m, k),
                            gemm_operand(b, transb, k, n),
                            gemm_operand(c, CUBLAS_OP_N, m, n),
                            c};
  const auto combination = products::combination_of(compute, a.type, c.type);
  libraries::require(combination && a.type == b.type, CUBLAS_STATUS_NOT_SUPPORTED);
  product.arithmetic = combination->arithmetic;
  if (product.arithmetic == CUDA_R_32I) {
    // NVIDIA's kernels fetch four bytes at a time, and a program should learn that here too.
    const auto is_aligned = [](const products::Matrices& bytes) {
      return (bytes.leading | reinterpret_cast<std::intptr_t>(bytes.start)) % 4 == 0;
    };
    libraries::require(is_aligned(a) && is_aligned(b), CUBLAS_STATUS_NOT_SUPPORTED);
  }
  products::require_32_bit_sizes(product);
  return {product, combination->scale};
}

void gemm_ex(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
             std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha, const void* a,
             cudaDataType a_type, std::int64_t lda, const void* b, cudaDataType b_type,
             std::int64_t ldb, const void* beta, void* c, cudaDataType c_type, std::int64_t ldc,
             cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  gemm_strided_ex(handle, transa, transb, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0,
                  beta, c, c_type, ldc, 0, 1, compute, algorithm);
}

void gemm_batched_ex(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                     std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                     const void* a, cudaDataType a_type, std::int64_t lda, const void* b,
                     cudaDataType b_type, std::int64_t ldb, const void* beta, const void* c,
                     cudaDataType c_type, std::int64_t ldc, std::int64_t count,
                     cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  submit_gemm(handle,
              {transa, transb, m, n, k, gemm_array("Aarray", a, 0, a_type, lda),
               gemm_array("Barray", b, 0, b_type, ldb), gemm_array("Carray", c, 0, c_type, ldc),
               count, compute},
              alpha, beta, algorithm);
}

void gemm_strided_ex(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                     std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                     const void* a, cudaDataType a_type, std::int64_t lda, std::int64_t stride_a,
                     const void* b, cudaDataType b_type, std::int64_t ldb, std::int64_t stride_b,
                     const void* beta, void* c, cudaDataType c_type, std::int64_t ldc,
                     std::int64_t stride_c, std::int64_t count, cublasComputeType_t compute,
                     cublasGemmAlgo_t algorithm) {
  const products::Matrices left{"A", a, a_type, lda, stride_a};
  const products::Matrices right{"B", b, b_type, ldb, stride_b};
  const products::Matrices result{"C", c, c_type, ldc, stride_c};
  submit_gemm(handle, {transa, transb, m, n, k, left, right, result, count, compute}, alpha, beta,
              algorithm);
}

template <class Int>
void gemm_grouped_ex(cublasHandle_t handle, const cublasOperation_t* transa,
                     const cublasOperation_t* transb, const Int* m, const Int* n, const Int* k,
                     const void* alpha, const void* a, cudaDataType a_type, const Int* lda,
                     const void* b, cudaDataType b_type, const Int* ldb, const void* beta,
                     const void* c, cudaDataType c_type, const Int* ldc, Int groups,
                     const Int* sizes, cublasComputeType_t compute) {
  const Handle& own = handle_of(handle);
  require(groups >= 0);
  if (groups == 0) return;
  require(transa && transb && m && n && k && alpha && lda && ldb && beta && ldc && sizes);
  libraries::require(own.pointer_mode == CUBLAS_POINTER_MODE_HOST, CUBLAS_STATUS_NOT_SUPPORTED);
  struct Group {
    products::Product product;
    products::Number alpha;
    products::Number beta;
  };
  std::vector<Group> all;
  std::int64_t first = 0;
  for (Int group = 0; group < groups; first += sizes[group++]) {
    const CheckedGemm checked =
        check_gemm({transa[group], transb[group], m[group], n[group], k[group],
                    gemm_array("Aarray", a, first, a_type, lda[group]),
                    gemm_array("Barray", b, first, b_type, ldb[group]),
                    gemm_array("Carray", c, first, c_type, ldc[group]), sizes[group], compute});
    const auto factor = [&](const void* factors) {
      const std::int64_t offset = group * products::bytes_in(checked.scale);
      return products::read_number(static_cast<const std::byte*>(factors) + offset, checked.scale);
    };
    all.push_back({checked.product, factor(alpha), factor(beta)});
  }
  libraries::submit(own.stream, [all = std::move(all)](libraries::Work& work) {
    for (const Group& group : all) products::compute(work, group.product, group.alpha, group.beta);
  });
}

template decltype(gemm_grouped_ex<int>) gemm_grouped_ex<int>;
template decltype(gemm_grouped_ex<std::int64_t>) gemm_grouped_ex<std::int64_t>;

}  // namespace anywarp::blas
