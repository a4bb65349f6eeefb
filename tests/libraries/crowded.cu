// Run with hundreds of threads, this keeps more of them in long products than OpenBLAS has buffers
// for. OpenBLAS would then print a warning, and might crash.
#include <cublas_v2.h>

#include <algorithm>
#include <vector>

int main() {
  constexpr int kSide = 128;
  constexpr int kDepth = 32768;
  constexpr int kMembers = 256;
  const float one = 1;
  const float zero = 0;
  const std::vector<float> ones(kSide * kDepth, 1);
  std::vector<float> sums(kSide * kSide * kMembers);
  float* a = nullptr;
  float* c = nullptr;
  cudaMalloc(&a, ones.size() * sizeof(float));
  cudaMalloc(&c, sums.size() * sizeof(float));
  cudaMemcpy(a, ones.data(), ones.size() * sizeof(float), cudaMemcpyDefault);
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_T, kSide, kSide, kDepth, &one, a, kSide,
                            0, a, kSide, 0, &zero, c, kSide, kSide * kSide, kMembers);
  cudaMemcpy(sums.data(), c, sums.size() * sizeof(float), cudaMemcpyDefault);
  return std::all_of(sums.begin(), sums.end(), [](float sum) { return sum == kDepth; }) ? 0 : 1;
}
