// Small allocations share chunks; large ones get a mapping each. All lie on huge pages.
#include "cpu/memory.h"

#include <algorithm>
#include <iterator>

#include "cpu/capability.h"
#include "cpu/error.h"
#include "cpu/observed.h"
#include "cpu/observer.h"

namespace anywarp::cpu {
namespace {

constexpr std::size_t kLargeBytes = std::size_t{4} << 20;
constexpr std::size_t kChunkBytes = std::size_t{32} << 20;
constexpr std::size_t kMaxSpareBytes = std::size_t{256} << 20;
/// From this size on it is worth asking the system whether the pages could really be had.
constexpr std::size_t kHugeBytes = std::size_t{64} << 20;

// Buffers that a kernel walks side by side evict each other if they start in the same cache set.
// This step moves each to another place within a page, and to another page.
constexpr std::size_t kColourStep = 4096 + 3 * kAllocationAlignment;
constexpr unsigned kColours = 16;

/// A GPU program that reads a little outside its buffer rarely notices, so leave it some room.
constexpr std::size_t kMarginBytes = 8192;

std::size_t footprint_in_chunk(std::size_t bytes) {
  return round_up(bytes, kAllocationAlignment) + (bytes >= 4 * kColourStep ? kColourStep : 0);
}

}  // namespace

std::byte* Memory::allocate(std::size_t bytes, MemoryKind kind, unsigned flags) {
  std::unique_lock lock(mutex_);
  // The system would promise more than it has, and kill the process when it is touched.
  require(bytes <= (bytes < kHugeBytes ? capacity_ - used_ : available_locked()),
          CUDA_ERROR_OUT_OF_MEMORY);
  Entry entry{.allocation = {.size = bytes, .kind = kind, .flags = flags}};
  if (observer != nullptr) {
    lock.unlock();
    entry.allocation.start = observer->allocate(bytes, kind);
    lock.lock();
  }
  if (entry.allocation.start != nullptr) {
    entry.is_observers = true;
  } else if (bytes < kLargeBytes) {
    entry.allocation.start = take_small(footprint_in_chunk(bytes), kind);
  } else {
    entry.own = take_large(bytes + kColours * kColourStep + 2 * kMarginBytes);
    entry.allocation.start =
        entry.own.data() + kMarginBytes + next_colour_++ % kColours * kColourStep;
  }
  std::byte* start = entry.allocation.start;
  // Entries may be there already, if the program unmapped memory that it had registered.
  entries_.erase(entries_.lower_bound(start), entries_.lower_bound(start + bytes));
  entries_.emplace(start, std::move(entry));
  used_ += bytes;
  return start;
}

RangeAllocator& Memory::free_in_chunks(MemoryKind kind) {
  return free_in_chunks_[kind == MemoryKind::kDevice ? 0 : 1];
}

std::byte* Memory::take_small(std::size_t bytes, MemoryKind kind) {
  RangeAllocator& ranges = free_in_chunks(kind);
  if (std::byte* start = ranges.take(bytes)) return start;
  const os::Mapping& chunk = chunks_.emplace_back(kChunkBytes, os::Mapping::Pages::kHuge);
  ranges.give(chunk.data() + kMarginBytes, chunk.size() - 2 * kMarginBytes);
  return ranges.take(bytes);
}

os::Mapping Memory::take_large(std::size_t bytes) {
  const auto spare = std::ranges::find_if(spares_, [&](const os::Mapping& mapping) {
    return mapping.size() >= bytes && mapping.size() - bytes <= bytes / 4 + os::kHugePageBytes;
  });
  if (spare == spares_.end()) return {bytes, os::Mapping::Pages::kHuge};
  os::Mapping mapping = std::move(*spare);
  spares_.erase(spare);
  spare_bytes_ -= mapping.size();
  return mapping;
}

void Memory::keep_for_reuse(os::Mapping mapping) {
  const std::size_t limit = std::min(kMaxSpareBytes, (capacity_ - used_) / 16);
  if (mapping.size() > limit) return;
  spare_bytes_ += mapping.size();
  spares_.push_back(std::move(mapping));
  for (; spare_bytes_ > limit; spares_.pop_front()) spare_bytes_ -= spares_.front().size();
}

void Memory::enter(const Allocation& allocation) {
  std::unique_lock lock(mutex_);
  const auto after = entries_.lower_bound(allocation.start + allocation.size);
  if (after != entries_.begin()) {
    const Allocation& other = std::prev(after)->second.allocation;
    require(other.start + other.size <= allocation.start,
            other.kind == MemoryKind::kRegistered ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED
                                                  : CUDA_ERROR_INVALID_VALUE);
  }
  entries_.emplace(allocation.start, Entry{.allocation = allocation});
  lock.unlock();
  if (observer != nullptr) observer->adopt(allocation);
}

void Memory::release(const void* start) {
  if (observer != nullptr) observer->release(start);
  const std::scoped_lock lock(mutex_);
  auto node = entries_.extract(static_cast<const std::byte*>(start));
  require(!node.empty());
  auto& [allocation, own, is_observers] = node.mapped();
  if (allocation.kind == MemoryKind::kRegistered || allocation.kind == MemoryKind::kImported)
    return;
  used_ -= allocation.size;
  if (is_observers) return;
  if (own.data() != nullptr) {
    if (shared_.erase(own.data()) == 0) keep_for_reuse(std::move(own));
  } else {
    free_in_chunks(allocation.kind).give(allocation.start, footprint_in_chunk(allocation.size));
  }
}

void Memory::release_all() {
  std::unique_lock lock(mutex_);
  const auto entries = std::exchange(entries_, {});
  chunks_.clear();
  shared_.clear();
  spares_.clear();
  free_in_chunks_ = {};
  used_ = spare_bytes_ = 0;
  lock.unlock();
  if (observer == nullptr) return;
  for (const auto& [start, entry] : entries) observer->drop(start);
}

Memory::Shared Memory::share(const void* start) {
  const auto* pointer = static_cast<const std::byte*>(start);
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.find(pointer);
  require(entry != entries_.end() && entry->second.allocation.kind == MemoryKind::kDevice);
  if (entry->second.is_observers)
    throw Error(CUDA_ERROR_NOT_SUPPORTED, "`anywarp check` cannot share memory between processes");
  const os::Mapping* mapping = &entry->second.own;
  for (const os::Mapping& chunk : chunks_) {
    if (pointer >= chunk.data() && pointer < chunk.data() + chunk.size()) mapping = &chunk;
  }
  return {shared_.try_emplace(mapping->data(), *mapping).first->second.name(),
          static_cast<std::uint64_t>(pointer - mapping->data())};
}

std::optional<Allocation> Memory::find(const void* inside) const {
  const auto* pointer = static_cast<const std::byte*>(inside);
  const std::scoped_lock lock(mutex_);
  const auto after = entries_.upper_bound(pointer);
  if (after == entries_.begin()) return std::nullopt;
  const Allocation& allocation = std::prev(after)->second.allocation;
  if (pointer >= allocation.start + allocation.size) return std::nullopt;
  return allocation;
}

std::size_t Memory::available() const {
  const std::scoped_lock lock(mutex_);
  return available_locked();
}

std::size_t Memory::available_locked() const {
  return std::min(capacity_ - used_, os::available_memory() + spare_bytes_);
}

}  // namespace anywarp::cpu
