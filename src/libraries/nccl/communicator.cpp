// The handles of communicators, the questions about them, and their end.
#include "libraries/nccl/communicator.h"

#include <fmt/format.h>

#include <vector>

#include "abi/device_failures.h"
#include "libraries/common/handles.h"
#include "libraries/nccl/calls.h"
#include "libraries/nccl/group.h"
#include "libraries/nccl/joining.h"

namespace anywarp::nccl {
namespace {

using Handles = libraries::Handles<ncclComm_t, CommunicatorPtr>;

struct Seated {
  std::mutex mutex;
  std::vector<std::weak_ptr<Communicator>> communicators;
};

Seated& seated() {
  static auto& all = *new Seated;
  return all;
}

void tell_peers_of_failure(int device) {
  const std::scoped_lock lock(seated().mutex);
  for (const auto& weak : seated().communicators) {
    const CommunicatorPtr own = weak.lock();
    if (own == nullptr || own->device != device) continue;
    own->depart({ncclRemoteError, fmt::format("rank {}'s device has failed", own->rank)});
  }
}

/// The program may have destroyed the context first, or its device may have failed.
template <class Body>
void if_context_exists(const Communicator& own, Body body) {
  std::optional<InContext> current;
  try {
    current.emplace(own.context);
  } catch (...) {
    return;
  }
  body();
}

void release(ncclComm_t handle, Communicator& own, const char* how) {
  Handles::remove(handle, ncclInvalidArgument);
  if (own.is_seated)
    own.depart({ncclRemoteError, fmt::format("rank {} has {} its communicator", own.rank, how)});
  if_context_exists(own, [&] { own.order.close(); });
}

std::optional<Problem> reported_error(Communicator& own) {
  std::optional<Problem> error = own.error.read();
  if (error && !own.has_reported_error.exchange(true)) report(error->text);
  return error;
}

}  // namespace

void Communicator::depart(const Problem& reason) const { board->seat(rank).departure.post(reason); }

void watch_device_of(const CommunicatorPtr& communicator) {
  anywarp_cpu_listen_for_failures(tell_peers_of_failure);
  const std::scoped_lock lock(seated().mutex);
  std::erase_if(seated().communicators, [](const auto& weak) { return weak.expired(); });
  seated().communicators.push_back(communicator);
}

ncclComm_t add_handle(CommunicatorPtr communicator) {
  return Handles::add(std::make_unique<CommunicatorPtr>(std::move(communicator)));
}

CommunicatorPtr communicator_of(ncclComm_t handle) {
  try {
    return Handles::find(handle, ncclInvalidArgument);
  } catch (const libraries::Refusal&) {
    refuse(ncclInvalidArgument, "the communicator is null, or has been destroyed");
  }
}

CommunicatorPtr ready_communicator_of(ncclComm_t handle) {
  CommunicatorPtr own = communicator_of(handle);
  if (!own->is_ready) advance_joinings();
  if (own->is_ready) return own;
  if (const std::optional<Problem> error = reported_error(*own)) refuse(error->status, error->text);
  refuse(ncclInvalidArgument, "the communicator is not ready; poll ncclCommGetAsyncError first");
}

CommunicatorPtr working_communicator_of(ncclComm_t handle) {
  CommunicatorPtr own = ready_communicator_of(handle);
  if (const std::optional<Problem> error = reported_error(*own)) refuse(error->status, error->text);
  require(!own->is_finalized, "the communicator has been finalized");
  return own;
}

void get_async_error(ncclComm_t handle, ncclResult_t* state) {
  const CommunicatorPtr own = communicator_of(handle);
  require(state != nullptr, "asyncError is null");
  own->is_watched = true;
  advance_joinings();
  bool is_busy = !own->is_ready || (!own->is_blocking && own->splits_unfinished > 0);
  if (own->is_finalized && !own->is_blocking)
    if_context_exists(*own, [&] { is_busy = !own->order.is_idle(); });
  const std::optional<Problem> error = reported_error(*own);
  *state = error ? error->status : is_busy ? ncclInProgress : ncclSuccess;
}

ncclResult_t finalize(ncclComm_t handle) {
  return in_group([&](Group& group) {
    if (handle == nullptr) return;
    const CommunicatorPtr own = working_communicator_of(handle);
    own->is_finalized = true;
    group.afterwards.emplace_back([own] {
      const InContext current(own->context);
      if (!own->is_blocking) return own->order.is_idle() ? ncclSuccess : ncclInProgress;
      const CUresult result = own->order.wait();
      if (const auto error = reported_error(*own)) refuse(error->status, error->text);
      libraries::check(result);
      own->depart(
          {ncclRemoteError, fmt::format("rank {} has finalized its communicator", own->rank)});
      return ncclSuccess;
    });
  });
}

ncclResult_t destroy(ncclComm_t handle) {
  return in_group([&](Group& group) {
    if (handle == nullptr) return;
    group.afterwards.emplace_back([handle, own = communicator_of(handle)] {
      if_context_exists(*own, [&] { own->order.wait(); });
      own->is_destroyed = true;
      release(handle, *own, "destroyed");
      return ncclSuccess;
    });
  });
}

/// It does not wait for the rank's work, which may stand behind that of the next to be aborted.
void abort_communicator(ncclComm_t handle) {
  if (handle == nullptr) return;
  const CommunicatorPtr own = communicator_of(handle);
  own->is_aborted = true;
  release(handle, *own, "aborted");
}

}  // namespace anywarp::nccl
