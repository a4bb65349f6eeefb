// The counts of one instruction or source line, with a few requests to draw.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "abi/events.h"

namespace anywarp::profile {

/// docs/guide/profile.md defines them.
enum Counter : std::uint8_t {
  kInstructions,
  kThreadInstructions,
  kFloatOperations,
  kBranches,
  kDivergentBranches,
  kBarriers,
  kGlobalLoadRequests,
  kGlobalLoadSectors,
  kGlobalStoreRequests,
  kGlobalStoreSectors,
  kGlobalIdealSectors,
  kSharedLoadRequests,
  kSharedLoadConflicts,
  kSharedStoreRequests,
  kSharedStoreConflicts,
  kAtomicRequests,
  kAtomicConflicts,
  kConstantRequests,
  kConstantReplays,
  kCounters,
};

constexpr std::array<const char*, kCounters> kCounterNames{
    "instructions",           "thread_instructions",
    "float_operations",       "branches",
    "divergent_branches",     "barriers",
    "global_load_requests",   "global_load_sectors",
    "global_store_requests",  "global_store_sectors",
    "global_ideal_sectors",   "shared_load_requests",
    "shared_load_conflicts",  "shared_store_requests",
    "shared_store_conflicts", "atomic_requests",
    "atomic_conflicts",       "constant_requests",
    "constant_replays"};

/// One warp at one instruction.
struct Sample {
  const char* kind = "";  ///< "lanes", "branch", "global load" and so on
  std::uint32_t lanes = 0;
  unsigned cost = 0;  ///< sectors, conflicts or replays; for a branch, the lanes that take it
  unsigned size = 0;
  unsigned warp = 0;
  std::array<unsigned, 3> block{};
  abi::LaneValues addresses{};
};

struct Tally {
  std::array<std::uint64_t, kCounters> counts{};
  std::vector<Sample> samples;
  unsigned worst = 0;  ///< the highest cost of a request

  /// Keeps the first few that differ, and the dearest request.
  void offer(const Sample& sample);
  void add(const Tally& other);
};

}  // namespace anywarp::profile
