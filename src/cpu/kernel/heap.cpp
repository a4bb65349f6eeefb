// The heap is mapped when a kernel first allocates.
#include "cpu/kernel/heap.h"

#include <algorithm>
#include <new>

#include "cpu/error.h"
#include "cpu/memory/alignment.h"
#include "cpu/observed.h"
#include "cpu/observer.h"

namespace anywarp::cpu {

constexpr std::size_t kHeapAlignment = 16;

void* Heap::allocate(std::size_t bytes) try {
  std::unique_lock lock(mutex_);
  if (bytes > capacity_) return nullptr;
  if (memory_.data() == nullptr) {
    memory_ = os::Mapping(capacity_, os::Mapping::Pages::kHuge, placement_);
    free_.give(memory_.data(), capacity_);
  }
  const std::size_t wanted = bytes;
  bytes = round_up(std::max<std::size_t>(bytes, 1), kHeapAlignment);
  void* pointer = free_.take(bytes);
  if (pointer == nullptr) return nullptr;
  // The heap's own range is kept too, so that it runs out as it otherwise would.
  const std::span range(static_cast<std::byte*>(pointer), bytes);
  if (observer != nullptr) {
    lock.unlock();
    if (std::byte* placed = observer->allocate(wanted, MemoryKind::kHeap)) pointer = placed;
    lock.lock();
  }
  ranges_.emplace(pointer, range);
  return pointer;
} catch (const std::bad_alloc&) {
  return nullptr;
}

bool Heap::release(void* pointer) {
  std::unique_lock lock(mutex_);
  const auto node = ranges_.extract(pointer);
  if (!node.empty()) free_.give(node.mapped().data(), node.mapped().size());
  lock.unlock();
  if (observer != nullptr)
    node.empty() ? observer->bad_release(pointer) : observer->release(pointer);
  return !node.empty();
}

void Heap::reset() {
  const std::scoped_lock lock(mutex_);
  capacity_ = kDefaultCapacity;
  memory_ = {};
  free_ = {};
  ranges_.clear();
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
