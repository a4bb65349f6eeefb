// One rank's end of a communicator.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

#include "libraries/nccl/batch.h"
#include "libraries/nccl/board.h"
#include "libraries/nccl/order.h"

namespace anywarp::nccl {

/// Its work shares it with its handle, and may outlive that.
struct Communicator {
  CUcontext context = nullptr;
  int device = 0;
  bool is_blocking = true;
  Order order;

  // These are fixed once it is ready.
  int rank = 0;
  int ranks = 0;
  std::optional<Board> board;
  /// The same for all its ranks.
  os::SharedPages::Name identity{};

  std::atomic<bool> is_seated = false;
  std::atomic<bool> is_ready = false;
  std::atomic<bool> is_finalized = false;
  std::atomic<bool> is_aborted = false;
  std::atomic<bool> is_destroyed = false;

  /// What ncclCommGetAsyncError gives.
  Notice error;
  std::atomic<bool> is_watched = false;
  std::atomic<bool> has_reported_error = false;

  // For splits of it
  std::atomic<std::uint64_t> splits_begun = 0;
  std::atomic<std::uint64_t> splits_read = 0;
  std::atomic<int> splits_unfinished = 0;

  std::mutex mutex;  ///< for the next two
  std::map<ncclRedOp_t, Factor> scaled_sums;
  std::set<const void*> registrations;

  // For the device's threads
  std::atomic<bool> is_running = false;
  std::optional<Batch> batch;

  /// Tells the other ranks not to wait for this one. Only the first reason counts.
  void depart(const Problem& reason) const;
};
using CommunicatorPtr = std::shared_ptr<Communicator>;

ncclComm_t add_handle(CommunicatorPtr communicator);
/// Refuses one that is null or destroyed.
CommunicatorPtr communicator_of(ncclComm_t handle);
/// Also refuses one that is still being formed.
CommunicatorPtr ready_communicator_of(ncclComm_t handle);
/// Also refuses one that has an error or is finalized.
CommunicatorPtr working_communicator_of(ncclComm_t handle);

/// From now on its peers hear if its device fails.
void watch_device_of(const CommunicatorPtr& communicator);

}  // namespace anywarp::nccl
