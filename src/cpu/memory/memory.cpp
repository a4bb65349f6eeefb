// Small allocations share chunks; large ones get a mapping each. All lie on huge pages.
#include "cpu/memory/memory.h"

#include <algorithm>
#include <iterator>

#include "cpu/error.h"
#include "cpu/memory/alignment.h"
#include "cpu/observed.h"
#include "cpu/observer.h"
#include "support/internal_error.h"

namespace anywarp::cpu {
namespace {

constexpr std::size_t kLargeBytes = std::size_t{4} << 20;
constexpr std::size_t kChunkBytes = std::size_t{32} << 20;
constexpr std::size_t kMaxSpareBytes = std::size_t{256} << 20;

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
  budget_.take(slot_, bytes);
  try {
    return place({.allocation = {.size = bytes, .kind = kind, .flags = flags}, .room = bytes});
  } catch (...) {
    budget_.give_back(slot_, bytes);
    throw;
  }
}

std::byte* Memory::place(Entry entry) {
  const std::size_t bytes = entry.room;
  const MemoryKind kind = entry.allocation.kind;
  if (observer != nullptr) entry.allocation.start = observer->allocate(bytes, kind);
  const std::scoped_lock lock(mutex_);
  if (entry.allocation.start != nullptr) {
    entry.is_observers = true;
  } else if (bytes < kLargeBytes) {
    entry.allocation.start = take_small(footprint_in_chunk(bytes), entry.allocation);
  } else {
    entry.own = take_large(bytes + kColours * kColourStep + 2 * kMarginBytes, entry.allocation);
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

void Memory::resize(const void* start, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = entries_.at(static_cast<const std::byte*>(start));
  support::ensure(bytes > 0 && bytes <= entry.room, "an allocation fits the room that it has");
  entry.allocation.size = bytes;
}

RangeAllocator& Memory::free_in_chunks(const Allocation& allocation) {
  if (!allocation.is_device_only()) return free_in_chunks_[0];
  return free_in_chunks_[allocation.kind == MemoryKind::kDevice ? 1 : 2];
}

std::byte* Memory::take_small(std::size_t bytes, const Allocation& allocation) {
  RangeAllocator& ranges = free_in_chunks(allocation);
  if (std::byte* start = ranges.take(bytes)) return start;
  const os::Mapping& chunk =
      chunks_.emplace_back(kChunkBytes, os::Mapping::Pages::kHuge, placement_of(allocation));
  ranges.give(chunk.data() + kMarginBytes, chunk.size() - 2 * kMarginBytes);
  std::byte* start = ranges.take(bytes);
  support::ensure(start != nullptr, "a small allocation fits a new chunk");
  return start;
}

os::Mapping Memory::take_large(std::size_t bytes, const Allocation& allocation) {
  const os::Placement placement = placement_of(allocation);
  const auto spare = std::ranges::find_if(spares_, [&](const os::Mapping& mapping) {
    return mapping.placement() == placement && mapping.size() >= bytes &&
           mapping.size() - bytes <= bytes / 4 + os::kHugePageBytes;
  });
  if (spare == spares_.end()) return {bytes, os::Mapping::Pages::kHuge, placement};
  os::Mapping mapping = std::move(*spare);
  spares_.erase(spare);
  spare_bytes_ -= mapping.size();
  return mapping;
}

void Memory::keep_for_reuse(os::Mapping mapping) {
  const std::size_t limit = std::min(kMaxSpareBytes, (capacity() - used_) / 16);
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
  std::unique_lock lock(mutex_);
  auto node = entries_.extract(static_cast<const std::byte*>(start));
  require(!node.empty());
  Entry& entry = node.mapped();
  if (entry.room == 0) return;
  support::ensure(used_ >= entry.room, "every allocation is counted as used");
  used_ -= entry.room;
  if (entry.own.data() != nullptr) {
    if (shared_.erase(entry.own.data()) == 0) keep_for_reuse(std::move(entry.own));
  } else if (!entry.is_observers) {
    free_in_chunks(entry.allocation).give(entry.allocation.start, footprint_in_chunk(entry.room));
  }
  lock.unlock();
  budget_.give_back(slot_, entry.room);
}

void Memory::replace(const std::vector<const std::byte*>& gone,
                     const std::vector<Allocation>& come) {
  std::unique_lock lock(mutex_);
  for (const std::byte* start : gone) entries_.erase(start);
  for (const Allocation& allocation : come)
    entries_.emplace(allocation.start, Entry{.allocation = allocation});
  lock.unlock();
  if (observer == nullptr) return;
  for (const std::byte* start : gone) observer->release(start);
  for (const Allocation& allocation : come) observer->adopt(allocation);
}

void Memory::release_all() {
  std::unique_lock lock(mutex_);
  const auto entries = std::exchange(entries_, {});
  chunks_.clear();
  shared_.clear();
  spares_.clear();
  free_in_chunks_ = {};
  spare_bytes_ = 0;
  const std::size_t used = std::exchange(used_, 0);
  lock.unlock();
  budget_.give_back(slot_, used);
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

std::size_t Memory::shed_and_count() {
  const std::scoped_lock lock(mutex_);
  spares_.clear();
  spare_bytes_ = 0;
  for (const RangeAllocator& ranges : free_in_chunks_) {
    for (const auto& [start, bytes] : ranges.unused()) os::discard_pages(start, bytes);
  }
  std::size_t resident = 0;
  for (const auto& [start, entry] : entries_) {
    if (entry.room != 0) resident += os::resident_bytes(start, entry.room);
  }
  return resident;
}

void Memory::add_guest(const void* start, Device& guest) {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.find(static_cast<const std::byte*>(start));
  require(entry != entries_.end());
  std::vector<Device*>& guests = entry->second.guests;
  if (std::ranges::count(guests, &guest) == 0) guests.push_back(&guest);
}

std::vector<Device*> Memory::guests(const void* start) const {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.find(static_cast<const std::byte*>(start));
  return entry != entries_.end() ? entry->second.guests : std::vector<Device*>();
}

}  // namespace anywarp::cpu
