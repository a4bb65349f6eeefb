// The heap is mapped when a kernel first allocates.
#include "cpu/heap.h"

#include <algorithm>
#include <new>

#include "cpu/capability.h"
#include "cpu/error.h"

namespace anywarp::cpu {

constexpr std::size_t kHeapAlignment = 16;

void* Heap::allocate(std::size_t bytes) try {
  const std::scoped_lock lock(mutex_);
  if (bytes > capacity_) return nullptr;
  if (memory_.data() == nullptr) {
    memory_ = os::Mapping(capacity_, os::Mapping::Pages::kHuge);
    free_.give(memory_.data(), capacity_);
  }
  bytes = round_up(std::max<std::size_t>(bytes, 1), kHeapAlignment);
  void* pointer = free_.take(bytes);
  if (pointer != nullptr) sizes_.emplace(pointer, bytes);
  return pointer;
} catch (const std::bad_alloc&) {
  return nullptr;
}

bool Heap::release(void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto node = sizes_.extract(pointer);
  if (!node.empty()) free_.give(static_cast<std::byte*>(pointer), node.mapped());
  return !node.empty();
}

void Heap::reset() {
  const std::scoped_lock lock(mutex_);
  capacity_ = kDefaultCapacity;
  memory_ = {};
  free_ = {};
  sizes_.clear();
}

std::size_t Heap::capacity() const {
  const std::scoped_lock lock(mutex_);
  return capacity_;
}

void Heap::set_capacity(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  require(memory_.data() == nullptr);
  capacity_ = round_up(bytes, kHeapAlignment);
}

}  // namespace anywarp::cpu
