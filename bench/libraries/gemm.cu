// flags: -lcublas -lcublasLt -I{build}/src/libraries/openblas/scipy_openblas32/include
// cuBLAS's matrix products, each with its wait, against the same OpenBLAS called directly with its
// own threads. The peer always multiplies floats, and has no epilogue. The argument is the build
// folder.
#include <cblas.h>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <vector>

namespace {

#define REQUIRE(condition)                                               \
  if (!(condition)) {                                                    \
    std::fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition); \
    std::exit(1);                                                        \
  }

/// C (m by n) is A^T B or A B, for each of `count` members.
struct Case {
  const char* name;
  int m, n, k, count;
  bool is_transposed = false;
  bool has_gelu = false;
};

cublasHandle_t handle;
decltype(&scipy_cblas_sgemm) peer_sgemm;
decltype(&scipy_cblas_sgemv) peer_sgemv;

/// From a copy of the file, since the loader would give us cuBLAS's instance, which has no threads.
void load_peer(const std::filesystem::path& file) {
  const std::filesystem::path copy =
      std::filesystem::temp_directory_path() / ("openblas-peer-" + std::to_string(getpid()));
  std::filesystem::copy_file(file, copy);
  void* library = dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL);
  std::filesystem::remove(copy);
  REQUIRE(library != nullptr);
  peer_sgemm = reinterpret_cast<decltype(peer_sgemm)>(dlsym(library, "scipy_cblas_sgemm"));
  peer_sgemv = reinterpret_cast<decltype(peer_sgemv)>(dlsym(library, "scipy_cblas_sgemv"));
}

/// The best time of a call, over a third of a second. Short calls are timed in groups.
template <class Call>
double best_ms(Call call) {
  using Clock = std::chrono::steady_clock;
  // The other side's threads spin for a while after their work, and must not take our cores.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  double best = INFINITY, total = 0;
  for (int round = 0, calls = 1; round < 4 || total < 300; ++round) {
    const Clock::time_point start = Clock::now();
    for (int i = 0; i < calls; ++i) call();
    const double ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
    best = std::min(best, ms / calls);
    total += ms;
    if (ms < 0.5) calls *= 2;
  }
  return best;
}

/// Every type holds these, and a float their products' sums, so both sides must agree exactly.
std::vector<float> small_integers(std::size_t count) {
  static unsigned state = 1;
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<int>((state = state * 1664525 + 1) >> 30) - 2;
  return values;
}

template <class T>
T* upload(const std::vector<float>& values) {
  const std::vector<T> converted(values.begin(), values.end());
  T* device;
  REQUIRE(cudaMalloc(&device, values.size() * sizeof(T)) == 0);
  REQUIRE(cudaMemcpy(device, converted.data(), values.size() * sizeof(T), cudaMemcpyDefault) == 0);
  return device;
}

cublasStatus_t multiply_with_gelu(const Case& one, cudaDataType type, const void* a, const void* b,
                                  void* c) {
  const float alpha = 1, beta = 0;
  const int transpose = CUBLAS_OP_T, epilogue = CUBLASLT_EPILOGUE_GELU;
  cublasLtMatmulDescOpaque_t operation;
  cublasLtMatrixLayoutOpaque_t la, lb, lc;
  cublasLtMatmulDescInit(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_TRANSA, &transpose, sizeof(int));
  cublasLtMatmulDescSetAttribute(&operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof(int));
  cublasLtMatrixLayoutInit(&la, type, one.k, one.m, one.k);
  cublasLtMatrixLayoutInit(&lb, type, one.k, one.n, one.k);
  cublasLtMatrixLayoutInit(&lc, type, one.m, one.n, one.m);
  return cublasLtMatmul(reinterpret_cast<cublasLtHandle_t>(handle), &operation, &alpha, a, &la, b,
                        &lb, &beta, c, &lc, c, &lc, nullptr, nullptr, 0, nullptr);
}

template <class T>
void measure(cudaDataType type, const Case& one) {
  const int m = one.m, n = one.n, k = one.k, count = one.count, lda = one.is_transposed ? k : m;
  const std::vector<float> a = small_integers(m * k * count), b = small_integers(k * n * count);
  std::vector<float> c(m * n * count);
  T *da = upload<T>(a), *db = upload<T>(b), *dc = upload<T>(c);
  const float alpha = 1, beta = 0;

  const double ours = best_ms([&] {
    const cublasStatus_t status =
        one.has_gelu ? multiply_with_gelu(one, type, da, db, dc)
                     : cublasGemmStridedBatchedEx(
                           handle, one.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, m, n,
                           k, &alpha, da, type, lda, m * k, db, type, k, k * n, &beta, dc, type, m,
                           m * n, count, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    REQUIRE(status == 0 && cudaStreamSynchronize(nullptr) == 0);
  });
  const double peer = best_ms([&] {
    if (n == 1 && one.is_transposed)
      return peer_sgemv(CblasColMajor, CblasTrans, k, m, 1, a.data(), k, b.data(), 1, 0, c.data(),
                        1);
    for (int i = 0; i < count; ++i) {
      peer_sgemm(CblasColMajor, one.is_transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, m, n,
                 k, 1, &a[i * m * k], lda, &b[i * k * n], k, 0, &c[i * m * n], m);
    }
  });

  std::vector<T> result(c.size());
  REQUIRE(cudaMemcpy(result.data(), dc, c.size() * sizeof(T), cudaMemcpyDefault) == 0);
  for (std::size_t i = 0; i < c.size(); ++i) {
    // Far from 0, GELU changes nothing of a positive number.
    if (!one.has_gelu || c[i] > 8)
      REQUIRE(static_cast<float>(result[i]) == static_cast<float>(T(c[i])));
  }
  for (T* device : {da, db, dc}) cudaFree(device);
  std::printf("%s_ms %.6f\n%s_peer_ms %.6f\n", one.name, ours, one.name, peer);
}

}  // namespace

int main(int argc, char** argv) {
  REQUIRE(argc == 2);
  REQUIRE(cublasCreate(&handle) == 0);
  load_peer(std::filesystem::path(argv[1]) / "lib/anywarp/openblas.so");
  measure<float>(CUDA_R_32F, {"gemm_f32_2048", 2048, 2048, 2048, 1});
  measure<__half>(CUDA_R_16F, {"gemm_f16_2048", 2048, 2048, 2048, 1});
  measure<__nv_bfloat16>(CUDA_R_16BF, {"gemm_bf16_2048", 2048, 2048, 2048, 1});
  measure<float>(CUDA_R_32F, {"gemm_f32_256", 256, 256, 256, 1});
  measure<float>(CUDA_R_32F, {"gemm_f32_4", 4, 4, 4, 1});
  measure<float>(CUDA_R_32F, {"batch_f32_10000_of_8", 8, 8, 8, 10000});
  // A language model's shapes: attention's scores, weights times a few tokens, and a whole layer.
  measure<__half>(CUDA_R_16F, {"batch_f16_48_of_256x256x64", 256, 256, 64, 48, true});
  measure<__half>(CUDA_R_16F, {"gemm_f16_4096x1x4096", 4096, 1, 4096, 1, true});
  measure<__half>(CUDA_R_16F, {"gemm_f16_4096x16x4096", 4096, 16, 4096, 1, true});
  measure<__nv_bfloat16>(CUDA_R_16BF, {"gelu_bf16_3072x1024x768", 3072, 1024, 768, 1, true, true});
  cublasDestroy(handle);
}
