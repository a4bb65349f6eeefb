// Memory and timing through the CUDA runtime.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "basics.h"

namespace bench {

template <class T>
using Handle = T*;

template <class T>
T* allocate(size_t bytes) {
  void* memory = nullptr;
  CHECK(cudaMalloc(&memory, bytes));
  return static_cast<T*>(memory);
}
inline void release(void* memory) { CHECK(cudaFree(memory)); }
inline void upload(void* to, const void* from, size_t bytes) {
  CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice));
}
inline void download(void* to, const void* from, size_t bytes) {
  CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
}
inline void fill(void* to, uint8_t byte, size_t bytes) { CHECK(cudaMemset(to, byte, bytes)); }
inline void synchronize() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

// The time between two events around `launch`, which leaves out the host's wait.
template <class Launch>
double event_ms(Launch launch) {
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start));
  launch();
  CHECK(cudaEventRecord(stop));
  synchronize();
  float ms = 0;
  CHECK(cudaEventElapsedTime(&ms, start, stop));
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  return ms;
}

}  // namespace bench
