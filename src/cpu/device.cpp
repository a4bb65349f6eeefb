// A device's memory, limits and sticky failure.
#include "cpu/device.h"

#include <algorithm>

#include "abi/device_model.h"
#include "cpu/error.h"
#include "cpu/failure_listener.h"
#include "cpu/memory/alignment.h"

namespace anywarp::cpu {

Device& Device::create(Machine& machine, int ordinal, const Stream& legacy_stream) {
  auto* device = new Device(machine, ordinal, legacy_stream);
  while (!machine.newest_device.compare_exchange_weak(device->older_, device)) {
  }
  return *device;
}

Device::Device(Machine& machine, int ordinal, const Stream& legacy_stream)
    : machine_(machine),
      ordinal_(ordinal),
      legacy_stream_(legacy_stream),
      scheduler_(machine.scheduler),
      memory_(machine.budget, slot(),
              machine.addresses.on_device(slot(), AddressSpace::Owner::kContext),
              machine.addresses.on_host()),
      lasting_memory_(machine.budget, slot(),
                      machine.addresses.on_device(slot(), AddressSpace::Owner::kPool),
                      machine.addresses.on_host()),
      heap_(memory_.on_device()) {
  reset_limits();
}

std::optional<Allocation> Device::find(const void* inside) {
  for (Device* device = machine_.newest_device; device != nullptr; device = device->older_) {
    for (Memory* memory : {&device->memory_, &device->lasting_memory_}) {
      std::optional<Allocation> allocation = memory->find(inside);
      if (!allocation) continue;
      allocation->owner = device;
      allocation->memory = memory;
      return allocation;
    }
  }
  return std::nullopt;
}

void Device::reset_limits() {
  limits_[CU_LIMIT_STACK_SIZE] = 1024;
  limits_[CU_LIMIT_PRINTF_FIFO_SIZE] = std::size_t{1} << 20;
  limits_[CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH] = 2;
  limits_[CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048;
  limits_[CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64;
  limits_[CU_LIMIT_PERSISTING_L2_CACHE_SIZE] = 0;
}

std::size_t Device::limit(CUlimit limit) const {
  require(static_cast<std::size_t>(limit) < limits_.size());
  return limit == CU_LIMIT_MALLOC_HEAP_SIZE ? heap_.capacity() : limits_[limit].load();
}

void Device::set_limit(CUlimit limit, std::size_t value) {
  require(static_cast<std::size_t>(limit) < limits_.size());
  switch (limit) {
    case CU_LIMIT_STACK_SIZE:
      require(value <= abi::device_model().local_bytes);
      value = round_up(value, 16);
      break;
    case CU_LIMIT_MALLOC_HEAP_SIZE:
      require(value <= memory_.available(), CUDA_ERROR_OUT_OF_MEMORY);
      heap_.set_capacity(value);
      break;
    case CU_LIMIT_MAX_L2_FETCH_GRANULARITY:
      require(value <= 128);
      break;
    case CU_LIMIT_PERSISTING_L2_CACHE_SIZE:
      value = std::min<std::size_t>(
          value, attribute(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE).value_or(0));
      break;
    default:
      break;
  }
  limits_[limit] = value;
}

void Device::fail(CUresult code, std::string_view message) {
  const std::scoped_lock lock(failure_mutex_);
  if (has_failed()) return;
  console_.print_error(message);
  // First, since the host may end the process once it sees the failure.
  if (auto* const listener = failure_listener.load()) listener(ordinal_);
  failure_.store(code, std::memory_order_release);
}

void Device::reset() {
  console_.flush();
  memory_.release_all();
  heap_.reset();
  peers_ = 0;
  reset_limits();
  failure_ = CUDA_SUCCESS;
}

}  // namespace anywarp::cpu
