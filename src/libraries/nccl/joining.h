// Forming a communicator, from a unique id or by a split.
#pragma once

#include <memory>
#include <span>

#include "libraries/nccl/communicator.h"

namespace anywarp::nccl {

/// One rank on its way into a communicator.
struct Joining {
  CommunicatorPtr own;
  /// Null for a rank that takes part in a split only to stay out.
  ncclComm_t handle = nullptr;
  ncclComm_t* result = nullptr;
  /// Whether its call, or the end of its group, waits for it.
  bool is_awaited = true;
  std::optional<BoardId> board;

  // Of a split
  CommunicatorPtr parent;
  std::uint64_t split = 0;  ///< how many of the parent's came before
  Wish wish{};

  Clock::time_point started_at = Clock::now();
  Clock::time_point looked_at = started_at;
  std::atomic<bool> is_over = false;
};
using JoiningPtr = std::shared_ptr<Joining>;

/// Takes all the process's joinings as far as they go without waiting.
void advance_joinings();
/// Starts these, and returns when those that are awaited are over. Refuses if one of them failed.
ncclResult_t carry_out(std::span<const JoiningPtr> joinings);
/// Takes back the handle of one that has failed, or will not be started.
void discard(Joining& joining);

}  // namespace anywarp::nccl
