// An array in device memory that, unlike a device_vector, runs no kernel to fill itself.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "error.cuh"

namespace anywarp {

using std::int64_t;

namespace detail {

inline void wait_for(cudaStream_t stream) { check(cudaStreamSynchronize(stream), "run a kernel"); }

template <class T>
void copy_async(T* to, const T* from, int64_t count, cudaStream_t stream) {
  if (count == 0) return;
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream), "copy memory");
}

template <class T>
void fill_bytes(T* to, int byte, int64_t count, cudaStream_t stream) {
  if (count != 0) check(cudaMemsetAsync(to, byte, count * sizeof(T), stream), "fill memory");
}

template <class T>
T download(const T* from, cudaStream_t stream) {
  T value{};
  copy_async(&value, from, 1, stream);
  wait_for(stream);
  return value;
}

template <class T>
std::vector<T> download(const T* from, int64_t count, cudaStream_t stream) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<char> bytes = download(reinterpret_cast<const char*>(from), count, stream);
    return {bytes.begin(), bytes.end()};
  } else {
    std::vector<T> values(count);
    copy_async(values.data(), from, count, stream);
    wait_for(stream);
    return values;
  }
}

template <class T>
void upload(T* to, const std::vector<T>& values) {
  copy_async(to, values.data(), static_cast<int64_t>(values.size()), nullptr);
  wait_for(nullptr);
}

inline int64_t bytes_of(int64_t count, int64_t size) {
  if (count < 0) throw invalid_input("the size " + std::to_string(count) + " is negative");
  if (count > INT64_MAX / 2 / size) {
    throw out_of_memory("no memory holds " + std::to_string(count) + " elements");
  }
  return count * size;
}

inline void* allocate(int64_t bytes) {
  void* memory = nullptr;
  const cudaError_t code = bytes == 0 ? cudaSuccess : cudaMalloc(&memory, bytes);
  if (code == cudaErrorMemoryAllocation) {
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    cudaGetLastError();
    throw out_of_memory("too little device memory: " + std::to_string(bytes) +
                        " bytes are needed, and " + std::to_string(free) + " are free");
  }
  check(code, "allocate memory");
  return memory;
}

struct free_on_device {
  void operator()(void* memory) const { cudaFree(memory); }
};

}  // namespace detail

template <class T>
class buffer {
 public:
  using value_type = T;

  buffer() = default;
  /// The elements are not initialised.
  explicit buffer(int64_t size)
      : data_(static_cast<T*>(detail::allocate(detail::bytes_of(size, sizeof(T))))), size_(size) {}
  explicit buffer(const std::vector<T>& values) : buffer(static_cast<int64_t>(values.size())) {
    if constexpr (std::is_same_v<T, bool>) {
      const std::vector<char> bytes(values.begin(), values.end());
      detail::upload(reinterpret_cast<char*>(data()), bytes);
    } else {
      detail::upload(data(), values);
    }
  }
  buffer(std::initializer_list<T> values) : buffer(std::vector<T>(values)) {}
  buffer(buffer&& other) noexcept
      : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}
  buffer& operator=(buffer&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  [[nodiscard]] int64_t size() const { return size_; }
  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size_; }

  /// Waits for the stream.
  [[nodiscard]] std::vector<T> to_host(cudaStream_t stream = nullptr) const {
    return detail::download(data(), size_, stream);
  }

 private:
  std::unique_ptr<T, detail::free_on_device> data_;
  int64_t size_ = 0;
};

}  // namespace anywarp
