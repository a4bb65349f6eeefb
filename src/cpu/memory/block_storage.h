// The memory that a block needs from its start to its end.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "abi/block.h"
#include "cpu/kernel/pending_copies.h"
#include "support/os.h"

namespace anywarp::cpu {

/// Aligned so that two workers' contexts never share a cache line.
class alignas(128) BlockStorage {
 public:
  /// Sets the context to `launch`, with this storage's arenas. Throws std::bad_alloc.
  abi::BlockContext& prepare(const abi::BlockContext& launch, std::size_t state_bytes,
                             std::size_t shared_bytes);
  /// From now until the next `prepare`, a store just past the shared memory leaves a trace.
  void seal_margin();
  /// The offset of such a store from the start of shared memory.
  [[nodiscard]] std::optional<std::size_t> store_in_margin() const;
  /// If a bad address is near enough to the block's shared memory to have been meant for it.
  static std::optional<std::int64_t> shared_offset(const abi::BlockContext& block,
                                                   const void* address);
  abi::BlockContext& context() { return context_; }
  [[nodiscard]] std::size_t bytes() const { return shared_.size() + state_.size(); }

  /// The code that laid out the state, and so has to finish the block.
  abi::BlockFunction run = nullptr;

 private:
  abi::BlockContext context_{};
  os::Mapping shared_;
  os::Mapping state_;
  std::span<std::byte> margin_;
  bool is_sealed_ = false;
  PendingCopies pending_copies_;
};

/// Spare storage for blocks that yield. Safe to use from several threads.
class StoragePool {
 public:
  std::unique_ptr<BlockStorage> take();
  void give(std::unique_ptr<BlockStorage> storage);

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<BlockStorage>> spares_;
  std::size_t bytes_ = 0;
};

}  // namespace anywarp::cpu
