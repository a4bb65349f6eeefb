// The memory that a block needs from its start to its end.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "abi/block.h"
#include "support/os.h"

namespace anywarp::cpu {

/// Aligned so that two workers' contexts never share a cache line.
class alignas(128) BlockStorage {
 public:
  BlockStorage();

  /// Sets the context to `launch`, with this storage's arenas. Throws std::bad_alloc.
  abi::BlockContext& prepare(const abi::BlockContext& launch, std::size_t state_bytes,
                             std::size_t shared_gaps = 0);
  abi::BlockContext& context() { return context_; }
  [[nodiscard]] std::size_t bytes() const { return shared_.size() + state_.size(); }

  /// The code that laid out the state, and so has to finish the block.
  abi::BlockFunction run = nullptr;

 private:
  abi::BlockContext context_{};
  os::Mapping shared_;
  os::Mapping state_;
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
