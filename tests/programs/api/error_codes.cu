// Error reporting: rejected launches and calls are non-sticky and leave the device usable, while
// a failed device assert is sticky. The assert's message on stderr is expected.
#include <cuda_runtime.h>
#undef NDEBUG
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "../../harness/buffers.h"

__global__ void increment(int* counter) { atomicAdd(counter, 1); }
__global__ void requireZero(const int* counter) { assert(*counter == 0); }

void expectError(const char* what, cudaError_t got, cudaError_t want) {
  EXPECT_OR_SAY(got == want, "%s: %s, want %s", what, cudaGetErrorName(got),
                cudaGetErrorName(want));
}

// Peeking leaves the last error in place; getting it clears it.
void expectNonSticky(const char* what, cudaError_t got, cudaError_t want) {
  expectError(what, got, want);
  expectError(what, cudaPeekAtLastError(), want);
  expectError(what, cudaGetLastError(), want);
  expectError(what, cudaGetLastError(), cudaSuccess);
}

// Runtime versions differ in which of two codes they give a bad launch configuration.
void expectRejectedLaunch(const char* what) {
  cudaError_t e = cudaPeekAtLastError();
  expectNonSticky(what, e, e == cudaErrorInvalidValue ? e : cudaErrorInvalidConfiguration);
}

int main() {
  int* counter = upload(std::vector<int>(1));
  increment<<<1, 1025>>>(counter);
  expectRejectedLaunch("1025 threads");
  increment<<<0, 32>>>(counter);
  expectRejectedLaunch("empty grid");
  increment<<<1, dim3(1, 1, 65)>>>(counter);
  expectRejectedLaunch("block depth 65");
  increment<<<1, 32, 1 << 24>>>(counter);
  expectRejectedLaunch("16 MiB of shared memory");

  void* huge;
  int devices;
  OK(cudaGetDeviceCount(&devices));
  expectNonSticky("huge allocation", cudaMalloc(&huge, size_t(1) << 50), cudaErrorMemoryAllocation);
  expectNonSticky("missing device", cudaSetDevice(devices), cudaErrorInvalidDevice);
  const char* name = cudaGetErrorName(cudaErrorInvalidDevice);
  EXPECT_OR_SAY(!strcmp(name, "cudaErrorInvalidDevice"), "error name %s", name);

  increment<<<3, 50>>>(counter);
  same("counter", download(counter, 1), {3 * 50});

  requireZero<<<1, 1>>>(counter);
  expectError("synchronize after assert", cudaDeviceSynchronize(), cudaErrorAssert);
  expectError("last error after assert", cudaGetLastError(), cudaErrorAssert);
  expectError("second synchronize", cudaDeviceSynchronize(), cudaErrorAssert);
  expectError("allocation after assert", cudaMalloc(&huge, 16), cudaErrorAssert);
  puts("PASS");
}
