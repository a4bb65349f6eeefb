// What malloc and free use in a kernel.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <unordered_map>

#include "cpu/memory/range_allocator.h"
#include "support/os.h"

namespace anywarp::cpu {

/// Safe to use from several threads.
class Heap {
 public:
  explicit Heap(os::Placement placement = {}) : placement_(placement) {}

  /// Null when the heap is full.
  void* allocate(std::size_t bytes);
  /// False if `pointer` is not a live allocation.
  bool release(void* pointer);
  void reset();

  [[nodiscard]] std::size_t capacity() const;
  /// Throws Error once the heap has been used.
  void set_capacity(std::size_t bytes);

 private:
  static constexpr std::size_t kDefaultCapacity = std::size_t{8} << 20;

  const os::Placement placement_;
  mutable std::mutex mutex_;
  std::size_t capacity_ = kDefaultCapacity;
  os::Mapping memory_;
  RangeAllocator free_;
  std::unordered_map<void*, std::span<std::byte>> ranges_;
};

}  // namespace anywarp::cpu
