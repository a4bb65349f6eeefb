// Mistakes in calls of a library. Each line that is marked must be blamed for a finding of that
// kind, and no other line may be.
#include <cublas_v2.h>

#include <cstdio>
#include <string_view>

constexpr int kCount = 3000;

__global__ void fill(float* x) {
  x[blockIdx.x * 100 + threadIdx.x] = 1;  // race
}

int main(int /*count*/, char** words) {
  const std::string_view mistake = words[1];
  const float two = 2;
  float* x = nullptr;
  float* y = nullptr;
  float* shared = nullptr;
  cudaMalloc(&x, kCount * sizeof(float));
  cudaMalloc(&y, kCount * sizeof(float));
  cudaMallocManaged(&shared, kCount * sizeof(float));
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  fill<<<kCount / 100, 100>>>(x);
  if (mistake == "unwritten") cublasSaxpy(handle, kCount, &two, x, 1, y, 1);  // uninitialized
  cudaMemset(y, 0, kCount * sizeof(float));
  if (mistake == "streams") {
    cublasSetStream(handle, stream);
    cublasSaxpy(handle, kCount, &two, x, 1, shared, 1);  // race
  } else if (mistake == "early") {
    cublasSaxpy(handle, kCount, &two, x, 1, shared, 1);  // race
    printf("%g\n", shared[0]);                           // race
  } else if (mistake == "overrun") {
    cublasSaxpy(handle, kCount, &two, x, 2, y, 1);  // out-of-bounds
  } else if (mistake == "host") {
    cublasSaxpy(handle, 1, &two, &two, 1, y, 1);  // invalid-pointer
  } else if (mistake == "freed") {
    cudaFree(y);
    cublasSaxpy(handle, kCount, &two, x, 1, y, 1);  // use-after-free
  } else if (mistake == "dropped") {
    cublasSaxpy(nullptr, kCount, &two, x, 1, y, 1);  // failed-call
    if (cublasSaxpy(nullptr, kCount, &two, x, 1, y, 1) == CUBLAS_STATUS_SUCCESS) return 1;
  } else {
    cublasSaxpy(handle, kCount, &two, x, 1, y, 1);
    cublasSaxpy(handle, kCount / 2, &two, y, 2, shared, 1);
  }
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  cublasDestroy(handle);
  for (float* memory : {x, y, shared}) cudaFree(memory);
}
