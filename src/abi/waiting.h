// How a block's state records which of its threads wait where. Generated code writes it
// (simt/block/tables.h), and calls the device to read it (cpu/kernel/waiting.h).
//
// A thread is in exactly one *table* until it exits: the ready table of a region, or the waiting
// table of a barrier, collective or poll. A table has a mask for each gang, and a flag, which is
// set if the table may hold any thread.
#pragma once

#include <array>
#include <cstdint>

namespace anywarp::abi {

constexpr unsigned kBarriers = 16;
/// In a WaitSite: each thread names its barrier and count among its operands.
constexpr std::uint32_t kBarrierInOperands = ~std::uint32_t{0};

enum class WaitKind : std::uint32_t { kBarrier, kCollective, kPoll };

struct WaitSite {
  WaitKind kind;
  std::uint32_t op;  ///< a BarrierOp or a WarpOp
  std::uint32_t barrier;
  std::uint32_t waiting_table, ready_table;
  std::uint32_t place;  ///< where "file:line" starts in the text after the sites
};

/// A thread's operands to the barrier or collective that it waits at: an array of each.
enum class WaitOperand : std::uint8_t {
  kMembersOrCount,
  kSourceOrBarrier,
  kValue,
  kResult,
  kKinds
};

/// A constant in the kernel's code, followed by its sites and their text. Offsets are in the state.
struct WaitMap {
  std::uint32_t warps, width, mask_bytes;
  std::uint32_t flags, tables, table_count, table_bytes, operands;
  std::uint32_t site_count;
};

/// The start of the state of every block whose threads may wait.
struct StateHeader {
  const WaitMap* map;
  std::array<std::uint32_t, kBarriers> arrived_warps;  ///< by `bar.arrive`
};

enum class Release : std::uint32_t {
  kNone,
  kSome,
  kPollers,  ///< some are polling, so other blocks should get a turn
};

/// Release (std::byte* state). The device provides both.
constexpr const char* kReleaseCollectives = "anywarp_release_collectives";
constexpr const char* kReleaseAll = "anywarp_release_all";

}  // namespace anywarp::abi
