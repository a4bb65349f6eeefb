// The CPU as a CUDA device.
#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "cpu/kernel/console.h"
#include "cpu/kernel/heap.h"
#include "cpu/memory/address_space.h"
#include "cpu/memory/block_storage.h"
#include "cpu/memory/memory.h"
#include "cpu/schedule/scheduler.h"

namespace anywarp::cpu {

/// What the devices of a process share. Kernels may still run while it exits, so it is never
/// destroyed.
struct Machine {
  /// Reads ANYWARP_THREADS, ANYWARP_CPU_DEVICES, CUDA_VISIBLE_DEVICES and CUDA_LAUNCH_BLOCKING.
  /// Throws Error.
  Machine();

  Scheduler& scheduler;
  const unsigned multiprocessors;
  const unsigned installed_devices;
  /// The installed device that each ordinal stands for.
  const std::vector<int> visible_devices;
  const bool launches_block;                     ///< a launch returns only when it is done
  std::atomic<Device*> newest_device = nullptr;  ///< heads a list of them all
  MemoryBudget budget;
  AddressSpace addresses;

 private:
  [[nodiscard]] std::size_t shed_and_count() const;
};

/// A device as one context sees it. Never destroyed.
class Device {
 public:
  static Device& create(Machine& machine, int ordinal, const Stream& legacy_stream);

  [[nodiscard]] int ordinal() const { return ordinal_; }
  /// Its place among the installed devices, visible or not.
  [[nodiscard]] int slot() const { return machine_.visible_devices[ordinal_]; }
  [[nodiscard]] Machine& machine() const { return machine_; }
  /// Looks in the memory of every device, since they have one address space.
  [[nodiscard]] std::optional<Allocation> find(const void* inside);

  Scheduler& scheduler() { return scheduler_; }
  Memory& memory() { return memory_; }
  /// For pools and mappings, which belong to no context, and so outlast a reset.
  Memory& lasting_memory() { return lasting_memory_; }
  /// The memory that its kernels may use.
  [[nodiscard]] os::KeySet keys() const { return machine_.addresses.keys_of(slot(), peers_); }
  /// `peers` has a bit for the slot of each device whose own memory it may use.
  void set_peers(std::uint64_t peers) { peers_ = peers; }
  Heap& heap() { return heap_; }
  Console& console() { return console_; }
  StoragePool& spare_storage() { return spare_storage_; }
  [[nodiscard]] unsigned multiprocessors() const { return machine_.multiprocessors; }

  /// Nothing if there is no such attribute.
  [[nodiscard]] std::optional<int> attribute(CUdevice_attribute attribute) const;
  /// These throw Error.
  [[nodiscard]] std::size_t limit(CUlimit limit) const;
  void set_limit(CUlimit limit, std::size_t value);

  /// Waits for all of its streams.
  void wait() { scheduler_.wait_for_all(&legacy_stream_); }

  /// Stops all work until `reset`. Only the first failure counts, and only its message is shown.
  void fail(CUresult code, std::string_view message);
  [[nodiscard]] CUresult failure() const { return failure_.load(std::memory_order_acquire); }
  [[nodiscard]] bool has_failed() const { return failure() != CUDA_SUCCESS; }
  /// Frees all but the lasting memory, and restores the limits. No work may be running.
  void reset();

 private:
  friend Machine;

  Device(Machine& machine, int ordinal, const Stream& legacy_stream);
  void reset_limits();

  Machine& machine_;
  const int ordinal_;
  const Stream& legacy_stream_;
  Device* older_ = nullptr;
  Scheduler& scheduler_;
  Memory memory_;
  Memory lasting_memory_;
  Heap heap_;
  Console console_;
  std::atomic<std::uint64_t> peers_ = 0;
  StoragePool spare_storage_;
  std::array<std::atomic<std::size_t>, CU_LIMIT_PERSISTING_L2_CACHE_SIZE + 1> limits_;
  std::mutex failure_mutex_;
  alignas(128) std::atomic<CUresult> failure_ = CUDA_SUCCESS;
};

}  // namespace anywarp::cpu
