// The stream that an algorithm runs on, and the scratch memory that it uses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "buffer.cuh"

namespace anywarp {

namespace detail {
class scratch;
}

/// Every algorithm takes one last. A named workspace keeps its memory, so later calls allocate
/// nothing and need not wait. Passing a stream, or nothing, makes one that ends with the call.
/// One host thread may use it at a time.
class workspace {
 public:
  workspace(cudaStream_t stream = nullptr) : stream_(stream) {}
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  ~workspace() { cudaStreamSynchronize(stream_); }

  [[nodiscard]] cudaStream_t stream() const { return stream_; }
  void wait() const { detail::wait_for(stream_); }

  /// The device memory that it holds.
  [[nodiscard]] int64_t bytes() const {
    int64_t sum = 0;
    for (const auto& block : blocks_) sum += block.size();
    return sum;
  }

  void release() {
    wait();
    blocks_.clear();
  }

 private:
  friend class detail::scratch;

  cudaStream_t stream_;
  // A stack. The stream's order makes it safe to hand a block out again at once.
  mutable std::vector<buffer<std::byte>> blocks_;
  mutable std::size_t taken_ = 0;
};

namespace detail {

/// Borrows memory from a workspace until the end of a scope.
class scratch {
 public:
  explicit scratch(const workspace& work) : work_(work), taken_before_(work.taken_) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() { work_.taken_ = taken_before_; }

  [[nodiscard]] const workspace& work() const { return work_; }
  [[nodiscard]] cudaStream_t stream() const { return work_.stream(); }

  template <class T>
  T* take(int64_t count) {
    const int64_t bytes = std::max<int64_t>(bytes_of(count, sizeof(T)), kLeastBytes);
    if (work_.taken_ == work_.blocks_.size()) work_.blocks_.emplace_back();
    buffer<std::byte>& block = work_.blocks_[work_.taken_];
    if (block.size() < bytes) {
      // A block that had to grow will again, and each time costs a wait.
      const int64_t spare = block.size() == 0 ? 0 : bytes / 8;
      if (block.size() != 0) work_.wait();
      block = {};
      block = buffer<std::byte>(bytes + spare);
    }
    ++work_.taken_;
    return reinterpret_cast<T*>(block.data());
  }

  template <class T>
  T* take_filled(int64_t count, int byte) {
    T* memory = take<T>(count);
    fill_bytes(memory, byte, count, stream());
    return memory;
  }

 private:
  static constexpr int64_t kLeastBytes = 4096;

  const workspace& work_;
  std::size_t taken_before_;
};

}  // namespace detail
}  // namespace anywarp
