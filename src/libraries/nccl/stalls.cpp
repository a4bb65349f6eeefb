// A wait can never end if the awaited rank has left, or if the ranks wait for each other:
//
//     rank 0: ncclRecv from rank 1        rank 1: ncclAllReduce
//
// A rank that has left may have put all its data in the channel first. So its leaving counts only
// if it was seen before an attempt that still lacked something from it.
//
// Deadlocks are found without any guess at how long is too long. The board counts the attempts that
// have moved anything. A rank reads that count, makes an attempt, and if nothing moves it publishes
// the count with the ranks that it lacked. Suppose that all those have published the same count,
// and so have all that they lack, and so on. Then each has seen all that the others ever did, and
// none can be the first to move again. Later calls cannot help, since a rank's calls on one
// communicator run in order.
#include "libraries/nccl/stalls.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace anywarp::nccl {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenLooks{20};

std::string describe_wait(int rank, const Attempt& attempt) {
  return fmt::format("rank {} waits for {} in {}", rank, list_of(attempt.awaited),
                     attempt.waiting_call.describe());
}

}  // namespace

std::string list_of(const Ranks& ranks) {
  constexpr int kMostShown = 8;
  std::string text = ranks.count() == 1 ? "rank" : "ranks";
  for (int rank = 0, shown = 0; rank < kMostRanks; ++rank) {
    if (!ranks[rank]) continue;
    if (shown == kMostShown) return text + fmt::format(" and {} more", ranks.count() - shown);
    text += fmt::format("{} {}", shown++ == 0 ? "" : ",", rank);
  }
  return text;
}

std::string StallWatch::describe() const { return describe_wait(rank_, last_); }

void StallWatch::before() {
  moves_.reset();
  departure_.reset();
  const Clock::time_point now = Clock::now();
  if (now - looked_at_ < kTimeBetweenLooks) return;
  looked_at_ = now;
  // One more, since a new seat holds 0.
  moves_ = board_.head().moves + 1;
  for (int peer = 0; peer < kMostRanks && !departure_; ++peer) {
    if (last_.awaited[peer]) departure_ = board_.departure_of(departed_ = peer);
  }
}

std::optional<Problem> StallWatch::after(const Attempt& attempt) {
  last_ = attempt;
  if (attempt.has_moved) {
    ++board_.head().moves;
    restart();
    return std::nullopt;
  }
  if (!moves_) return std::nullopt;
  if (departure_ && attempt.awaited[departed_]) return departure_;
  Seat& own = board_.seat(rank_);
  own.stalled_in.store(attempt.waiting_call);
  own.awaited.store(attempt.awaited);
  own.stalled_at = *moves_;
  return find_deadlock();
}

std::optional<Problem> StallWatch::find_deadlock() const {
  constexpr std::size_t kMostShown = 4;
  std::vector<std::pair<int, Attempt>> stalled;
  Ranks found = Ranks().set(rank_);
  for (std::vector next{rank_}; !next.empty();) {
    const int rank = next.back();
    next.pop_back();
    const Seat& seat = board_.seat(rank);
    if (seat.stalled_at != *moves_) return std::nullopt;
    const Attempt attempt{.awaited = seat.awaited.load(), .waiting_call = seat.stalled_in.load()};
    stalled.emplace_back(rank, attempt);
    for (int peer = 0; peer < kMostRanks; ++peer) {
      if (attempt.awaited[peer] && !found[peer]) next.push_back(peer);
    }
    found |= attempt.awaited;
  }
  // A seat that has changed meanwhile means that the count has.
  if (board_.head().moves + 1 != *moves_) return std::nullopt;

  std::ranges::sort(stalled, {}, &std::pair<int, Attempt>::first);
  std::string text = "the ranks are deadlocked";
  for (std::size_t i = 0; i < std::min(stalled.size(), kMostShown); ++i)
    text += (i == 0 ? ": " : "; ") + describe_wait(stalled[i].first, stalled[i].second);
  if (stalled.size() > kMostShown)
    text += fmt::format("; {} more wait", stalled.size() - kMostShown);
  return Problem{ncclInvalidUsage, text};
}

}  // namespace anywarp::nccl
