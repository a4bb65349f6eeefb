// The memory that kernels may use, laid out so that an address tells which allocation was meant.
//
// Allocations lie far apart in huge reservations, and a freed one keeps its place. The gaps are
// ordinary memory, so a kernel that strays into one does no harm and runs on. The reservation for
// device memory is closed to the host between calls.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>

#include "check/shadow.h"
#include "cpu/memory/memory.h"
#include "cpu/memory/range_allocator.h"
#include "findings/finding.h"
#include "support/os.h"

namespace anywarp::check {

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

struct Region {
  enum class Kind : std::uint8_t { kDevice, kManaged, kHost, kHeap, kGlobal, kConstant, kShared };

  Kind kind = Kind::kDevice;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t usable = 0;  ///< `size`, and 0 once it is freed
  /// With the gaps on both sides.
  std::uint64_t span_start = 0;
  std::uint64_t span_size = 0;
  Shadow shadow;
  /// Of shared memory, for each word: for whom another read would change nothing in its cell. That
  /// is the block until its next barrier, or a warp until the next tick, or 0.
  std::vector<std::uint64_t> sated;

  bool is_placed = false;  ///< in a reservation, by this span
  bool is_freed = false;
  bool is_per_warp = false;  ///< the lanes of a warp use their element as one thread
  bool may_leak = false;     ///< it is for the program to free
  std::string name;          ///< of a variable, as the PTX has it
  findings::HostStack made_at, freed_at;

  [[nodiscard]] bool spans(std::uint64_t address) const { return address - span_start < span_size; }
  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t bytes) const {
    return bytes <= usable && address - start <= usable - bytes;
  }
  /// "a 400-byte device allocation", "the 64-byte shared array 'tile'"
  [[nodiscard]] std::string describe() const;
};

/// A region around a variable that has `gap` unused bytes on each side.
Region variable_region(Region::Kind kind, std::uint64_t start, std::size_t size, std::size_t gap,
                       std::string name);

class Regions {
 public:
  Regions();

  /// Throws std::bad_alloc.
  std::byte* allocate(std::size_t bytes, cpu::MemoryKind kind);
  void adopt(const cpu::Allocation& allocation);
  void add_variable(Region variable);
  void release(std::uint64_t start);
  /// Gives the oldest freed places away again. Only this and `release` from the host end a Region.
  void recycle();

  /// The one whose span holds the address, or null.
  Region* find(std::uint64_t address);
  [[nodiscard]] const std::map<std::uint64_t, Region>& all() const { return regions_; }

  /// These three need no lock.
  [[nodiscard]] bool is_device_only(const void* address) const {
    return device_.pages.holds(address);
  }
  void open_device_memory();
  /// Does nothing if it would take more than a fraction of the time.
  void close_device_memory();

 private:
  using Clock = std::chrono::steady_clock;
  struct Arena {
    explicit Arena(std::size_t bytes);
    os::Reservation pages;
    cpu::RangeAllocator unused;
  };

  Arena& arena_of(std::uint64_t address);
  Region& add(Region region);
  bool recycle_one();

  Arena device_;
  Arena for_both_;
  Arena heap_;
  std::map<std::uint64_t, Region> regions_;  ///< by `span_start`
  /// The allocations that hold modules' variables: span by start.
  std::map<std::uint64_t, std::span<std::byte>> modules_;
  std::deque<std::uint64_t> freed_;
  unsigned next_colour_ = 0;

  std::mutex protection_mutex_;
  bool is_closed_ = false;
  const Clock::time_point made_at_ = Clock::now();
  Clock::duration protecting_{};
};

}  // namespace anywarp::check
