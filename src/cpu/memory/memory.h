// The device's memory, and the table that says what a pointer points into.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "cpu/memory/budget.h"
#include "cpu/memory/range_allocator.h"
#include "support/os.h"

namespace anywarp::cpu {

enum class MemoryKind : std::uint8_t {
  kDevice,
  kManaged,
  kPinned,
  kRegistered,
  kImported,
  kVariables,
  kHeap
};

/// A flag of kVariables: some of them are managed.
constexpr unsigned kHasManagedVariables = 1;

class Device;
class Memory;

struct Allocation {
  std::byte* start = nullptr;
  std::size_t size = 0;
  MemoryKind kind = MemoryKind::kDevice;
  unsigned flags = 0;
  // Device::find fills these in.
  Device* owner = nullptr;
  Memory* memory = nullptr;

  /// For a `pointer` inside it.
  [[nodiscard]] bool holds(const void* pointer, std::size_t bytes) const {
    return bytes <= size - (static_cast<const std::byte*>(pointer) - start);
  }
  [[nodiscard]] bool is_on_host() const {
    return kind == MemoryKind::kPinned || kind == MemoryKind::kRegistered;
  }
  [[nodiscard]] bool is_managed() const {
    return kind == MemoryKind::kManaged ||
           (kind == MemoryKind::kVariables && flags == kHasManagedVariables);
  }
  [[nodiscard]] bool is_device_only() const { return !is_on_host() && !is_managed(); }
};

/// Nothing comes from malloc, so a kernel that overruns a buffer cannot damage the host's heap.
/// Safe to use from several threads.
class Memory {
 public:
  Memory(MemoryBudget& budget, int slot, os::Placement on_device = {}, os::Placement on_host = {})
      : budget_(budget), slot_(slot), on_device_(on_device), on_host_(on_host) {}

  /// For other memory that only this one's device may use.
  [[nodiscard]] os::Placement on_device() const { return on_device_; }
  [[nodiscard]] os::Key key() const { return on_device_.key; }

  /// Throws Error.
  std::byte* allocate(std::size_t bytes, MemoryKind kind, unsigned flags = 0);
  /// Moves the end of an allocation, within the size that it was made with.
  void resize(const void* start, std::size_t bytes);
  /// Enters the program's own memory. Throws Error if it overlaps an entry.
  void enter(const Allocation& allocation);
  /// Frees or forgets the allocation that starts there. Throws Error if none does.
  void release(const void* start);
  void release_all();
  /// Forgets some entries of the program's own memory and enters others, which overlap none that
  /// stay. It is one step, so another thread always finds an address that lies in both.
  void replace(const std::vector<const std::byte*>& gone, const std::vector<Allocation>& come);

  struct Shared {
    os::SharedPages::Name pages;
    std::uint64_t offset;
  };
  /// Lets other processes map an allocation of kind kDevice. No work may run meanwhile.
  Shared share(const void* start);

  [[nodiscard]] std::optional<Allocation> find(const void* inside) const;
  [[nodiscard]] std::size_t capacity() const { return budget_.capacity(); }
  [[nodiscard]] std::size_t available() const { return budget_.available(slot_); }
  [[nodiscard]] std::size_t available_by_accounts() const {
    return budget_.available_by_accounts(slot_);
  }
  /// See MemoryBudget::System.
  std::size_t shed_and_count();

  /// A guest is another device that copies to or from an allocation. A free must wait for it.
  void add_guest(const void* start, Device& guest);
  [[nodiscard]] std::vector<Device*> guests(const void* start) const;

 private:
  struct Entry {
    Allocation allocation;
    std::size_t room = 0;  ///< its size when it was made; 0 for the program's own memory
    os::Mapping own;       ///< of a large allocation
    bool is_observers = false;
    std::vector<Device*> guests;
  };

  std::byte* place(Entry entry);
  std::byte* take_small(std::size_t bytes, const Allocation& allocation);
  RangeAllocator& free_in_chunks(const Allocation& allocation);
  os::Mapping take_large(std::size_t bytes, const Allocation& allocation);
  [[nodiscard]] os::Placement placement_of(const Allocation& allocation) const {
    return allocation.is_device_only() ? on_device_ : on_host_;
  }
  void keep_for_reuse(os::Mapping mapping);

  MemoryBudget& budget_;  ///< may call back, so never used under the lock
  const int slot_;
  const os::Placement on_device_;
  const os::Placement on_host_;
  mutable std::mutex mutex_;
  std::map<const std::byte*, Entry> entries_;
  std::size_t used_ = 0;

  std::vector<os::Mapping> chunks_;
  /// Sharing a chunk moves its pages. So the variables that a module's loader may be writing lie in
  /// others, as does all that the host can reach.
  std::array<RangeAllocator, 3> free_in_chunks_;
  std::map<const std::byte*, os::SharedPages> shared_;  ///< by the start of the mapping
  /// Freed large allocations, oldest first: new pages cost a fault and a clearing each.
  std::deque<os::Mapping> spares_;
  std::size_t spare_bytes_ = 0;
  unsigned next_colour_ = 0;
};

}  // namespace anywarp::cpu
