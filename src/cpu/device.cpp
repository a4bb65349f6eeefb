// The device's size, attributes, limits and sticky failure.
#include "cpu/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <numeric>
#include <ranges>

#include "abi/block.h"
#include "cpu/capability.h"
#include "cpu/error.h"
#include "cpu/observed.h"
#include "cpu/observer.h"
#include "cpu/texture_limits.h"
#include "support/os.h"

namespace anywarp::cpu {
namespace {

constexpr unsigned kMaxThreads = 4096;
constexpr unsigned kMaxDevices = 64;

std::optional<unsigned> number_in(std::string_view text) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

unsigned count_from(const char* variable, unsigned usual, unsigned most) {
  const char* setting = std::getenv(variable);
  if (setting == nullptr || *setting == '\0') return usual;
  const unsigned count = number_in(setting).value_or(0);
  if (count == 0 || count > most) {
    throw Error(
        CUDA_ERROR_NOT_INITIALIZED,
        fmt::format("{} is '{}'; it must be a number from 1 to {}", variable, setting, most));
  }
  return count;
}

bool is_switched_on(const char* variable) {
  const char* setting = std::getenv(variable);
  return setting != nullptr && number_in(setting).value_or(0) != 0;
}

Scheduler& new_scheduler() {
  const unsigned cores = os::usable_cores();
  return *new Scheduler(
      is_in_step_with_host() ? 1 : count_from("ANYWARP_THREADS", cores, kMaxThreads), cores);
}

/// Programs size their grids by it, and one block alone would hide the races between blocks.
unsigned count_multiprocessors() {
  constexpr unsigned kLeastWhenChecking = 4;
  const unsigned workers = count_from("ANYWARP_THREADS", os::usable_cores(), kMaxThreads);
  return is_in_step_with_host() ? std::max(workers, kLeastWhenChecking) : workers;
}

/// CUDA_VISIBLE_DEVICES usually speaks of GPUs, and hiding those is a way to get the CPU. So it
/// applies only to devices that were asked for. As with GPUs, the list ends at its first bad entry.
std::vector<int> visible_among(unsigned installed) {
  const char* asked = std::getenv("ANYWARP_CPU_DEVICES");
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  std::vector<int> slots;
  if (asked == nullptr || *asked == '\0' || list == nullptr) {
    slots.resize(installed);
    std::iota(slots.begin(), slots.end(), 0);
    return slots;
  }
  for (const auto entry : std::views::split(std::string_view(list), ',')) {
    std::string text(entry.begin(), entry.end());
    std::erase(text, ' ');
    const unsigned slot = number_in(text).value_or(installed);
    if (slot >= installed) break;
    if (std::ranges::count(slots, static_cast<int>(slot)) != 0) {
      throw Error(CUDA_ERROR_INVALID_DEVICE,
                  fmt::format("CUDA_VISIBLE_DEVICES names device {} twice", slot));
    }
    slots.push_back(static_cast<int>(slot));
  }
  if (slots.empty()) {
    throw Error(CUDA_ERROR_NO_DEVICE,
                fmt::format("CUDA_VISIBLE_DEVICES is '{}', which hides every CPU device", list));
  }
  return slots;
}

bool is_attribute(CUdevice_attribute attribute) {
  switch (attribute) {
#define ANYWARP_ATTRIBUTE(number, runtime, driver) case driver:
#include <anywarp/device_attributes.inc>
    return true;
  }
  return false;
}

}  // namespace

bool is_in_step_with_host() { return observer != nullptr && observer->needs.in_step_with_host; }

Machine::Machine()
    : scheduler(new_scheduler()),
      multiprocessors(count_multiprocessors()),
      installed_devices(count_from("ANYWARP_CPU_DEVICES", 1, kMaxDevices)),
      visible_devices(visible_among(installed_devices)),
      launches_block(is_switched_on("CUDA_LAUNCH_BLOCKING")),
      budget(installed_devices,
             {os::total_memory(), os::available_memory, [this] { return shed_and_count(); }}) {}

std::size_t Machine::shed_and_count() const {
  std::size_t bytes = 0;
  for (Device* device = newest_device; device != nullptr; device = device->older_) {
    bytes += device->memory().shed_and_count() + device->lasting_memory().shed_and_count();
  }
  return bytes;
}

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
      memory_(machine.budget, slot()),
      lasting_memory_(machine.budget, slot()) {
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

std::optional<int> Device::attribute(CUdevice_attribute attribute) const {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return kArchitecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return kArchitecture % 10;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return abi::kWarpSize;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return abi::kMaxBlockThreads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
      return kMaxBlockSize[attribute - CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z:
      return kMaxGridSize[attribute - CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X];
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return multiprocessors();
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return kMultiprocessorThreads;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR:
      return kMultiprocessorBlocks;
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR:
      return kMultiprocessorRegisters;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      return kDefaultSharedBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return kOptInSharedBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR:
      return kMultiprocessorSharedBytes;
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK:
      return kReservedSharedBytes;
    case CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY:
      return kConstantBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
      return kMaxPitch;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
    case CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT:
      return kAllocationAlignment;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT:
      return 32;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
      return os::level2_cache_bytes() * multiprocessors();
    // In kHz: clock() counts nanoseconds. The memory's figures are nominal.
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE:
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
      return 1'000'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
      return 128;
    case CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT:
    case CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO:
      return 2;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
    case CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID:
      return slot();
    case CU_DEVICE_ATTRIBUTE_MAX_ACCESS_POLICY_WINDOW_SIZE:
      return kMaxAccessPolicyWindowBytes;
    case CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE:
      return os::level2_cache_bytes() * multiprocessors() * 3 / 4;
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GPU_OVERLAP:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    case CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED:
      return 1;
    default:  // a texture's size, or a feature that the device lacks
      return is_attribute(attribute) ? std::optional(texture_limit(attribute).value_or(0))
                                     : std::nullopt;
  }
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
      require(value <= kMaxLocalBytes);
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
  failure_.store(code, std::memory_order_release);
}

void Device::reset() {
  console_.flush();
  memory_.release_all();
  heap_.reset();
  reset_limits();
  failure_ = CUDA_SUCCESS;
}

}  // namespace anywarp::cpu
