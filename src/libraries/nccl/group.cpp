#include "libraries/nccl/group.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "libraries/common/call.h"
#include "libraries/nccl/calls.h"

namespace anywarp::nccl {
namespace {

struct OpenGroup {
  int depth = 0;
  Group group;
};

/// A plain pointer, since static destructors may call the library after those of a thread have run.
thread_local OpenGroup* open_group = nullptr;

/// Makes each send to the rank itself a copy, with the output of the receive that goes with it.
void pair_own_sends(Group::Share& share) {
  const int rank = share.communicator->rank;
  std::vector<Operation*> sends;
  std::vector<const Operation*> receives;
  for (Operation& operation : share.operations) {
    if (operation.signature.root != rank) continue;
    if (operation.signature.kind == Kind::kSend) sends.push_back(&operation);
    if (operation.signature.kind == Kind::kRecv) receives.push_back(&operation);
  }
  const auto refuse_aloud = [](const std::string& text) {
    report(text);
    throw libraries::Refusal{ncclInvalidUsage};
  };
  if (sends.size() != receives.size()) {
    refuse_aloud(
        fmt::format("rank {} has {} send(s) to itself and {} receive(s) from itself in "
                    "one group",
                    rank, sends.size(), receives.size()));
  }
  for (std::size_t i = 0; i < sends.size(); ++i) {
    if (const auto text = disagreement(rank, sends[i]->signature, rank, receives[i]->signature))
      refuse_aloud(*text);
    sends[i]->output = receives[i]->output;
  }
  std::erase_if(share.operations, [&](const Operation& operation) {
    return operation.signature.kind == Kind::kRecv && operation.signature.root == rank;
  });
}

/// A group's sends and receives run at once, so what such a program gets depends on timing. It is
/// no error, since benchmarks do it and ignore the result.
void warn_of_overlap(const Group::Share& share) {
  struct Use {
    std::uintptr_t start, end;
    const Signature* call;
  };
  static std::atomic<bool> has_warned = false;
  if (has_warned || share.operations.size() < 2) return;
  std::vector<Use> uses;
  for (const Operation& operation : share.operations) {
    const Signature& call = operation.signature;
    if (call.is_collective() || call.root == share.communicator->rank || call.count == 0) continue;
    const auto start = reinterpret_cast<std::uintptr_t>(
        call.kind == Kind::kSend ? operation.input : operation.output);
    uses.push_back({start, start + call.bytes(), &call});
  }
  std::ranges::sort(uses, {}, &Use::start);
  for (auto one = uses.begin(); one != uses.end(); ++one) {
    for (auto other = one + 1; other != uses.end() && other->start < one->end; ++other) {
      // Receives from one peer follow each other.
      const bool is_safe = one->call->kind == other->call->kind &&
                           (one->call->kind == Kind::kSend || one->call->root == other->call->root);
      if (is_safe || has_warned.exchange(true)) continue;
      std::fprintf(stderr,
                   "anywarp: warning: in one group of rank %d, %s and %s use the same memory at "
                   "the same time\n",
                   share.communicator->rank, one->call->describe().c_str(),
                   other->call->describe().c_str());
    }
  }
}

void submit_share(Group::Share& share) {
  // The tools and the messages name the work after the function that is running.
  const char* const caller = libraries::current_function();
  const char* const first = share.operations.front().function;
  const bool is_of_one_kind = std::ranges::all_of(
      share.operations, [&](const Operation& operation) { return operation.function == first; });
  const InContext current(share.communicator->context);
  share.communicator->order.append(share.streams, [&] {
    libraries::enter(is_of_one_kind ? first : caller);
    libraries::submit_polling(
        share.streams.front(),
        [own = share.communicator, operations = std::move(share.operations)](
            libraries::Work& work) { return run_batch(*own, operations, work); });
    libraries::enter(caller);
  });
}

ncclResult_t carry_out(Group& group) {
  try {
    if (group.status != ncclSuccess) throw libraries::Refusal{group.status};
    for (Group::Share& share : group.shares) pair_own_sends(share);
  } catch (const libraries::Refusal&) {
    for (const JoiningPtr& joining : group.joinings) discard(*joining);
    throw;
  }
  ncclResult_t status = carry_out(group.joinings);
  // Ranks may name their communicators in different orders, and put them all in one stream.
  std::ranges::sort(group.shares, {},
                    [](const Group::Share& share) { return share.communicator->identity; });
  for (Group::Share& share : group.shares) {
    warn_of_overlap(share);
    submit_share(share);
  }
  for (const auto& step : group.afterwards) {
    if (step() == ncclInProgress) status = ncclInProgress;
  }
  return status;
}

}  // namespace

void Group::add(const CommunicatorPtr& communicator, CUstream stream, const Operation& operation) {
  auto share = std::ranges::find(shares, communicator, &Share::communicator);
  if (share == shares.end()) share = shares.insert(share, {.communicator = communicator});
  if (std::ranges::count(share->streams, stream) == 0) {
    const InContext current(communicator->context);
    CUcontext owner = nullptr;
    libraries::check(cuStreamGetCtx(stream, &owner));
    if (owner != communicator->context) {
      report(fmt::format("the stream is not of rank {}'s device, which is {}", communicator->rank,
                         communicator->device));
      throw libraries::Refusal{ncclUnhandledCudaError};
    }
    if (!share->streams.empty() && capture_of(stream) != capture_of(share->streams.front()))
      refuse(ncclInvalidUsage, "a rank's streams in a group must be in one capture, or in none");
    share->streams.push_back(stream);
  }
  share->operations.push_back(operation);
}

ncclResult_t in_group(const std::function<void(Group&)>& body) {
  Group lone;
  Group& group = open_group != nullptr ? open_group->group : lone;
  try {
    body(group);
  } catch (...) {
    constexpr libraries::Statuses kStatuses{ncclInvalidUsage, ncclUnhandledCudaError,
                                            ncclUnhandledCudaError, ncclSystemError};
    const auto status = static_cast<ncclResult_t>(libraries::status_of_exception(kStatuses));
    if (group.status == ncclSuccess) group.status = status;
    if (&group != &lone) return status;
  }
  return carry_out(lone);
}

void start_group() {
  if (open_group == nullptr) open_group = new OpenGroup;
  ++open_group->depth;
}

ncclResult_t end_group() {
  if (open_group == nullptr) refuse(ncclInvalidUsage, "no group has been started");
  if (--open_group->depth > 0) return ncclSuccess;
  const std::unique_ptr<OpenGroup> ended(std::exchange(open_group, nullptr));
  return carry_out(ended->group);
}

}  // namespace anywarp::nccl
