// Arenas between guard pages, kept from one launch to the next.
//
// A block's shared memory lies at the end of its arena, so that an overrun meets the guard whatever
// size the launch asked for, and no launch has to change a page's rights:
//
//     | guard | unused | shared memory | margin | guard |
//
// Idle lanes may read and rewrite what is just past the end, so the margin has to be accessible.
// It holds a pattern, which only a real store changes.
#include "cpu/memory/block_storage.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "abi/device_model.h"
#include "cpu/memory/alignment.h"

namespace anywarp::cpu {
namespace {

// Both arenas are walked from their start, so keep the state off the start of a page.
constexpr std::size_t kStateOffset = 2 * abi::kArenaAlignment;
constexpr std::size_t kMaxSpareStorageBytes = std::size_t{256} << 20;
/// How far an address of 32 bits reaches, whether it is signed or not.
constexpr std::int64_t kSharedReach = std::int64_t{1} << 32;

/// NaNs, which spoil the result of a kernel that reads them. The doubles and every other float are
/// signalling ones, so that even adding to them changes them.
constexpr auto kSeal = [] {
  constexpr std::array<std::uint8_t, 8> kWord{0xa7, 0xfd, 0x93, 0xff, 0xa7, 0xfd, 0xf3, 0xff};
  std::array<std::byte, abi::kSharedSlack + abi::kArenaAlignment> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = std::byte{kWord[i % kWord.size()]};
  return bytes;
}();

/// Keeps all other memory out of a shared address's reach.
class SecludedAddresses final : public os::AddressSource {
 public:
  std::byte* take(std::size_t bytes) override {
    // Where addresses are scarce, the program needs them more. So far more must be free.
    constexpr std::size_t kPlenty = 32 * kSharedReach;
    std::byte* start = os::reserve_addresses(nullptr, kPlenty, os::kHugePageBytes);
    const std::size_t kept = round_up(bytes + (2 * kSharedReach), os::kHugePageBytes);
    os::free_addresses(start, kPlenty - kept);
    return start + (kPlenty - kept) + kSharedReach;
  }
  void give(std::byte* start, std::size_t bytes) override {
    os::free_addresses(start - kSharedReach,
                       round_up(bytes + (2 * kSharedReach), os::kHugePageBytes));
  }
};

os::Mapping new_shared_arena(std::size_t bytes) {
  static SecludedAddresses& secluded = *new SecludedAddresses;
  try {
    return {bytes, os::Mapping::Pages::kNormal, {.addresses = &secluded}};
  } catch (const std::bad_alloc&) {
    return {bytes, os::Mapping::Pages::kNormal};
  }
}

}  // namespace

abi::BlockContext& BlockStorage::prepare(const abi::BlockContext& launch, std::size_t state_bytes,
                                         std::size_t shared_bytes) {
  const abi::DeviceModel& model = abi::device_model();
  const auto with_margin = [](std::size_t bytes) {
    return round_up(bytes + abi::kSharedSlack, abi::kArenaAlignment);
  };
  const std::size_t granted = round_up(shared_bytes, model.shared_unit_bytes);
  if (const std::size_t bytes =
          abi::kSharedSlack + with_margin(std::max(granted, model.shared_bytes));
      shared_.size() < bytes)
    shared_ = new_shared_arena(bytes);
  if (state_.size() < kStateOffset + state_bytes) {
    state_ = os::Mapping(kStateOffset + state_bytes, os::Mapping::Pages::kNormal);
  }
  context_ = launch;
  std::byte* end = shared_.data() + shared_.size();
  context_.shared = end - with_margin(granted);
  context_.state = state_.data() + kStateOffset;
  context_.pending_copies = &pending_copies_;
  pending_copies_.clear();
  margin_ = {context_.shared + granted, end};
  is_sealed_ = false;
  return context_;
}

void BlockStorage::seal_margin() {
  std::memcpy(margin_.data(), kSeal.data(), margin_.size());
  is_sealed_ = true;
}

std::optional<std::size_t> BlockStorage::store_in_margin() const {
  if (!is_sealed_ || std::memcmp(margin_.data(), kSeal.data(), margin_.size()) == 0)
    return std::nullopt;
  return &*std::ranges::mismatch(margin_, kSeal).in1 - context_.shared;
}

std::optional<std::int64_t> BlockStorage::shared_offset(const abi::BlockContext& block,
                                                        const void* address) {
  // Where the arena could not be secluded, other memory may lie further off.
  constexpr std::int64_t kNear = 1 << 20;
  const auto offset = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) -
                                                reinterpret_cast<std::uintptr_t>(block.shared));
  return offset > -kNear && offset < kNear ? std::optional(offset) : std::nullopt;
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
