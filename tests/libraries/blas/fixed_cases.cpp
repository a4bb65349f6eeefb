// Settings, copies, bad arguments and corners of arithmetic.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "trial.h"

#define EXPECT(...) ((__VA_ARGS__) ? void() : report("line %d: %s", __LINE__, #__VA_ARGS__))
#define GIVES(status, ...) \
  expect_status(__LINE__, #__VA_ARGS__, __VA_ARGS__, CUBLAS_STATUS_##status)

namespace {

constexpr auto kN = CUBLAS_OP_N;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER;
constexpr auto kLeft = CUBLAS_SIDE_LEFT;
constexpr auto kNonUnit = CUBLAS_DIAG_NON_UNIT;
constexpr int kCount = 64;

void expect_status(int line, const char* call, cublasStatus_t got, cublasStatus_t want) {
  if (got != want) report("line %d: %s gives %s", line, call, cublasGetStatusName(got));
}

std::vector<float> counting() {
  std::vector<float> values(kCount);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

std::vector<float> contents(const float* device) {
  std::vector<float> values(kCount);
  GIVES(SUCCESS, cublasGetVector(kCount, sizeof(float), device, 1, values.data(), 1));
  return values;
}

void put(float* device, const std::vector<float>& values) {
  GIVES(SUCCESS, cublasSetVector_64(values.size(), sizeof(float), values.data(), 1, device, 1));
}

template <class T>
void expect_kept(cublasStatus_t (*set)(cublasHandle_t, T),
                 cublasStatus_t (*get)(cublasHandle_t, T*), T at_first, T other) {
  cublasHandle_t handle = nullptr;
  GIVES(SUCCESS, cublasCreate(&handle));
  T value = other;
  GIVES(SUCCESS, get(handle, &value));
  EXPECT(value == at_first);
  GIVES(SUCCESS, set(handle, other));
  GIVES(SUCCESS, get(handle, &value));
  EXPECT(value == other);
  GIVES(NOT_INITIALIZED, set(nullptr, other));
  GIVES(SUCCESS, cublasDestroy(handle));
}

void settings(cublasHandle_t h, float* device) {
  expect_kept<cudaStream_t>(cublasSetStream, cublasGetStream, nullptr, cudaStreamPerThread);
  expect_kept(cublasSetPointerMode, cublasGetPointerMode, CUBLAS_POINTER_MODE_HOST,
              CUBLAS_POINTER_MODE_DEVICE);
  expect_kept(cublasSetMathMode, cublasGetMathMode, CUBLAS_DEFAULT_MATH,
              CUBLAS_TF32_TENSOR_OP_MATH);
  expect_kept(cublasSetAtomicsMode, cublasGetAtomicsMode, CUBLAS_ATOMICS_NOT_ALLOWED,
              CUBLAS_ATOMICS_ALLOWED);
  expect_kept(cublasSetSmCountTarget, cublasGetSmCountTarget, 0, 1);
  expect_kept(cublasSetEmulationStrategy, cublasGetEmulationStrategy,
              CUBLAS_EMULATION_STRATEGY_DEFAULT, CUBLAS_EMULATION_STRATEGY_EAGER);
  GIVES(INVALID_VALUE, cublasSetSmCountTarget(h, -1));
  GIVES(NOT_INITIALIZED, cublasSetWorkspace(nullptr, device, 64));
  int version = 0, major = 0;
  GIVES(SUCCESS, cublasGetVersion(h, &version));
  GIVES(SUCCESS, cublasGetProperty(MAJOR_VERSION, &major));
  EXPECT(major >= 12 && version / 10000 == major);
  EXPECT(std::strcmp(cublasGetStatusName(CUBLAS_STATUS_ALLOC_FAILED),
                     "CUBLAS_STATUS_ALLOC_FAILED") == 0);
}

void logging(cublasHandle_t h, float* device) {
  static std::string log;
  const cublasLogCallback keep = [](const char* message) { log += message; };
  cublasLogCallback callback = nullptr;
  GIVES(SUCCESS, cublasLoggerConfigure(1, 0, 0, nullptr));
  GIVES(SUCCESS, cublasSetLoggerCallback(keep));
  GIVES(SUCCESS, cublasGetLoggerCallback(&callback));
  EXPECT(callback == keep);
  GIVES(SUCCESS, cublasScopy(h, 0, device, 1, device, 1));
  GIVES(SUCCESS, cublasLoggerConfigure(0, 0, 0, nullptr));
  GIVES(SUCCESS, cublasSswap(h, 0, device, 1, device, 1));
  GIVES(SUCCESS, cublasSetLoggerCallback(nullptr));
  EXPECT(log.find("cublasScopy") != std::string::npos &&
         log.find("cublasSswap") == std::string::npos);
}

void copies(float* device) {
  const std::vector<float> host = counting();
  put(device, std::vector<float>(kCount));
  GIVES(SUCCESS, cublasSetMatrix(2, 2, sizeof(float), host.data(), 5, device, 3));
  GIVES(SUCCESS, cublasSetVectorAsync(2, sizeof(float), &host[20], 3, device + 5, 2, nullptr));
  std::vector<float> want{1, 2, 0, 6, 7, 21, 0, 24};
  want.resize(kCount);
  EXPECT(contents(device) == want);
  std::vector<float> got(6, -1);
  GIVES(SUCCESS, cublasGetMatrixAsync(2, 2, sizeof(float), device, 4, got.data(), 3, nullptr));
  EXPECT(cudaDeviceSynchronize() == cudaSuccess && got == std::vector<float>{1, 2, -1, 7, 21, -1});
  GIVES(INVALID_VALUE, cublasSetVector(2, sizeof(float), host.data(), 0, device, 1));
  GIVES(INVALID_VALUE, cublasSetMatrix(-1, 2, sizeof(float), host.data(), 2, device, 2));
}

void bad_arguments(cublasHandle_t h, float* d) {
  put(d, counting());
  const float two = 2;
  float* const out = d + 32;
  int info = 0;
  GIVES(NOT_INITIALIZED, cublasSscal(nullptr, 3, &two, d, 1));
  GIVES(NOT_SUPPORTED, cublasScalEx(h, 3, &two, CUDA_R_32F, d, CUDA_R_64F, 1, CUDA_R_32F));
  GIVES(INVALID_VALUE, cublasSgemv(h, kN, 3, 3, &two, d, 2, d, 1, &two, out, 1));
  GIVES(SUCCESS, cublasSgemv(h, kN, 0, 3, &two, d, 0, d, 1, &two, out, 1));
  GIVES(INVALID_VALUE, cublasSspmv(h, kLower, 3, &two, d, d, 0, &two, out, 1));
  GIVES(INVALID_VALUE, cublasSgbmv(h, kN, 3, 3, 1, 1, &two, d, 2, d, 1, &two, out, 1));
  GIVES(INVALID_VALUE, cublasSsymv(h, CUBLAS_FILL_MODE_FULL, 3, &two, d, 3, d, 1, &two, out, 1));
  GIVES(INVALID_VALUE, cublasStbsv(h, kLower, kN, kNonUnit, 3, -1, d, 3, out, 1));
  GIVES(INVALID_VALUE, cublasSger(h, 3, 3, &two, d, 1, d, 0, out, 3));
  GIVES(INVALID_VALUE, cublasSsymm(h, kLeft, kLower, 3, 3, &two, d, 3, d, 3, &two, out, 2));
  GIVES(INVALID_VALUE, cublasSsyrk(h, kLower, CUBLAS_OP_T, 2, 3, &two, d, 2, &two, out, 2));
  GIVES(INVALID_VALUE,
        cublasStrsm(h, CUBLAS_SIDE_RIGHT, kLower, kN, kNonUnit, 2, 3, &two, d, 2, out, 2));
  GIVES(INVALID_VALUE, cublasSgeam(h, CUBLAS_OP_T, kN, 3, 3, &two, out, 3, &two, d, 3, out, 3));
  GIVES(INVALID_VALUE, cublasSdgmm(h, kLeft, 3, 3, d, 3, d, 1, out, 2));
  GIVES(INVALID_VALUE, cublasSgetrsBatched(h, kN, 3, 1, nullptr, 2, nullptr, nullptr, 3, &info, 1));
  EXPECT(info == -5);
  GIVES(NOT_SUPPORTED,
        cublasSgelsBatched(h, kN, 2, 3, 1, nullptr, 3, nullptr, 3, &info, nullptr, 1));
  GIVES(INVALID_VALUE,
        cublasSgelsBatched(h, kN, 3, 3, 1, nullptr, 3, nullptr, 2, &info, nullptr, 1));
  EXPECT(info == -7);
  GIVES(SUCCESS, cublasSgetrfBatched(h, 0, nullptr, 0, nullptr, nullptr, 1));
  if (is_on_cpu()) {
    GIVES(INVALID_VALUE, cublasSgemv(h, kN, 3, -1, &two, d, 3, d, 1, &two, out, 1));
    GIVES(INVALID_VALUE, cublasSscal(h, 3, nullptr, d, 1));
    GIVES(NOT_SUPPORTED, cublasSger_64(h, 1, 1, &two, d, 1, d, 1, out, (1LL << 32) + 1));
  }
  EXPECT(contents(d) == counting());
}

void corners(cublasHandle_t h, float* d) {
  const float zero = 0, one = 1;
  float result = 0;
  put(d, {NAN, 1, 3e30F, 4e30F, 5, 6});
  int index = 0;
  GIVES(SUCCESS, cublasIsamax(h, 6, d, 1, &index));
  EXPECT(index == 4);
  GIVES(SUCCESS, cublasSnrm2(h, 2, d + 2, 1, &result));
  EXPECT(std::abs(result - 5e30F) < 1e24F);
  GIVES(SUCCESS, cublasSgemv(h, kN, 1, 1, &zero, d, 1, d, 1, &one, d + 4, 1));
  GIVES(SUCCESS, cublasSsyrk(h, kLower, kN, 1, 1, &zero, d, 1, &one, d + 5, 1));
  GIVES(SUCCESS, cublasSgemv(h, kN, 1, 2, &one, d + 4, 1, d + 1, 0, &zero, d + 6, 1));
  GIVES(SUCCESS, cublasSgeam(h, kN, kN, 1, 1, nullptr, d + 4, 1, &one, d + 5, 1, d + 7, 1));
  GIVES(SUCCESS, cublasSscal(h, 2, &zero, d, 1));
  const std::vector<float> got = contents(d);
  EXPECT(std::isnan(got[0]) && got[1] == 0 && got[4] == 5 && got[5] == 6);
  EXPECT(got[6] == 11 && got[7] == 6);
}

}  // namespace

void test_fixed_cases(cublasHandle_t handle) {
  float* device = nullptr;
  EXPECT(cudaMalloc(&device, kCount * sizeof(float)) == cudaSuccess);
  settings(handle, device);
  logging(handle, device);
  copies(device);
  bad_arguments(handle, device);
  corners(handle, device);
  cudaFree(device);
}
