// Matches up the threads of a block that wait at different places.
//
// Generated code handles the usual case, in which all the threads meet at one barrier or
// collective. But CUDA lets the members of a collective arrive at different instructions:
//
//     if (lane < 16) x = __shfl_sync(0xffffffff, a, 31); else x = __shfl_sync(0xffffffff, b, 0);
//
// Each half of the warp stops at its own site, leaves its operands in the block's state, and enters
// that site's waiting table (abi/waiting.h). When the block calls here, the waiting lanes of each
// warp are gathered over all sites, by operation and then by the mask that they name. A group is
// complete once it has every named lane that has not exited. Its results are computed, and each
// lane moves to the ready table of its own site. Barriers are gathered likewise, by their number.
//
// If nothing can be released and nobody polls, the block is deadlocked.
#include "cpu/kernel/waiting.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "abi/block.h"
#include "abi/thread_ir.h"
#include "support/bits.h"
#include "support/internal_error.h"

namespace anywarp::cpu {

namespace {

using abi::BarrierOp;
using abi::kWarpSize;
using abi::WarpOp;
using support::for_each_bit;
using Lanes = std::uint32_t;
using Warps = std::uint32_t;
constexpr unsigned kMaxWarps = abi::kMaxBlockThreads / kWarpSize;

std::uint32_t combine(WarpOp op, std::uint32_t left, std::uint32_t right) {
  const bool less_if_signed = static_cast<std::int32_t>(left) < static_cast<std::int32_t>(right);
  switch (op) {
    case WarpOp::kAdd:
      return left + right;
    case WarpOp::kMinSigned:
      return less_if_signed ? left : right;
    case WarpOp::kMaxSigned:
      return less_if_signed ? right : left;
    case WarpOp::kMinUnsigned:
      return std::min(left, right);
    case WarpOp::kMaxUnsigned:
      return std::max(left, right);
    case WarpOp::kAnd:
      return left & right;
    case WarpOp::kOr:
      return left | right;
    default:
      return left ^ right;
  }
}

/// A view of the tables in one block's state.
class WaitingThreads {
 public:
  explicit WaitingThreads(std::byte* state)
      : state_(state),
        header_(*reinterpret_cast<abi::StateHeader*>(state)),
        map_(*header_.map),
        sites_(reinterpret_cast<const abi::WaitSite*>(&map_ + 1), map_.site_count),
        flags_(reinterpret_cast<std::uint64_t*>(state + map_.flags)) {
    support::ensure(map_.warps <= kMaxWarps, "a block has at most 32 warps");
    for (unsigned word = 0; word * 64 < map_.table_count; ++word) {
      for_each_bit(flags_[word], [&](unsigned bit) {
        for (unsigned warp = 0; warp < map_.warps; ++warp)
          live_[warp] |= get((word * 64) + bit, warp);
      });
    }
  }

  /// `strict`: members must name the same mask, as the manual asks. GPUs do not insist.
  bool release_collectives(bool strict) {
    bool released = false;
    for (unsigned warp = 0; warp < map_.warps; ++warp) {
      std::array<Lanes, kWarpOps> by_op{};
      for_each_site(abi::WaitKind::kCollective, [&](const abi::WaitSite& site) {
        by_op[site.op] |= get(site.waiting_table, warp);
      });
      for (unsigned op = 0; op < kWarpOps; ++op) {
        if (by_op[op] == 0) continue;
        const Lanes done = complete(static_cast<WarpOp>(op), warp, by_op[op], strict);
        wake(abi::WaitKind::kCollective, warp, done);
        released |= done != 0;
      }
    }
    return released;
  }

  bool release_barriers() {
    std::array<Barrier, abi::kBarriers> barriers{};
    for_each_site(abi::WaitKind::kBarrier,
                  [&](const abi::WaitSite& site) { note_arrivals(site, barriers); });
    bool released = false;
    for (unsigned id = 0; id < abi::kBarriers; ++id) {
      if (barriers[id].in_use) released |= release(barriers[id], header_.arrived_warps[id]);
    }
    return released;
  }

  bool release_pollers() {
    bool any = false;
    for_each_site(abi::WaitKind::kPoll, [&](const abi::WaitSite&) { any = true; });
    for (unsigned warp = 0; any && warp < map_.warps; ++warp)
      wake(abi::WaitKind::kPoll, warp, ~Lanes{0});
    return any;
  }

  /// The generated code relies on a waiting table's flag being exact.
  void settle_flags() {
    for (const abi::WaitSite& site : sites_) {
      if (is_flagged(site.waiting_table) && count(site.waiting_table) == 0)
        flags_[site.waiting_table / 64] &= ~(std::uint64_t{1} << site.waiting_table % 64);
    }
  }

  /// Pollers are ready again by the time that their block yields, and so are in other tables.
  [[nodiscard]] std::vector<abi::Waiters> waiters(bool pollers) const {
    std::vector<abi::Waiters> groups;
    for (const abi::WaitSite& site : sites_) {
      const std::uint32_t table = pollers ? site.ready_table : site.waiting_table;
      const unsigned threads = count(table);
      if (threads == 0 || pollers != (site.kind == abi::WaitKind::kPoll)) continue;
      unsigned warp = 0;
      while (get(table, warp) == 0) ++warp;
      groups.push_back({reinterpret_cast<const char*>(sites_.data() + sites_.size()) + site.place,
                        threads, (warp * kWarpSize) + std::countr_zero(get(table, warp)),
                        site.kind == abi::WaitKind::kBarrier});
    }
    return groups;
  }

 private:
  static constexpr unsigned kWarpOps = static_cast<unsigned>(WarpOp::kXor) + 1;

  struct Barrier {
    std::array<Lanes, kMaxWarps> waiting, passing;  ///< by `bar.sync` and by `bar.arrive`
    std::array<Lanes, kMaxWarps> reducing;
    BarrierOp reduction;
    unsigned expected;  ///< threads, or 0 for all
    bool in_use;
  };

  [[nodiscard]] std::byte* masks(unsigned table, unsigned warp) const {
    return state_ + map_.tables + (std::size_t{table} * map_.table_bytes) +
           (std::size_t{warp} * (kWarpSize / map_.width) * map_.mask_bytes);
  }

  [[nodiscard]] Lanes get(unsigned table, unsigned warp) const {
    Lanes lanes = 0;
    if (map_.width >= 8) {
      std::memcpy(&lanes, masks(table, warp), sizeof lanes);
      return lanes;
    }
    for (unsigned gang = 0; gang < kWarpSize / map_.width; ++gang)
      lanes |= std::to_integer<Lanes>(masks(table, warp)[gang]) << (gang * map_.width);
    return lanes;
  }

  void set(unsigned table, unsigned warp, Lanes lanes) {
    if (map_.width >= 8) {
      std::memcpy(masks(table, warp), &lanes, sizeof lanes);
      return;
    }
    for (unsigned gang = 0; gang < kWarpSize / map_.width; ++gang)
      masks(table, warp)[gang] =
          static_cast<std::byte>((lanes >> (gang * map_.width)) % (1U << map_.width));
  }

  [[nodiscard]] unsigned count(unsigned table) const {
    unsigned threads = 0;
    for (unsigned warp = 0; warp < map_.warps; ++warp) threads += std::popcount(get(table, warp));
    return threads;
  }

  [[nodiscard]] bool is_flagged(unsigned table) const {
    return (flags_[table / 64] >> table % 64 & 1) != 0;
  }

  [[nodiscard]] std::uint32_t* operands(abi::WaitOperand operand, unsigned warp) const {
    return reinterpret_cast<std::uint32_t*>(state_ + map_.operands) +
           (((static_cast<std::size_t>(operand) * map_.warps) + warp) * kWarpSize);
  }

  template <class Visit>
  void for_each_site(abi::WaitKind kind, Visit visit) {
    for (const abi::WaitSite& site : sites_) {
      if (site.kind == kind && is_flagged(site.waiting_table)) visit(site);
    }
  }

  void wake(abi::WaitKind kind, unsigned warp, Lanes lanes) {
    for_each_site(kind, [&](const abi::WaitSite& site) {
      const Lanes waiting = get(site.waiting_table, warp);
      if ((waiting & lanes) == 0) return;
      set(site.waiting_table, warp, waiting & ~lanes);
      set(site.ready_table, warp, get(site.ready_table, warp) | (waiting & lanes));
      flags_[site.ready_table / 64] |= std::uint64_t{1} << site.ready_table % 64;
    });
  }

  /// Computes the results of those of the `waiting` lanes that can go on, and gives those lanes.
  Lanes complete(WarpOp op, unsigned warp, Lanes waiting, bool strict) {
    const std::uint32_t* members = operands(abi::WaitOperand::kMembersOrCount, warp);
    Lanes done = 0;
    for (Lanes left = waiting; left != 0;) {
      const Lanes named = members[std::countr_zero(left)];
      Lanes group = 0;
      for_each_bit(left, [&](unsigned lane) { group |= Lanes{members[lane] == named} << lane; });
      left &= ~group;
      const Lanes present = strict ? group : waiting;
      if ((named & live_[warp] & ~present) != 0) continue;
      compute(op, warp, group, op == WarpOp::kShuffle ? present : named & present);
      done |= group;
    }
    return done;
  }

  void compute(WarpOp op, unsigned warp, Lanes group, Lanes members) {
    const std::uint32_t* values = operands(abi::WaitOperand::kValue, warp);
    const std::uint32_t* sources = operands(abi::WaitOperand::kSourceOrBarrier, warp);
    std::uint32_t* results = operands(abi::WaitOperand::kResult, warp);
    const auto members_where = [&](auto test) {
      Lanes lanes = 0;
      for_each_bit(members, [&](unsigned lane) { lanes |= Lanes{test(values[lane])} << lane; });
      return lanes;
    };
    std::uint32_t common = 0;
    if (op == WarpOp::kBallot) {
      common = members_where([](std::uint32_t value) { return value != 0; });
    } else if (op >= WarpOp::kAdd && members != 0) {
      common = values[std::countr_zero(members)];
      for_each_bit(members & (members - 1),
                   [&](unsigned lane) { common = combine(op, common, values[lane]); });
    }
    for_each_bit(group, [&](unsigned lane) {
      if (op == WarpOp::kShuffle) {
        const unsigned source = sources[lane] % kWarpSize;
        results[lane] = (members >> source & 1) != 0 ? values[source] : 0;
      } else if (op == WarpOp::kMatchAny) {
        results[lane] = members_where([&](std::uint32_t value) { return value == values[lane]; });
      } else {
        results[lane] = common;
      }
    });
  }

  void note_arrivals(const abi::WaitSite& site, std::array<Barrier, abi::kBarriers>& barriers) {
    const auto op = static_cast<BarrierOp>(site.op);
    const auto note = [&](unsigned id, unsigned expected, unsigned warp, Lanes lanes) {
      Barrier& barrier = barriers[id % abi::kBarriers];
      barrier.in_use = true;
      barrier.expected = expected;
      (op == BarrierOp::kArrive ? barrier.passing : barrier.waiting)[warp] |= lanes;
      if (op == BarrierOp::kSync || op == BarrierOp::kArrive) return;
      barrier.reducing[warp] |= lanes;
      barrier.reduction = op;
    };
    for (unsigned warp = 0; warp < map_.warps; ++warp) {
      const Lanes lanes = get(site.waiting_table, warp);
      if (site.barrier != abi::kBarrierInOperands) {
        note(site.barrier, 0, warp, lanes);
        continue;
      }
      for_each_bit(lanes, [&](unsigned lane) {
        note(operands(abi::WaitOperand::kSourceOrBarrier, warp)[lane],
             operands(abi::WaitOperand::kMembersOrCount, warp)[lane], warp, Lanes{1} << lane);
      });
    }
  }

  /// A barrier counts warps. One has arrived when all its threads that have not exited have.
  bool release(const Barrier& barrier, Warps& arrived) {
    bool released = false;
    Warps alive = 0;
    Warps waiting = 0;
    for (unsigned warp = 0; warp < map_.warps; ++warp) {
      if (live_[warp] == 0) continue;
      alive |= Warps{1} << warp;
      if ((barrier.waiting[warp] | barrier.passing[warp]) != live_[warp]) continue;
      (barrier.waiting[warp] != 0 ? waiting : arrived) |= Warps{1} << warp;
      wake(abi::WaitKind::kBarrier, warp, barrier.passing[warp]);
      released |= barrier.passing[warp] != 0;
    }
    const auto warps = [&] {
      return static_cast<unsigned>(std::popcount(arrived) + std::popcount(waiting));
    };
    const unsigned needed = (barrier.expected + kWarpSize - 1) / kWarpSize;
    if (needed == 0 || needed >= map_.warps) {
      if ((alive & ~(arrived | waiting)) != 0) return released;
    } else {
      if (warps() < needed) return released;
      while (warps() > needed && waiting != 0) waiting ^= std::bit_floor(waiting);
    }
    arrived = 0;
    reduce(barrier, waiting);
    for_each_bit(waiting, [&](unsigned warp) {
      wake(abi::WaitKind::kBarrier, warp, barrier.waiting[warp]);
    });
    return released || waiting != 0;
  }

  void reduce(const Barrier& barrier, Warps warps) {
    if (barrier.reduction == BarrierOp::kSync) return;
    unsigned yes = 0;
    unsigned all = 0;
    for_each_bit(warps, [&](unsigned warp) {
      all += std::popcount(barrier.reducing[warp]);
      for_each_bit(barrier.reducing[warp],
                   [&](unsigned lane) { yes += operands(abi::WaitOperand::kValue, warp)[lane]; });
    });
    unsigned result = yes;
    if (barrier.reduction == BarrierOp::kAll) result = yes == all ? 1 : 0;
    if (barrier.reduction == BarrierOp::kAny) result = yes != 0 ? 1 : 0;
    for_each_bit(warps, [&](unsigned warp) {
      std::fill_n(operands(abi::WaitOperand::kResult, warp), kWarpSize, result);
    });
  }

  std::byte* state_;
  abi::StateHeader& header_;
  const abi::WaitMap& map_;
  std::span<const abi::WaitSite> sites_;
  std::uint64_t* flags_;
  std::array<Lanes, kMaxWarps> live_{};
};

}  // namespace

abi::Release release_collectives(std::byte* state) {
  WaitingThreads threads(state);
  if (!threads.release_collectives(true)) return abi::Release::kNone;
  threads.settle_flags();
  return abi::Release::kSome;
}

abi::Release release_all(std::byte* state) {
  WaitingThreads threads(state);
  bool released = threads.release_collectives(true);
  released |= threads.release_barriers();
  const bool polling = threads.release_pollers();
  if (!released && !polling) released = threads.release_collectives(false);
  threads.settle_flags();
  if (polling) return abi::Release::kPollers;
  return released ? abi::Release::kSome : abi::Release::kNone;
}

std::vector<abi::Waiters> list_waiters(std::byte* state) {
  return WaitingThreads(state).waiters(/*pollers=*/false);
}

std::string describe_waiters(std::byte* state, std::string_view threads) {
  std::string text;
  for (const abi::Waiters& group : WaitingThreads(state).waiters(/*pollers=*/true)) {
    text += fmt::format("{}: {} {}, from thread {}, poll memory\n", group.place, group.threads,
                        threads, group.first_thread);
  }
  for (const abi::Waiters& group : list_waiters(state)) {
    text +=
        fmt::format("{}: {} {}, from thread {}, wait at a {}\n", group.place, group.threads,
                    threads, group.first_thread, group.at_barrier ? "barrier" : "warp collective");
  }
  return text;
}

}  // namespace anywarp::cpu
