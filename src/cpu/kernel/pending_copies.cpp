// Groups belong to threads, and the lanes of a gang may have committed different numbers of them.
// So each copy notes its thread's open group, and a wait takes from each batch the lanes whose
// group is old enough. In the usual kernel that is all of a batch or none.
#include "cpu/kernel/pending_copies.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <span>

#include "abi/pending_copies.h"
#include "cpu/kernel/services.h"
#include "support/bits.h"

namespace anywarp::cpu {
namespace {

/// A gang that starts more without a wait has its oldest made early, as a GPU may at any time.
constexpr std::size_t kMostPendingBatches = 1024;

/// Calls `visit` with each address that is not zero, and the lanes that have it.
template <class Visit>
void for_each_barrier(std::uint32_t lanes, const std::uint64_t* barriers, Visit visit) {
  while (lanes != 0) {
    const std::uint64_t barrier = barriers[std::countr_zero(lanes)];
    std::uint32_t alike = 0;
    support::for_each_bit(
        lanes, [&](unsigned lane) { alike |= (barriers[lane] == barrier ? 1U : 0U) << lane; });
    if (barrier != 0) visit(barrier, alike);
    lanes &= ~alike;
  }
}

void start_copy(abi::BlockContext* block, std::uint32_t gang, std::uint32_t lanes,
                std::uint32_t size, std::byte* const* to, const std::byte* const* from,
                const std::uint64_t* given) noexcept {
  const void* instruction = call_site(__builtin_return_address(0));
  PendingCopies::of(*block).start(gang, lanes, size, to, from, given, instruction);
}

void commit_copies(abi::BlockContext* block, std::uint32_t gang, std::uint32_t lanes) noexcept {
  PendingCopies::of(*block).commit(gang, lanes);
}

void await_copies(abi::BlockContext* block, std::uint32_t gang, std::uint32_t lanes,
                  std::uint32_t groups_left) noexcept {
  PendingCopies::of(*block).await(gang, lanes, groups_left);
}

void tie_copies(abi::BlockContext* block, std::uint32_t gang, std::uint32_t lanes,
                const std::uint64_t* barriers) noexcept {
  PendingCopies::of(*block).tie(gang, lanes, barriers);
}

void pass_barrier(abi::BlockContext* block, std::uint32_t /*gang*/, std::uint32_t lanes,
                  const std::uint64_t* barriers) noexcept {
  PendingCopies::of(*block).pass(lanes, barriers);
}

}  // namespace

jit::Services copy_services() {
  return {{abi::kStartCopyService, as_service(start_copy)},
          {abi::kCommitCopiesService, as_service(commit_copies)},
          {abi::kAwaitCopiesService, as_service(await_copies)},
          {abi::kTieCopiesService, as_service(tie_copies)},
          {abi::kPassBarrierService, as_service(pass_barrier)}};
}

PendingCopies::Queue& PendingCopies::queue_of(unsigned gang) {
  if (gang >= queues_.size()) queues_.resize(gang + 1);
  return queues_[gang];
}

void PendingCopies::start(unsigned gang, Lanes lanes, unsigned size, std::byte* const* to,
                          const std::byte* const* from, const std::uint64_t* given,
                          const void* instruction) {
  Queue& queue = queue_of(gang);
  if (queue.batches.size() == kMostPendingBatches) {
    for (const auto& batch : std::span(queue.batches).first(kMostPendingBatches / 2))
      make(*batch, batch->lanes);
    recycle(queue);
  }
  if (spares_.empty()) spares_.push_back(std::make_unique<Batch>());
  Batch& batch = *queue.batches.emplace_back(std::move(spares_.back()));
  spares_.pop_back();
  ++unfinished_;

  const unsigned count = std::bit_width(lanes);
  batch.lanes = lanes;
  batch.partial = 0;
  batch.size = size;
  batch.number = started_++;
  batch.instruction = instruction;
  batch.group = queue.open_group;
  std::copy_n(to, count, batch.to.begin());
  std::copy_n(from, count, batch.from.begin());
  std::uint64_t differences = 0;
  for (unsigned lane = 0; lane < count; ++lane) differences |= given[lane] ^ size;
  if (differences == 0) return;
  support::for_each_bit(lanes, [&](unsigned lane) {
    if (given[lane] >= size) return;
    batch.partial |= 1U << lane;
    batch.given[lane] = given[lane];
  });
}

void PendingCopies::commit(unsigned gang, Lanes lanes) {
  auto& groups = queue_of(gang).open_group;
  if (lanes == ~Lanes{0}) {
    for (std::uint32_t& group : groups) ++group;
  } else {
    support::for_each_bit(lanes, [&](unsigned lane) { ++groups[lane]; });
  }
}

void PendingCopies::await(unsigned gang, Lanes lanes, unsigned groups_left) {
  Queue& queue = queue_of(gang);
  for (const auto& batch : queue.batches) {
    const auto is_recent = [&](unsigned lane) {
      return queue.open_group[lane] - batch->group[lane] <= groups_left ? 1U : 0U;
    };
    // This loop is vectorised, and mostly spares the next.
    unsigned recent = 0;
    for (unsigned lane = 0; lane < abi::kWarpSize; ++lane) recent += is_recent(lane);
    if (recent == abi::kWarpSize) break;
    // A lane's later batches are more recent still.
    if (recent != 0)
      support::for_each_bit(lanes, [&](unsigned lane) { lanes &= ~(is_recent(lane) << lane); });
    if (lanes == 0) break;
    make(*batch, lanes);
  }
  recycle(queue);
}

void PendingCopies::tie(unsigned gang, Lanes lanes, const std::uint64_t* barriers) {
  if (queue_of(gang).batches.empty()) return;
  for_each_barrier(lanes, barriers, [&](std::uint64_t barrier, Lanes alike) {
    std::erase_if(ties_, [&](const Tie& old) {
      return old.barrier == barrier && old.gang == gang && (old.lanes & ~alike) == 0;
    });
    ties_.push_back({barrier, gang, alike, started_});
  });
}

void PendingCopies::pass(Lanes lanes, const std::uint64_t* barriers) {
  if (ties_.empty()) return;
  for_each_barrier(lanes, barriers, [&](std::uint64_t barrier, Lanes /*alike*/) {
    for (const Tie& tie : ties_) {
      if (tie.barrier != barrier) continue;
      Queue& queue = queues_[tie.gang];
      for (const auto& batch : queue.batches) {
        if (batch->number < tie.end) make(*batch, tie.lanes);
      }
      recycle(queue);
    }
    std::erase_if(ties_, [&](const Tie& tie) { return tie.barrier == barrier; });
  });
}

void PendingCopies::make(Batch& batch, Lanes lanes) {
  lanes &= batch.lanes;
  batch.lanes &= ~lanes;
  // A fault's report reads this, so no copy may move past either store.
  in_hand_ = batch.instruction;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const auto copy_whole = [&]<std::size_t kSize> {
    support::for_each_bit(lanes & ~batch.partial, [&](unsigned lane) {
      std::memcpy(batch.to[lane], batch.from[lane], kSize);
    });
  };
  if (batch.size == 16) copy_whole.operator()<16>();
  if (batch.size == 8) copy_whole.operator()<8>();
  if (batch.size == 4) copy_whole.operator()<4>();
  support::for_each_bit(lanes & batch.partial, [&](unsigned lane) {
    std::memset(batch.to[lane], 0, batch.size);
    if (batch.given[lane] != 0) std::memcpy(batch.to[lane], batch.from[lane], batch.given[lane]);
  });
  std::atomic_signal_fence(std::memory_order_seq_cst);
  in_hand_ = nullptr;
}

void PendingCopies::recycle(Queue& queue) {
  for (auto& batch : queue.batches) {
    if (batch->lanes == 0) spares_.push_back(std::move(batch));
  }
  unfinished_ -= std::erase(queue.batches, nullptr);
}

void PendingCopies::clear() {
  if (unfinished_ != 0) queues_.clear();
  unfinished_ = 0;
  ties_.clear();
  in_hand_ = nullptr;
}

}  // namespace anywarp::cpu
