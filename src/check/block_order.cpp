#include "check/block_order.h"

#include <algorithm>

#include "support/internal_error.h"

namespace anywarp::check {

using abi::kWarpSize;
using abi::Order;

void BlockOrder::LaneOrder::meet(std::uint32_t members, bool everyone, Tick now) {
  if (everyone) {
    all = now;
    pairs.clear();
    return;
  }
  pairs.resize(kWarpSize);
  Row joined{};
  for_each_bit(members, [&](unsigned lane) {
    std::ranges::transform(joined, pairs[lane], joined.begin(), std::ranges::max);
    joined[lane] = now;
  });
  for_each_bit(members, [&](unsigned lane) { pairs[lane] = joined; });
}

void BlockOrder::Clocks::operator|=(const Clocks& other) {
  known |= other.known;
  for (const Scope scope : {kBlock, kDevice}) {
    received[scope] |= other.received[scope];
    fenced[scope] |= other.fenced[scope];
  }
}

void BlockOrder::start(const Job& job) {
  support::ensure(job.block.threads() <= abi::kMaxBlockThreads,
                  "a thread's number fits in a Record");
  job_ = &job;
  block_ = last_barrier_ = ticks_.now();
  warps_.assign((job.block.threads() + kWarpSize - 1) / kWarpSize, {});
  // This leaves the count of the job's knowledge alone, which all threads would write.
  common_.known = job.before.knowledge;
  common_.received = common_.fenced = {};
  threads_.clear();
  barriers_.clear();
}

std::uint32_t BlockOrder::lanes_of(unsigned warp) const {
  const unsigned threads = job_->block.threads() - (warp * kWarpSize);
  return threads >= kWarpSize ? ~0U : (1U << threads) - 1;
}

BlockOrder::Clocks& BlockOrder::clocks_of(unsigned thread) {
  threads_.resize(warps_.size() * kWarpSize);
  return threads_[thread];
}

bool BlockOrder::orders(const Job& job, std::uint64_t block, Record access, bool is_read,
                        unsigned thread) const {
  const Tick tick = access.tick();
  if (block == block_) {
    if (tick < last_barrier_ || access.thread() == thread) return true;
    const Warp& warp = warps_[access.warp()];
    if (access.warp() == thread / kWarpSize &&
        tick < (is_read ? warp.reads : warp.accesses)
                   .bound(access.thread() % kWarpSize, thread % kWarpSize))
      return true;
  }
  const auto knows = [&](const Knowledge& known) {
    return (&job != job_ && job.is_done_for(known)) || knows_access(known, block, access);
  };
  return knows(common_.known) || (!threads_.empty() && knows(threads_[thread].known));
}

// A GPU also honours a fence on one side of a barrier and an atomic on the other, and much code
// counts on that. So threads that meet pool all their clocks, not only what they know.
void BlockOrder::pass_barrier() {
  last_barrier_ = ticks_.tick();
  for (const Clocks& thread : threads_) common_ |= thread;
  threads_.clear();
}

void BlockOrder::arrive(unsigned barrier, unsigned warp, std::uint32_t lanes) {
  barriers_[barrier] |= snapshot(warp, lanes);
}

void BlockOrder::depart(unsigned barrier, unsigned warp, std::uint32_t lanes) {
  const Knowledge& arrived = barriers_[barrier];
  for_each_bit(lanes,
               [&](unsigned lane) { clocks_of((warp * kWarpSize) + lane).known |= arrived; });
}

void BlockOrder::meet_lanes(unsigned warp, std::uint32_t members) {
  warps_[warp].reads.meet(members, (lanes_of(warp) & ~members) == 0, ticks_.tick());
}

void BlockOrder::sync_lanes(unsigned warp, std::uint32_t members) {
  meet_lanes(warp, members);
  warps_[warp].accesses.meet(members, (lanes_of(warp) & ~members) == 0, ticks_.now());
  if (threads_.empty()) return;
  Clocks pooled;
  for_each_bit(members, [&](unsigned lane) { pooled |= threads_[(warp * kWarpSize) + lane]; });
  for_each_bit(members, [&](unsigned lane) { threads_[(warp * kWarpSize) + lane] = pooled; });
}

Knowledge BlockOrder::common_past(unsigned warp) const {
  const Tick sync = last_sync(warp);
  return common_.known |
         (Knowledge(actor::block(block_), last_barrier_ > block_ ? last_barrier_ : 0) |
          Knowledge(actor::warp(block_, warp), sync > last_barrier_ ? sync : 0));
}

Knowledge BlockOrder::own_past(unsigned thread) const {
  Knowledge past(actor::thread(block_, thread), ticks_.now());
  const unsigned first = thread - (thread % kWarpSize);
  const LaneOrder& order = warps_[thread / kWarpSize].accesses;
  for (unsigned lane = 0; lane < order.pairs.size(); ++lane)
    past |= Knowledge(actor::thread(block_, first + lane), order.pairs[thread - first][lane]);
  return threads_.empty() ? past : past | threads_[thread].known;
}

Knowledge BlockOrder::snapshot(unsigned warp, std::uint32_t lanes) {
  ticks_.tick();
  Knowledge past;
  for_each_bit(lanes, [&](unsigned lane) { past |= own_past((warp * kWarpSize) + lane); });
  return past | common_past(warp);
}

void BlockOrder::fence(const abi::Site& fence, unsigned warp, std::uint32_t lanes) {
  const Scope widest = fence.block_scope ? kBlock : kDevice;
  ticks_.tick();
  const Knowledge common = common_past(warp);
  for_each_bit(lanes, [&](unsigned lane) {
    const unsigned thread = (warp * kWarpSize) + lane;
    Clocks& own = clocks_of(thread);
    for (unsigned scope = kBlock; scope <= widest && fence.order != Order::kRelease; ++scope)
      own.known |= std::exchange(own.received[scope], {}) | common_.received[scope];
    if (fence.order == Order::kAcquire) return;
    own.fenced[kBlock] = own.fenced[widest] = own_past(thread) | common;
  });
}

void BlockOrder::receive(const abi::Site& read, bool acquires, unsigned thread,
                         const Channel& channel) {
  Clocks& own = clocks_of(thread);
  if (channel.block == block_) (acquires ? own.known : own.received[kBlock]) |= channel.to_block;
  if (!read.block_scope) (acquires ? own.known : own.received[kDevice]) |= channel.to_device;
}

Channel BlockOrder::sent_by(const abi::Site& write, unsigned thread) {
  std::array<Knowledge, 2> sent = common_.fenced;
  if (write.order == Order::kRelease || write.order == Order::kBoth) {
    sent.fill(snapshot(thread / kWarpSize, 1U << thread % kWarpSize));
  } else if (!threads_.empty()) {
    for (const Scope scope : {kBlock, kDevice}) sent[scope] |= threads_[thread].fenced[scope];
  }
  return {.to_device = write.block_scope ? Knowledge() : sent[kDevice],
          .to_block = sent[kBlock],
          .block = block_,
          .written = ticks_.now()};
}

}  // namespace anywarp::check
