// The addresses of all the memory that the devices allocate, and who may touch it.
//
// On a GPU the host cannot use a device pointer, one device cannot use another's without asking,
// and no overrun reaches the host's data. Here all of them are one process. So the memory lies in
// addresses of its own, between gaps that no 32-bit index can cross:
//
//     | gap | device memory | gap | pinned and managed memory | gap |
//
// Each device's memory also has a protection key, which a thread opens only while it runs a kernel
// or a copy. Pools and mappings have a second key, since peers are given access to those apart.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "cpu/memory/address_range.h"
#include "cpu/memory/range_allocator.h"
#include "support/os.h"

namespace anywarp::cpu {

constexpr unsigned kMaxDevices = 64;

/// Safe to use from several threads. Devices are known by their slots. Without the addresses, as
/// under `ulimit -v`, or without keys, memory is still placed but is not guarded.
class AddressSpace {
 public:
  enum class Owner : bool { kContext, kPool };

  explicit AddressSpace(unsigned devices);
  ~AddressSpace();

  [[nodiscard]] os::Placement on_device(int slot, Owner owner);
  [[nodiscard]] os::Placement on_host();

  /// With the gaps; empty if there was no room.
  [[nodiscard]] std::span<const std::byte> reserved() const { return reserved_; }
  [[nodiscard]] bool holds(const void* address) const {
    return lies_within(reinterpret_cast<std::uintptr_t>(address), reserved_.data(),
                       reserved_.size());
  }

  /// For a program that maps memory itself. At `wanted`, if that is free. Throws std::bad_alloc.
  std::byte* reserve(std::byte* wanted, std::size_t bytes, std::size_t alignment);
  void free(std::byte* start, std::size_t bytes);

  [[nodiscard]] os::Key key(int slot, Owner owner) const;
  [[nodiscard]] os::KeySet all_keys() const { return all_keys_; }
  /// What a device's kernels may open. `peers` has a bit for each slot.
  [[nodiscard]] os::KeySet keys_of(int slot, std::uint64_t peers) const;
  /// Lets a device's kernels use all the memory that has this key, for good.
  void grant(int slot, os::Key key) { granted_.at(slot) |= key.set(); }
  /// Whether each device's memory has a key that no other's has.
  [[nodiscard]] bool tells_devices_apart() const { return keys_.size() >= devices_; }

 private:
  struct Area final : os::AddressSource {
    std::byte* take(std::size_t bytes) override;
    void give(std::byte* start, std::size_t bytes) override;

    std::mutex mutex;
    RangeAllocator unused;
  };

  const unsigned devices_;
  std::span<std::byte> reserved_;
  Area device_area_;
  Area host_area_;
  std::vector<os::Key> keys_;
  os::KeySet all_keys_ = 0;
  std::array<std::atomic<os::KeySet>, kMaxDevices> granted_{};
};

}  // namespace anywarp::cpu
