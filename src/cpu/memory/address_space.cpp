#include "cpu/memory/address_space.h"

#include <bit>
#include <new>
#include <system_error>

namespace anywarp::cpu {
namespace {

// A gap is one unit, which a 32-bit index crosses only with elements of over 256 bytes. Where the
// process has fewer addresses, as under some sanitizers, the unit is smaller.
constexpr std::size_t kLargestUnit = std::size_t{1} << 40;
constexpr std::size_t kSmallestUnit = std::size_t{1} << 34;
constexpr std::size_t kDeviceUnits = 4;
constexpr std::size_t kUnits = 1 + kDeviceUnits + 1 + 1 + 1;

/// A process has 15. The rest are for the checker and the program.
constexpr unsigned kMostKeys = 12;

std::span<std::byte> reserve_units() {
  const std::size_t least = std::max(kSmallestUnit, os::total_memory());
  for (std::size_t unit = std::max(kLargestUnit, std::bit_ceil(least)); unit >= least; unit /= 2) {
    if (kUnits * unit > os::address_room() / 2) continue;
    try {
      return {os::reserve_addresses(nullptr, kUnits * unit, os::kHugePageBytes), kUnits * unit};
    } catch (const std::bad_alloc&) {
      continue;
    }
  }
  return {};
}

}  // namespace

std::byte* AddressSpace::Area::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  std::byte* start = unused.take(bytes);
  if (start == nullptr) throw std::bad_alloc();
  return start;
}

void AddressSpace::Area::give(std::byte* start, std::size_t bytes) {
  try {
    os::unmap_pages(start, bytes);
  } catch (const std::system_error&) {
    return;  // at the limit of mappings; the range is then never used again
  }
  const std::scoped_lock lock(mutex);
  unused.give(start, bytes);
}

AddressSpace::AddressSpace(unsigned devices) : devices_(devices), reserved_(reserve_units()) {
  if (const std::size_t unit = reserved_.size() / kUnits; unit != 0) {
    device_area_.unused.give(reserved_.data() + unit, kDeviceUnits * unit);
    host_area_.unused.give(reserved_.data() + ((kDeviceUnits + 2) * unit), unit);
  }
  const unsigned wanted = devices > 1 && 2 * devices <= kMostKeys ? 2 * devices : devices;
  while (keys_.size() < std::min(wanted, kMostKeys)) {
    const os::Key key = os::Key::allocate();
    if (!key.exists()) break;
    keys_.push_back(key);
    all_keys_ |= key.set();
  }
}

AddressSpace::~AddressSpace() {
  if (!reserved_.empty()) os::free_addresses(reserved_.data(), reserved_.size());
}

os::Placement AddressSpace::on_device(int slot, Owner owner) {
  return {.addresses = reserved_.empty() ? nullptr : &device_area_, .key = key(slot, owner)};
}

os::Placement AddressSpace::on_host() {
  return {.addresses = reserved_.empty() ? nullptr : &host_area_};
}

std::byte* AddressSpace::reserve(std::byte* wanted, std::size_t bytes, std::size_t alignment) {
  if ((wanted == nullptr || holds(wanted)) && std::max(bytes, alignment) < reserved_.size()) {
    const std::scoped_lock lock(device_area_.mutex);
    RangeAllocator& unused = device_area_.unused;
    const auto misalignment = [&](const std::byte* address) {
      return -reinterpret_cast<std::uintptr_t>(address) % alignment;
    };
    if (misalignment(wanted) == 0 && unused.take_at(wanted, bytes)) return wanted;
    if (std::byte* roomy = unused.take(bytes + alignment)) {
      unused.give(roomy, bytes + alignment);
      std::byte* start = roomy + misalignment(roomy);
      if (unused.take_at(start, bytes)) return start;
    }
  }
  return os::reserve_addresses(wanted, bytes, alignment);
}

void AddressSpace::free(std::byte* start, std::size_t bytes) {
  holds(start) ? device_area_.give(start, bytes) : os::free_addresses(start, bytes);
}

// Where keys are short, owners share them, and so may use each other's memory.
os::Key AddressSpace::key(int slot, Owner owner) const {
  if (keys_.empty()) return {};
  const bool has_own = owner == Owner::kPool && keys_.size() == std::size_t{2} * devices_;
  return keys_[(slot + (has_own ? devices_ : 0)) % keys_.size()];
}

os::KeySet AddressSpace::keys_of(int slot, std::uint64_t peers) const {
  os::KeySet keys =
      key(slot, Owner::kContext).set() | key(slot, Owner::kPool).set() | granted_.at(slot);
  for (; peers != 0; peers &= peers - 1)
    keys |= key(std::countr_zero(peers), Owner::kContext).set();
  return keys;
}

}  // namespace anywarp::cpu
