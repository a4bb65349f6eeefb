// The memory that kernels may use, laid out so that an address tells which allocation was meant.
//
// The problem. An ordinary allocator puts allocations side by side, and reuses a freed one at once.
// An access that overruns one array then lands in the next, and looks like a good access to that.
// The checker sees only addresses, so it could not tell the two apart.
//
// An example. After cudaMalloc(&a, 400) and cudaMalloc(&b, 400), a kernel reads the float a[128].
// On a GPU that may well be b[0]. Here the memory looks like this, and the read lands in a's gap:
//
//     | gap | a | gap | gap | b | gap |
//     |<- a's span -->|<- b's span -->|
//
// The method. A region is one allocation or variable, and its span is the region with the gaps on
// both sides. Spans do not overlap, so a search by address finds the region that was meant. The
// access is in bounds if the region itself holds it. A freed region keeps its span for a long time,
// with no usable bytes, which is how a use after a free is recognised.
//
// The spans are cut from huge reservations of address space, whose pages cost nothing until they
// are touched. The gaps are ordinary memory, so a kernel that strays into one does no harm and runs
// on. Device memory has a reservation of its own, which the host cannot touch (closed_pages.h). A
// host that uses a device pointer therefore faults, and the checker reports that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "check/closed_pages.h"
#include "check/shadow.h"
#include "cpu/memory/memory.h"
#include "cpu/memory/range_allocator.h"
#include "findings/finding.h"
#include "support/os.h"

namespace anywarp::check {

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

struct Job;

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
  /// For each word of shared memory, whose reads may be skipped because its cell already holds two
  /// like them. That is the block's until its next barrier, or one warp's until the next tick. It
  /// is 0 if no read may be skipped. Atomics whose results are unused are skipped likewise.
  std::vector<std::uint64_t> reads_known;

  bool is_placed = false;  ///< its span was cut from one of the reservations
  bool is_freed = false;
  bool is_per_warp = false;  ///< the lanes of a warp use their element as one thread
  bool may_leak = false;     ///< it is for the program to free
  std::string name;          ///< of a variable, as the PTX has it
  findings::HostStack made_at, freed_at;
  /// Of a pitched allocation: the bytes of a row that are not padding, and all of them. Else 0.
  std::uint64_t row_bytes = 0, pitch = 0;
  std::shared_ptr<const Job> freed_by;  ///< if that is done in stream order

  [[nodiscard]] bool spans(std::uint64_t address) const { return address - span_start < span_size; }
  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t bytes) const {
    return bytes <= usable && address - start <= usable - bytes;
  }
  [[nodiscard]] bool is_for_host_too() const {
    return kind == Kind::kManaged || kind == Kind::kHost;
  }
  /// "a 400-byte device allocation", "the 64-byte shared array 'tile'"
  [[nodiscard]] std::string describe() const;
};

/// A region for a variable that is `gap` bytes from each neighbour. Its span takes half of each
/// gap.
Region variable_region(Region::Kind kind, std::uint64_t start, std::size_t size, std::size_t gap,
                       std::string name);

class Regions {
 public:
  Regions();

  /// Throws std::bad_alloc.
  std::byte* allocate(std::size_t bytes, cpu::MemoryKind kind);
  /// For memory that lies elsewhere, such as what the host has registered. It gets no gaps.
  void adopt(const cpu::Allocation& allocation);
  void add_variable(Region variable);
  void release(std::uint64_t start);
  /// Gives the spans of the oldest freed regions away again. Pointers to a Region stay valid until
  /// this is called, or until the host calls `release`.
  void recycle();

  /// The one whose span holds the address, or null.
  Region* find(std::uint64_t address);
  [[nodiscard]] const std::map<std::uint64_t, Region>& all() const { return regions_; }
  /// While this stays the same, pointers to a Region stay valid.
  [[nodiscard]] std::uint64_t erasures() const { return added_ - regions_.size(); }

  /// These two need no lock.
  [[nodiscard]] bool is_device_only(const void* address) const {
    return device_.pages.holds(address);
  }
  ClosedPages& device_pages() { return device_pages_; }

 private:
  struct Arena {
    explicit Arena(std::size_t bytes);
    os::Reservation pages;
    cpu::RangeAllocator unused;
  };

  Arena& arena_of(std::uint64_t address);
  Region& add(Region region);
  bool recycle_one();

  Arena device_;
  Arena for_both_;                           ///< what both the host and the device may use
  Arena heap_;                               ///< for malloc in kernels
  std::map<std::uint64_t, Region> regions_;  ///< by `span_start`
  /// The allocations that hold modules' variables: span by start.
  std::map<std::uint64_t, std::span<std::byte>> modules_;
  std::deque<std::uint64_t> freed_;
  std::uint64_t added_ = 0;
  unsigned next_colour_ = 0;
  ClosedPages device_pages_;
};

}  // namespace anywarp::check
