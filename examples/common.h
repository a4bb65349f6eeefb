// What the examples share: error checks, timing and device arrays.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

inline void show_device() {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("Running on %s, with %d multiprocessors\n", device.name, device.multiProcessorCount);
}

/// The best of a few runs, in milliseconds. The first launch of a kernel also compiles it.
template <class Work>
double best_time(Work work) {
  using Clock = std::chrono::steady_clock;
  auto best = Clock::duration::max();
  for (int run = 0; run < 4; ++run) {
    const auto start = Clock::now();
    work();
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double, std::milli>(best).count();
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    check(cudaMalloc(&data_, size * sizeof(T)));
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  T* data_ = nullptr;
};
