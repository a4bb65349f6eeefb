#include "cpu/memory/bad_addresses.h"

#include <fmt/format.h>

#include <array>

#include "support/os.h"

namespace anywarp::cpu {
namespace {

std::atomic<Machine*> watched_machine = nullptr;

/// It is in a signal handler, so it allocates nothing. The faulting thread holds none of the
/// tables' locks, since no code that holds one touches a user's pointer.
void explain_host_fault(const void* address) {
  Device* device = watched_machine.load()->newest_device;
  const std::optional<Allocation> found = device != nullptr ? device->find(address) : std::nullopt;
  if (!found || !found->is_device_only()) return;
  std::array<char, 320> line{};
  const auto written = fmt::format_to_n(
      line.data(), line.size(),
      "anywarp: the host used device memory, at byte {} of the {}-byte {} at {}; copy it with "
      "cudaMemcpy, or allocate it with cudaMallocManaged\n",
      static_cast<const std::byte*>(address) - found->start, found->size,
      found->kind == MemoryKind::kVariables ? "block of __device__ variables" : "allocation",
      static_cast<const void*>(found->start));
  os::write_to_stderr({line.data(), written.out});
}

}  // namespace

bool is_plain_host_memory(Device& device, const void* address) {
  return !device.machine().addresses.holds(address) && !device.find(address) &&
         os::is_mapped(address, 1);
}

std::string describe_illegal_access(Device& device, const void* address) {
  std::string text = fmt::format("illegal memory access at {}", address);
  const std::optional<Allocation> found = device.find(address);
  if (!found || !found->is_device_only() || found->owner->slot() == device.slot()) return text;
  const bool is_pooled = found->memory == &found->owner->lasting_memory();
  if (found->kind == MemoryKind::kImported) return text;
  return fmt::format("{}, which is memory of device {}; device {} needs {} for it", text,
                     found->owner->ordinal(), device.ordinal(),
                     is_pooled ? "cudaMemPoolSetAccess" : "cudaDeviceEnablePeerAccess");
}

void explain_host_faults(Machine& machine) {
  watched_machine = &machine;
  os::announce_faults(explain_host_fault);
}

}  // namespace anywarp::cpu
