// Under CUDA_LAUNCH_BLOCKING=1 every kind of launch waits, and reports its own failure.
#include <cuda.h>

#include <cstdlib>

#include "harness.h"

namespace {

/// Slow enough that a launch which did not wait would nearly always return first.
__global__ void count_slowly(int* count, int is_fatal) {
  const long long start = clock64();
  while (clock64() - start < 2'000'000) {
  }
  if (is_fatal != 0) __trap();
  ++*count;
}

struct Blocking {
  Blocking() {
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    count = mapped_zeros();
    stream = new_stream(cudaStreamNonBlocking);
    OK(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(count_slowly)));
  }

  int* count;
  int is_fatal = 0;
  void* arguments[2] = {static_cast<void*>(&count), &is_fatal};
  cudaStream_t stream;
  CUfunction function = nullptr;
};

}  // namespace

TEST(blocking_launches_are_done_when_they_return) {
  Blocking b;
  count_slowly<<<1, 1, 0, b.stream>>>(b.count, 0);
  EXPECT(*b.count == 1);
  OK(cudaLaunchCooperativeKernel(count_slowly, 1, 1, b.arguments, 0, b.stream));
  EXPECT(*b.count == 2);
  const cudaLaunchConfig_t config{1, 1, 0, b.stream, nullptr, 0};
  OK(cudaLaunchKernelEx(&config, count_slowly, b.count, 0));
  EXPECT(*b.count == 3);
  DONE(cuLaunchKernel(b.function, 1, 1, 1, 1, 1, 1, 0, b.stream, b.arguments, nullptr));
  EXPECT(*b.count == 4);
}

TEST(blocking_graph_launches_are_done_when_they_return) {
  const Blocking b;
  cudaGraph_t graph =
      captured([&](cudaStream_t stream) { count_slowly<<<1, 1, 0, stream>>>(b.count, 0); });
  EXPECT(*b.count == 0);
  OK(cudaGraphLaunch(instantiate(graph), b.stream));
  EXPECT(*b.count == 1);
}

TEST(blocking_launch_gives_its_own_failure) {
  Blocking b;
  b.is_fatal = 1;
  Capture errors(stderr);
  EXPECT_ERROR(cudaErrorLaunchFailure, cudaLaunchKernel(count_slowly, 1, 1, b.arguments));
  errors.finish();
}

TEST(blocking_is_off_at_zero) {
  setenv("CUDA_LAUNCH_BLOCKING", "0", 1);
  int* count = mapped_zeros();
  preload(count_slowly);
  Gate gate(nullptr);
  count_slowly<<<1, 1>>>(count, 0);
  EXPECT(*count == 0);
  gate.open();
  OK(cudaDeviceSynchronize());
}
