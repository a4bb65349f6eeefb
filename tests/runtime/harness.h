// Tests of the runtime API. Each runs in a process of its own, since some errors are sticky.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "../harness/buffers.h"

bool add_test(const char* name, void (*body)());
bool on_cpu();
/// Ends the test as skipped on a GPU, where what follows is undefined or different.
void only_on_cpu();
[[noreturn]] void skip(const char* reason);

#define TEST(name)                                           \
  static void name();                                        \
  static const bool name##_is_added = add_test(#name, name); \
  static void name()

#define DONE(...) EXPECT((__VA_ARGS__) == CUDA_SUCCESS)
#define INVALID(...) EXPECT_ERROR(cudaErrorInvalidValue, __VA_ARGS__)

/// Collects what the process writes to stdout or stderr, until `finish`.
class Capture {
 public:
  explicit Capture(std::FILE* stream);
  std::string finish();

 private:
  std::FILE* stream_;
  std::FILE* file_;
  int saved_;
};

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// The memory that these give lasts until the test's process ends.

template <class T = int>
T* device_zeros(std::size_t count = 1) {
  T* pointer = nullptr;
  OK(cudaMalloc(&pointer, count * sizeof(T)));
  OK(cudaMemset(pointer, 0, count * sizeof(T)));
  OK(cudaDeviceSynchronize());
  return pointer;
}

/// Visible to both sides while a kernel runs.
int* mapped_zeros(std::size_t count = 1);

cudaStream_t new_stream(unsigned flags = cudaStreamDefault);
cudaEvent_t new_event(unsigned flags = cudaEventDefault);
int attribute(cudaDeviceAttr which);
std::uint64_t gauge(cudaMemPool_t pool, cudaMemPoolAttr which);
int device_count();
/// Before any other call. On a machine with GPUs, the test is skipped unless there are several.
void use_cpu_devices(const char* devices, const char* visible = nullptr);

cudaGraph_t new_graph();
cudaGraph_t captured(const std::function<void(cudaStream_t)>& body);
cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned flags = 0);
std::size_t node_count(cudaGraph_t graph);

/// Holds a stream up until it is opened.
class Gate {
 public:
  explicit Gate(cudaStream_t stream);
  void open();

 private:
  int* flag_;
};

/// A GPU loads a kernel on first use, and waits for running kernels to do so.
template <class... Kernels>
void preload(Kernels... kernels) {
  cudaFuncAttributes attributes{};
  for (const void* kernel : {reinterpret_cast<const void*>(kernels)...}) {
    OK(cudaFuncGetAttributes(&attributes, kernel));
  }
}
