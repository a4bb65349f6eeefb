// Arenas between guard pages, kept from one launch to the next.
#include "cpu/memory/block_storage.h"

#include "abi/device_model.h"

namespace anywarp::cpu {
namespace {

// Both arenas are walked from their start, so keep the starts in different cache sets.
constexpr std::size_t kStateOffset = 2 * abi::kArenaAlignment;
constexpr std::size_t kMaxSpareStorageBytes = std::size_t{256} << 20;

std::size_t shared_arena_bytes() {
  return abi::device_model().shared_bytes + 2 * abi::kSharedSlack;
}

}  // namespace

BlockStorage::BlockStorage() : shared_(shared_arena_bytes(), os::Mapping::Pages::kNormal) {}

abi::BlockContext& BlockStorage::prepare(const abi::BlockContext& launch, std::size_t state_bytes,
                                         std::size_t shared_gaps) {
  if (const std::size_t bytes = shared_arena_bytes() + shared_gaps; shared_.size() < bytes)
    shared_ = os::Mapping(bytes, os::Mapping::Pages::kNormal);
  if (state_.size() < kStateOffset + state_bytes) {
    state_ = os::Mapping(kStateOffset + state_bytes, os::Mapping::Pages::kNormal);
  }
  context_ = launch;
  context_.shared = shared_.data() + abi::kSharedSlack;
  context_.state = state_.data() + kStateOffset;
  return context_;
}

std::unique_ptr<BlockStorage> StoragePool::take() {
  const std::scoped_lock lock(mutex_);
  if (spares_.empty()) return std::make_unique<BlockStorage>();
  std::unique_ptr<BlockStorage> storage = std::move(spares_.back());
  spares_.pop_back();
  bytes_ -= storage->bytes();
  return storage;
}

void StoragePool::give(std::unique_ptr<BlockStorage> storage) {
  const std::scoped_lock lock(mutex_);
  if (bytes_ + storage->bytes() > kMaxSpareStorageBytes) return;
  bytes_ += storage->bytes();
  spares_.push_back(std::move(storage));
}

}  // namespace anywarp::cpu
