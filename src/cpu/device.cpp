// The device's size, attributes, limits and sticky failure.
#include "cpu/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "abi/block.h"
#include "cpu/capability.h"
#include "cpu/error.h"
#include "support/os.h"

namespace anywarp::cpu {
namespace {

constexpr unsigned kMaxThreads = 4096;

unsigned thread_count(unsigned cores) {
  const char* setting = std::getenv("ANYWARP_THREADS");
  if (setting == nullptr || *setting == '\0') return cores;
  const std::string_view text = setting;
  unsigned threads = 0;
  const char* end = std::from_chars(text.begin(), text.end(), threads).ptr;
  if (end != text.end() || threads == 0 || threads > kMaxThreads) {
    throw Error(CUDA_ERROR_NOT_INITIALIZED,
                fmt::format("ANYWARP_THREADS is '{}'; it must be a number from 1 to {}", text,
                            kMaxThreads));
  }
  return threads;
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

Device& Device::create() {
  const unsigned cores = os::usable_cores();
  return *new Device(thread_count(cores), cores);
}

Device::Device(unsigned threads, unsigned cores)
    : scheduler_(*new Scheduler(threads, cores)), memory_(os::total_memory()) {
  reset_limits();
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
    default:  // a feature that the device lacks
      return is_attribute(attribute) ? std::optional(0) : std::nullopt;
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
      value = 0;  // clamped to the maximum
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
