// The CPU as a CUDA device.
#pragma once

#include <cuda.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <mutex>
#include <optional>
#include <string_view>

#include "cpu/block_storage.h"
#include "cpu/console.h"
#include "cpu/heap.h"
#include "cpu/memory.h"
#include "cpu/scheduler.h"

namespace anywarp::cpu {

/// Kernels may still run while the process exits, so it is never destroyed.
class Device {
 public:
  /// Throws Error if ANYWARP_THREADS is not a valid count.
  static Device& create();

  Scheduler& scheduler() { return scheduler_; }
  Memory& memory() { return memory_; }
  Heap& heap() { return heap_; }
  Console& console() { return console_; }
  StoragePool& spare_storage() { return spare_storage_; }
  [[nodiscard]] unsigned multiprocessors() const { return scheduler_.seats(); }

  /// Nothing if there is no such attribute.
  [[nodiscard]] std::optional<int> attribute(CUdevice_attribute attribute) const;
  /// These throw Error.
  [[nodiscard]] std::size_t limit(CUlimit limit) const;
  void set_limit(CUlimit limit, std::size_t value);

  /// Stops all work until `reset`. Only the first failure counts, and only its message is shown.
  void fail(CUresult code, std::string_view message);
  [[nodiscard]] CUresult failure() const { return failure_.load(std::memory_order_acquire); }
  [[nodiscard]] bool has_failed() const { return failure() != CUDA_SUCCESS; }
  /// Frees all memory, and restores the limits. No work may be running.
  void reset();

 private:
  Device(unsigned threads, unsigned cores);
  void reset_limits();

  Scheduler& scheduler_;
  Memory memory_;
  Heap heap_;
  Console console_;
  StoragePool spare_storage_;
  std::array<std::atomic<std::size_t>, CU_LIMIT_PERSISTING_L2_CACHE_SIZE + 1> limits_;
  std::mutex failure_mutex_;
  alignas(128) std::atomic<CUresult> failure_ = CUDA_SUCCESS;
};

}  // namespace anywarp::cpu
