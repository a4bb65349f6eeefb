// cuBLAS's and cuBLASXt's matrix products against plain loops. Arguments: [SEED [CALLS]].
// reference.h has the tolerances.
#include <cublasXt.h>

#include "reference.h"

namespace {

cublasHandle_t handle;
cudaStream_t stream;
bool on_cpu;
constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;

struct Types {
  cublasComputeType_t compute;
  cudaDataType scale, input, output;
};

constexpr Types kTypes[]{
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_16F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_8I, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_8I, CUDA_C_32F},
    {CUBLAS_COMPUTE_32I, CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},
    {CUBLAS_COMPUTE_32F_PEDANTIC, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUBLAS_COMPUTE_32F_FAST_16BF, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F},
};

enum Form { kSingle, kArrays, kStrided };

struct Call {
  Form form;
  cublasOperation_t transa, transb;
  Shape shape;
  const void* alpha;
  const void* beta;
  Matrix &a, &b, &c;
};

template <class E, class Single, class Arrays, class Strided>
cublasStatus_t call_typed(const Call& call, Single single, Arrays arrays, Strided strided) {
  const auto& [form, transa, transb, shape, alpha, beta, a, b, c] = call;
  const auto [m, n, k, count] = shape;
  if (form == kSingle) {
    return single(handle, transa, transb, m, n, k, (const E*)alpha, (E*)a.device, a.leading,
                  (E*)b.device, b.leading, (const E*)beta, (E*)c.device, c.leading);
  }
  if (form == kArrays) {
    return arrays(handle, transa, transb, m, n, k, (const E*)alpha, (E**)a.pointers, a.leading,
                  (E**)b.pointers, b.leading, (const E*)beta, (E**)c.pointers, c.leading, count);
  }
  return strided(handle, transa, transb, m, n, k, (const E*)alpha, (E*)a.device, a.leading,
                 a.stride, (E*)b.device, b.leading, b.stride, (const E*)beta, (E*)c.device,
                 c.leading, c.stride, count);
}

template <class Single, class Arrays, class Strided>
cublasStatus_t call_ex(const Call& call, cublasComputeType_t compute, Single single, Arrays arrays,
                       Strided strided) {
  const auto& [form, transa, transb, shape, alpha, beta, a, b, c] = call;
  const auto [m, n, k, count] = shape;
  const cublasGemmAlgo_t algorithm = one_of({CUBLAS_GEMM_DEFAULT, CUBLAS_GEMM_DEFAULT_TENSOR_OP});
  if (form == kSingle) {
    return single(handle, transa, transb, m, n, k, alpha, a.device, a.type, a.leading, b.device,
                  b.type, b.leading, beta, c.device, c.type, c.leading, compute, algorithm);
  }
  if (form == kArrays) {
    return arrays(handle, transa, transb, m, n, k, alpha, a.pointers, a.type, a.leading, b.pointers,
                  b.type, b.leading, beta, c.pointers, c.type, c.leading, count, compute,
                  algorithm);
  }
  return strided(handle, transa, transb, m, n, k, alpha, a.device, a.type, a.leading, a.stride,
                 b.device, b.type, b.leading, b.stride, beta, c.device, c.type, c.leading, c.stride,
                 count, compute, algorithm);
}

template <class E, class Function>
cublasStatus_t call_mixed(const Call& call, Function function) {
  const auto& [form, transa, transb, shape, alpha, beta, a, b, c] = call;
  return function(handle, transa, transb, shape.m, shape.n, shape.k, (const E*)alpha, a.device,
                  a.type, a.leading, b.device, b.type, b.leading, (const E*)beta, c.device, c.type,
                  c.leading);
}

/// Through any of the functions that take these types.
cublasStatus_t call_some_function(const Call& call, int kind) {
  const Types& types = kTypes[kind];
  const bool is_64 = below(2) != 0;
#define TYPED(E, X)                                                                               \
  (is_64                                                                                          \
       ? call_typed<E>(call, cublas##X##_64, cublas##X##Batched_64, cublas##X##StridedBatched_64) \
       : call_typed<E>(call, cublas##X, cublas##X##Batched, cublas##X##StridedBatched))
#define MIXED(E, X) (is_64 ? call_mixed<E>(call, cublas##X##_64) : call_mixed<E>(call, cublas##X))
  if (below(3) != 0) {
    if (kind == 0) return TYPED(float, Sgemm);
    if (kind == 1) return TYPED(double, Dgemm);
    if (kind == 2) return below(2) ? TYPED(cuComplex, Cgemm) : TYPED(cuComplex, Cgemm3m);
    if (kind == 3) return TYPED(cuDoubleComplex, Zgemm);
    if (kind == 4) return TYPED(__half, Hgemm);
    if (types.compute == CUBLAS_COMPUTE_32F && call.form == kSingle)
      return types.scale == CUDA_R_32F ? MIXED(float, SgemmEx) : MIXED(cuComplex, CgemmEx);
  }
  if (is_64)
    return call_ex(call, types.compute, cublasGemmEx_64, cublasGemmBatchedEx_64,
                   cublasGemmStridedBatchedEx_64);
  return call_ex(
      call, types.compute, [](auto... all) { return cublasGemmEx(all...); },
      [](auto... all) { return cublasGemmBatchedEx(all...); },
      [](auto... all) { return cublasGemmStridedBatchedEx(all...); });
}

void compare_gemm(const Call& call, Number alpha, Number beta, double precision) {
  const auto [m, n, k, count] = call.shape;
  std::vector<Wanted> wanted =
      product_of(call.a, call.transa, call.b, call.transb, m, n, alpha == 0.0 ? 0 : k, precision);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Number old = beta == 0.0 ? 0 : beta * call.c.at(i / m / n, i % m, i / m % n);
    wanted[i] = {alpha * wanted[i].value + old,
                 std::abs(alpha) * wanted[i].error + precision * std::abs(old)};
  }
  compare("C", call.c, wanted);
}

void test_random_call(int number) {
  const int kind = below(std::size(kTypes));
  const Types& types = kTypes[kind];
  Shape shape = random_shape();
  const Form form = shape.count == 1 && below(4) != 0 ? kSingle : one_of({kArrays, kStrided});
  const auto [m, n, k, count] = shape;
  const cublasOperation_t transa = one_of({N, T, CUBLAS_OP_C}),
                          transb = one_of({N, T, CUBLAS_OP_C});
  // A GPU may need the pointers in an array to be aligned to 16 bytes.
  const auto gap_after = [&](int elements, int otherwise) {
    return form == kArrays && otherwise >= 0 ? -elements & 15 : otherwise;
  };
  const auto input = [&](cublasOperation_t operation, int rows, int columns) {
    if (operation != N) std::swap(rows, columns);
    // Bytes must be aligned to 4.
    const int padding = is_integer(types.input) ? 4 - rows % 4 : one_of({0, 0, 1, 8});
    return Matrix(types.input, rows, columns, padding, shape.count,
                  gap_after((rows + padding) * columns, one_of({0, 0, 4, -1})));
  };
  Matrix a = input(transa, m, k), b = input(transb, k, n);
  const int c_padding = one_of({0, 0, 3});
  Matrix c(types.output, m, n, c_padding, count, gap_after((m + c_padding) * n, one_of({0, 0, 5})));
  Matrix alpha(types.scale, 1), beta(types.scale, 1);
  alpha.set(one_of<Number>({0, 1, 1, -3, {2, -1}, {1.7, 0.3}}));
  beta.set(one_of<Number>({0, 0, 1, -2, {1.3, 0.6}}));
  // Some of NVIDIA's kernels read A all the same.
  if (alpha.at(0, 0) == 0.0 && on_cpu) a.spoil();
  if (beta.at(0, 0) == 0.0) c.spoil();
  if (form == kArrays) a.array(), b.array(), c.array();
  const bool is_on_device = below(3) == 0;
  // For some calls NVIDIA's library fetches the arrays of pointers, which it cannot do in a
  // capture.
  const bool is_captured = below(8) == 0 && (on_cpu || form != kArrays);
  std::snprintf(
      call_text, sizeof call_text,
      "call %d, types %d, form %d, operations %d %d, %d x %d x %d, %d of them, factors %g %g%s",
      number, kind, form, transa, transb, m, n, k, count, alpha.at(0, 0).real(),
      beta.at(0, 0).real(), is_on_device ? " on the device" : "");

  // The host's factors must be read during the call.
  alignas(16) char factors[2][16];
  std::memcpy(factors[0], alpha.host.data(), alpha.bytes);
  std::memcpy(factors[1], beta.host.data(), beta.bytes);
  const Call call{form,
                  transa,
                  transb,
                  shape,
                  is_on_device ? alpha.device : factors[0],
                  is_on_device ? beta.device : factors[1],
                  a,
                  b,
                  c};
  OK(cublasSetPointerMode(handle,
                          is_on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
  const int status = run_in(stream, is_captured, [&] {
    const cublasStatus_t result = call_some_function(call, kind);
    std::memset(factors, -1, sizeof factors);
    return result;
  });
  OK(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST));
  // NVIDIA's kernels do not cover every shape of bytes, nor every type with no terms.
  if (!on_cpu && (is_integer(types.input) || k == 0) && status == CUBLAS_STATUS_NOT_SUPPORTED)
    return;
  // A GPU may keep partial sums in C's type.
  const double precision = precision_of(types.compute, types.input, on_cpu) +
                           (on_cpu ? 0 : format_of(types.output).rounding);
  if (OK(status)) compare_gemm(call, alpha.at(0, 0), beta.at(0, 0), precision);
}

void test_groups(cudaDataType type) {
  std::snprintf(call_text, sizeof call_text, "groups of type %d", type);
  const cublasOperation_t transa[]{N, T}, transb[]{T, N};
  const int m[]{8, 24}, n[]{16, 8}, k[]{32, 40}, lda[]{8, 40}, ldb[]{16, 40}, sizes[]{2, 3};
  const float alpha[]{2, -1}, beta[]{0, 0.5};
  Matrix a[]{{type, 8, 32, 0, 2}, {type, 40, 24, 0, 3}},
      b[]{{type, 16, 32, 0, 2}, {type, 40, 8, 0, 3}};
  Matrix c[]{{type, 8, 16, 0, 2}, {type, 24, 8, 0, 3}};
  void** all;
  OK(cudaMalloc(&all, 15 * sizeof(void*)));
  void** next = all;
  for (Matrix* one : {a, a + 1, b, b + 1, c, c + 1}) {
    OK(cudaMemcpy(next, one->array(), one->count * sizeof(void*), cudaMemcpyDeviceToDevice));
    next += one->count;
  }
  OK(cudaDeviceSynchronize());
  if (type == CUDA_R_32F) {
    float** floats = reinterpret_cast<float**>(all);
    OK(cublasSgemmGroupedBatched(handle, transa, transb, m, n, k, alpha, floats, lda, floats + 5,
                                 ldb, beta, floats + 10, m, 2, sizes));
  } else {
    OK(cublasGemmGroupedBatchedEx(handle, transa, transb, m, n, k, alpha, all, type, lda, all + 5,
                                  type, ldb, beta, all + 10, type, m, 2, sizes,
                                  CUBLAS_COMPUTE_32F));
  }
  for (int g = 0; g < 2; ++g) {
    compare_gemm({kArrays,
                  transa[g],
                  transb[g],
                  {m[g], n[g], k[g], sizes[g]},
                  nullptr,
                  nullptr,
                  a[g],
                  b[g],
                  c[g]},
                 alpha[g], beta[g], precision_of(CUBLAS_COMPUTE_32F, type, on_cpu));
  }
  OK(cudaFree(all));
}

/// Sums beyond 2^24, which a float does not hold, through the form from before CUDA 11.
void test_long_integer_sums() {
  std::strcpy(call_text, "long sums of bytes");
  const int k = 5000, one = 1, zero = 0;
  Matrix a(CUDA_R_8I, k, 20), c(CUDA_R_32I, 20, 20);
  for (char& byte : a.host) byte = static_cast<char>(127 - below(3));
  a.upload();
  OK(cudaDeviceSynchronize());
  OK(cublasGemmEx(handle, T, N, 20, 20, k, &one, a.device, a.type, k, a.device, a.type, k, &zero,
                  c.device, c.type, 20, CUDA_R_32I, CUBLAS_GEMM_DEFAULT));
  compare("C", c, product_of(a, T, a, N, 20, 20, k, 0));
}

/// `anywarp check` must see that a product with beta = 0 writes memory without reading it.
void test_fresh_memory() {
  std::strcpy(call_text, "a result in fresh memory");
  Matrix a(CUDA_R_32F, 4, 4), c(CUDA_R_32F, 4, 4);
  const float one = 1, zero = 0;
  float *fresh, *x = reinterpret_cast<float*>(a.device);
  OK(cudaMalloc(&fresh, 2 * a.host.size()));
  OK(cudaDeviceSynchronize());
  OK(cublasSgemm(handle, N, N, 4, 4, 4, &one, x, 4, x, 4, &zero, fresh, 8));
  OK(cublasSgemm(handle, N, N, 4, 4, 4, &zero, fresh + 4, 8, fresh + 4, 8, &one, fresh, 8));
  OK(cudaMemcpy2DAsync(c.device, 16, fresh, 32, 16, 4, cudaMemcpyDeviceToDevice, stream));
  compare("C", c, product_of(a, N, a, N, 4, 4, 4, 0x1p-20));
  OK(cudaFree(fresh));
}

void test_refusals() {
  std::strcpy(call_text, "refusals");
  Matrix a(CUDA_R_32F, 20, 20), c(CUDA_R_32F, 20, 20);
  float *x = reinterpret_cast<float*>(a.device), *y = reinterpret_cast<float*>(c.device);
  const float one = 1;
  const auto sgemm = [&](cublasOperation_t transa, int m, int n, int k, int lda, int ldb, int ldc) {
    return cublasSgemm(handle, transa, N, m, n, k, &one, x, lda, x, ldb, &one, y, ldc);
  };
  STATUS(INVALID_VALUE, sgemm(N, -1, 4, 4, 4, 4, 4));
  STATUS(INVALID_VALUE, sgemm(N, 4, -1, 4, 4, 4, 4));
  STATUS(INVALID_VALUE, sgemm(N, 4, 4, -1, 4, 4, 4));
  STATUS(INVALID_VALUE, sgemm(N, 4, 4, 2, 3, 4, 4));
  STATUS(INVALID_VALUE, sgemm(T, 2, 4, 4, 3, 4, 4));
  STATUS(INVALID_VALUE, sgemm(N, 4, 4, 4, 4, 3, 4));
  STATUS(INVALID_VALUE, sgemm(N, 4, 4, 4, 4, 4, 3));
  STATUS(INVALID_VALUE, sgemm(CUBLAS_OP_CONJG, 4, 4, 4, 4, 4, 4));
  STATUS(NOT_INITIALIZED, cublasSgemm(nullptr, N, N, 4, 4, 4, &one, x, 4, x, 4, &one, y, 4));
  STATUS(INVALID_VALUE, cublasSgemm(handle, N, N, 4, 4, 4, &one, nullptr, 4, x, 4, &one, y, 4));
  STATUS(INVALID_VALUE, cublasSgemm(handle, N, N, 4, 4, 4, &one, x, 4, x, 4, &one, nullptr, 4));
  STATUS(INVALID_VALUE, cublasSgemm(handle, N, N, 4, 4, 4, nullptr, x, 4, x, 4, &one, y, 4));
  STATUS(INVALID_VALUE, cublasSgemmStridedBatched(handle, N, N, 4, 4, 4, &one, x, 4, 0, x, 4, 0,
                                                  &one, y, 4, 16, -1));
  const auto gemm_ex = [&](cudaDataType a_type, cudaDataType b_type, cudaDataType c_type,
                           cublasComputeType_t compute, int lda = 16) {
    return cublasGemmEx(handle, T, N, 4, 4, 16, &one, x, a_type, lda, x, b_type, 16, &one, y,
                        c_type, 4, compute, CUBLAS_GEMM_DEFAULT);
  };
  STATUS(NOT_SUPPORTED, gemm_ex(CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  STATUS(NOT_SUPPORTED, gemm_ex(CUDA_R_32F, CUDA_R_32F, CUDA_R_16F, CUBLAS_COMPUTE_32F));
  STATUS(NOT_SUPPORTED, gemm_ex(CUDA_R_16BF, CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_16F));
  STATUS(NOT_SUPPORTED, gemm_ex(CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 18));
  if (on_cpu)
    STATUS(NOT_SUPPORTED,
           cublasSgemm_64(handle, N, N, 1, 1, 1, &one, x, 1LL << 32, x, 1, &one, y, 1));
  EXPECT(c.download() == c.host);
}

/// A on the host, B on the device, and C in either place.
void test_xt() {
  std::strcpy(call_text, "cuBLASXt");
  cublasXtHandle_t xt;
  int device = 0, side = 0;
  OK(cublasXtCreate(&xt));
  OK(cublasXtDeviceSelect(xt, 1, &device));
  OK(cublasXtSetBlockDim(xt, 64));
  OK(cublasXtGetBlockDim(xt, &side));
  EXPECT(side == 64);
  const double alpha = 2, beta = -1;
  for (const bool is_on_host : {true, false}) {
    Matrix a(CUDA_R_64F, 70, 90), b(CUDA_R_64F, 70, 80), c(CUDA_R_64F, 90, 80, 2);
    std::vector<char> result = c.host;
    OK(cudaDeviceSynchronize());
    OK(cublasXtDgemm(xt, T, N, 90, 80, 70, &alpha, (double*)a.host.data(), 70, (double*)b.device,
                     70, &beta, (double*)(is_on_host ? result.data() : c.device), 92));
    if (is_on_host) OK(cudaMemcpy(c.device, result.data(), result.size(), cudaMemcpyHostToDevice));
    compare_gemm({kSingle, T, N, {90, 80, 70, 1}, &alpha, &beta, a, b, c}, alpha, beta, 0x1p-49);
  }
  OK(cublasXtDestroy(xt));
}

}  // namespace

int main(int argc, char** argv) {
  random_state = argc > 1 ? std::atoi(argv[1]) : 1;
  const int calls = argc > 2 ? std::atoi(argv[2]) : 1000;
  on_cpu = is_on_cpu();
  OK(cublasCreate(&handle));
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cublasSetStream(handle, stream));
  for (int number = 0; number < calls; ++number) {
    test_random_call(number);
    if (!OK(cudaDeviceSynchronize())) return finish();
  }
  test_groups(CUDA_R_32F);
  test_groups(CUDA_R_16BF);
  test_long_integer_sums();
  test_fresh_memory();
  test_refusals();
  test_xt();
  OK(cublasDestroy(handle));
  OK(cudaStreamDestroy(stream));
  return finish();
}
