// The operations of a group go forward side by side, so that a ring of sends and receives cannot
// deadlock. Only the collectives keep their order, as do the sends to one peer and the receives
// from one peer.
//
// When a peer is gone, a GPU waits until the program calls ncclCommAbort. Programs that recover
// rely on the device surviving that, while the others would hang. So the batch waits a little for
// an abort, and then fails the device. Calls that disagree are a bug, and fail it at once.
#include "libraries/nccl/batch.h"

#include <fmt/format.h>

#include <cstdio>
#include <map>
#include <thread>

#include "libraries/nccl/communicator.h"
#include "support/process.h"

namespace anywarp::nccl {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeForAbort = 1s;
/// For a program that has asked for the communicator's errors before.
constexpr auto kTimeForWatchersAbort = 10s;
/// A long wait should leave the core to the rank that is awaited.
constexpr auto kTimeOfBusyWait = 2ms;
constexpr auto kNap = 50us;
/// Each later notice comes after twice as long.
constexpr Clock::duration kTimeOfFirstNotice = 3s;

}  // namespace

bool run_batch(Communicator& communicator, std::span<const Operation> operations,
               libraries::Work& work) {
  if (work.progress() == 0) {
    if (communicator.is_destroyed)
      work.fail("its communicator has been destroyed", CUDA_ERROR_LAUNCH_FAILED);
    // Events keep batches apart, unless a program has cut those out of a graph.
    if (communicator.is_running.exchange(true)) return communicator.is_aborted;
    communicator.batch.emplace(communicator, operations);
    work.progress() = 1;
  }
  if (!communicator.batch->poll(work)) return false;
  communicator.batch.reset();
  communicator.is_running = false;
  return true;
}

Batch::Batch(Communicator& communicator, std::span<const Operation> operations)
    : communicator_(communicator), watch_(*communicator.board, communicator.rank) {
  std::map<std::pair<Kind, int>, Track*> by_channel;
  for (const Operation& operation : operations) {
    const Signature& call = operation.signature;
    Track*& track = by_channel[call.is_collective() ? std::pair(Kind::kAllReduce, 0)
                                                    : std::pair(call.kind, call.root)];
    if (track == nullptr) track = &tracks_.emplace_back();
    track->operations.push_back(&operation);
  }
}

Attempt Batch::attempt(libraries::Work& work) {
  Attempt result;
  for (Track& track : tracks_) {
    const Operation& operation = *track.operations[track.done];
    if (!track.transfer)
      track.transfer.emplace(operation, *communicator_.board, communicator_.rank, work);
    if (result.awaited.none()) result.waiting_call = operation.signature;
    result.has_moved |= track.transfer->advance(work, result.awaited);
    if (!track.transfer->is_done()) continue;
    track.transfer.reset();
    ++track.done;
  }
  tracks_.remove_if([](const Track& track) { return track.done == track.operations.size(); });
  return result;
}

/// Those who wait for this rank in turn get the first cause.
void Batch::give_up(const Problem& cause, const std::string& text) {
  communicator_.error.post({cause.status, text});
  communicator_.depart(cause);
}

bool Batch::poll(libraries::Work& work) {
  while (!communicator_.is_aborted && !tracks_.empty()) {
    if (const std::optional<Problem> error = communicator_.error.read()) {
      const auto patience = communicator_.is_watched ? kTimeForWatchersAbort : kTimeForAbort;
      if (error->status != ncclRemoteError || Clock::now() - watch_.since() > patience ||
          exceeded_limit(watch_.since()))
        work.fail(error->text.c_str(), CUDA_ERROR_LAUNCH_FAILED);
      std::this_thread::sleep_for(kNap);
      return false;
    }
    try {
      watch_.before();
      const Attempt made = attempt(work);
      if (const std::optional<Problem> cause = watch_.after(made)) {
        const bool names_this_wait = cause->text.find(watch_.describe()) != std::string::npos;
        give_up(*cause, names_this_wait ? cause->text : watch_.describe() + ", but " + cause->text);
        watch_.restart();
      } else if (!made.has_moved) {
        wait(work);
        return false;
      }
    } catch (const Problem& problem) {
      give_up(problem, problem.text);
    }
  }
  return true;
}

void Batch::wait(libraries::Work& work) {
  const Clock::duration age = Clock::now() - watch_.since();
  if (age < kTimeOfBusyWait) return;
  if (const std::optional<double> limit = exceeded_limit(watch_.since())) {
    const std::string text = fmt::format("stopped after {} s by ANYWARP_KERNEL_TIMEOUT while {}",
                                         *limit, watch_.describe());
    give_up({ncclRemoteError, fmt::format("rank {} was {}", communicator_.rank, text)}, text);
    work.fail(text.c_str(), CUDA_ERROR_LAUNCH_TIMEOUT);
  }
  if (age > std::max(kTimeOfFirstNotice, 2 * noticed_after_)) {
    noticed_after_ = age;
    if (support::errors_go_to_terminal()) {
      std::fprintf(stderr, "anywarp: after %.0f s, %s\n",
                   std::chrono::duration<double>(age).count(), watch_.describe().c_str());
    }
  }
  std::this_thread::sleep_for(kNap);
}

}  // namespace anywarp::nccl
