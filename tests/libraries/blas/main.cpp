// cuBLAS against plain loops, apart from the general products. Arguments: [SEED [CALLS]].
// A failure names its trial, which is run again by giving that as the seed, with 1 call.
#include <cuda_runtime.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "trial.h"

namespace {
int failures = 0;
}

void report(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  std::printf("FAIL ");
  std::vprintf(format, arguments);
  std::printf("\n");
  std::fflush(stdout);
  va_end(arguments);
  ++failures;
}

bool is_on_cpu() {
  static const bool answer = [] {
    cudaDeviceProp device{};
    return cudaGetDeviceProperties(&device, 0) == cudaSuccess &&
           std::strstr(device.name, "anywarp") != nullptr;
  }();
  return answer;
}

int main(int argc, char** argv) {
  const unsigned seed = argc > 1 ? std::strtoul(argv[1], nullptr, 0) : 1;
  const unsigned calls = argc > 2 ? std::strtoul(argv[2], nullptr, 0) : 3000;
  cublasHandle_t handle = nullptr;
  cudaStream_t stream = nullptr;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS || cudaStreamCreate(&stream) != cudaSuccess) {
    report("there is no handle");
    return 1;
  }
  test_fixed_cases(handle);
  cublasSetStream(handle, stream);
  std::vector<Test> tests;
  for (const auto& group : {level1_tests(), level2_tests(), level3_tests(), solver_tests()}) {
    tests.insert(tests.end(), group.begin(), group.end());
  }
  for (unsigned number = seed; number != seed + calls; ++number) {
    Trial trial(handle, stream, number);
    tests[number % tests.size()](trial);
  }
  cublasDestroy(handle);
  cudaStreamDestroy(stream);
  std::printf("%u calls, %d failures, digest %zx\n", calls, failures, digest);
  return failures == 0 ? 0 : 1;
}
