// A rank joins by taking its seat on the board, and is ready when all seats are taken. A split
// first finds out which board and which seat, from the wishes on the parent's board.
//
// One thread may bring in many ranks, in a group or without blocking. So no step waits, and any
// thread that wants a result takes the steps of all the process's joinings.
#include "libraries/nccl/joining.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <vector>

#include "libraries/common/call.h"
#include "libraries/nccl/calls.h"

namespace anywarp::nccl {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenChecks{20};
constexpr std::chrono::microseconds kTimeBetweenSteps{200};

struct Unfinished {
  std::mutex mutex;
  std::vector<JoiningPtr> joinings;
};

Unfinished& unfinished() {
  static auto& all = *new Unfinished;
  return all;
}

/// It reads files, so it is not done at every step.
bool is_time_to_check(Joining& joining) {
  if (Clock::now() - joining.looked_at < kTimeBetweenChecks) return false;
  joining.looked_at = Clock::now();
  return true;
}

void check_time(const Joining& joining, int rank, const Ranks& missing) {
  if (const std::optional<double> limit = exceeded_limit(joining.started_at)) {
    throw Problem{ncclRemoteError,
                  fmt::format("stopped after {} s by ANYWARP_KERNEL_TIMEOUT while rank {} waits "
                              "for {} to join",
                              *limit, rank, list_of(missing))};
  }
}

/// True once all the parent's ranks have said where they go.
bool read_wishes(Joining& joining) {
  Communicator& parent = *joining.parent;
  if (parent.splits_read != joining.split) return false;
  const Board& board = *parent.board;
  const auto wish_of = [&](int rank) -> Wish& {
    return board.seat(rank).wishes[joining.split % 2];
  };
  const auto has_wished = [&](int rank) { return board.seat(rank).splits > joining.split; };
  if (!has_wished(parent.rank)) {
    wish_of(parent.rank) = joining.wish;
    ++board.seat(parent.rank).splits;
  }

  const bool checks = is_time_to_check(joining);
  Ranks missing;
  for (int rank = 0; rank < parent.ranks; ++rank) {
    if (has_wished(rank)) continue;
    missing.set(rank);
    const std::optional<Problem> departure = checks ? board.departure_of(rank) : std::nullopt;
    if (departure && !has_wished(rank)) {
      throw Problem{departure->status, fmt::format("rank {} waits for rank {} in a split, but {}",
                                                   parent.rank, rank, departure->text)};
    }
  }
  if (missing.any()) {
    check_time(joining, parent.rank, missing);
    return false;
  }

  std::vector<int> members;
  for (int rank = 0; rank < parent.ranks; ++rank) {
    if (wish_of(rank).color == joining.wish.color) members.push_back(rank);
  }
  std::ranges::sort(members, {}, [&](int rank) { return std::pair(wish_of(rank).key, rank); });
  Communicator& own = *joining.own;
  own.ranks = static_cast<int>(members.size());
  own.rank = static_cast<int>(std::ranges::find(members, parent.rank) - members.begin());
  joining.board = wish_of(members.front()).board;
  if (own.rank != 0) Board::withdraw(joining.wish.board);
  ++parent.splits_read;
  return true;
}

void take_seat(const Joining& joining) {
  Communicator& own = *joining.own;
  const BoardId& id = *joining.board;
  own.identity = id.file;
  own.board = Board::open(id);
  if (!own.board) {
    throw Problem{ncclSystemError,
                  fmt::format("rank {} cannot use the id from process {}. That must be alive, on "
                              "this machine and of this user, and an id serves one communicator",
                              own.rank, id.maker.number)};
  }
  Board::Head& head = own.board->head();
  if (int agreed = 0;
      !head.ranks.compare_exchange_strong(agreed, own.ranks) && agreed != own.ranks) {
    throw Problem{ncclInvalidUsage,
                  fmt::format("rank {} says that there are {} ranks, and an earlier one says {}",
                              own.rank, own.ranks, agreed)};
  }
  Seat& seat = own.board->seat(own.rank);
  if (seat.is_claimed.exchange(true)) {
    throw Problem{ncclInvalidUsage,
                  fmt::format("two calls with one id both claim rank {}", own.rank)};
  }
  seat.process = os::ProcessId::own();
  seat.device = own.device;
  seat.is_taken = true;
  own.is_seated = true;
  watch_device_of(joining.own);
  try {
    const InContext current(own.context);
    own.order.open();
  } catch (...) {
    throw Problem{ncclUnhandledCudaError, fmt::format("rank {}'s device has failed", own.rank)};
  }
  ++head.seated;
}

void check_devices(const Board& board, int ranks) {
  for (int rank = 0; rank < ranks; ++rank) {
    for (int other = 0; other < rank; ++other) {
      const Seat& seat = board.seat(rank);
      if (seat.process != board.seat(other).process || seat.device != board.seat(other).device)
        continue;
      throw Problem{ncclInvalidUsage,
                    fmt::format("ranks {} and {} are both on device {} of one process; set "
                                "ANYWARP_CPU_DEVICES, and call cudaSetDevice for each rank",
                                other, rank, seat.device)};
    }
  }
}

/// Why the others can no longer all come, if so.
std::optional<Problem> check_company(const Joining& joining) {
  const Communicator& own = *joining.own;
  std::optional<Problem> loss;
  Ranks missing;
  for (int rank = 0; rank < own.ranks; ++rank) {
    if (!own.board->seat(rank).is_taken) missing.set(rank);
    if (!loss) loss = own.board->departure_of(rank);
  }
  if (const os::ProcessId& maker = joining.board->maker; !loss && maker.has_ended())
    loss = {ncclRemoteError, fmt::format("process {}, which made the id, has ended", maker.number)};
  // The last may have come meanwhile, and then anyone is free to leave.
  if (missing.none() || own.board->head().seated == own.ranks) return std::nullopt;
  if (loss) {
    return Problem{loss->status, fmt::format("rank {} waits for {} to join, but {}", own.rank,
                                             list_of(missing), loss->text)};
  }
  check_time(joining, own.rank, missing);
  return std::nullopt;
}

/// True when it is ready. Throws Problem.
bool step(Joining& joining) {
  Communicator& own = *joining.own;
  if (own.is_aborted || own.is_destroyed || (joining.parent && joining.parent->is_aborted))
    throw Problem{ncclInvalidUsage, "a rank was aborted before all had joined"};
  if (!joining.board && !read_wishes(joining)) return false;
  if (joining.handle == nullptr) return true;
  if (!own.is_seated) take_seat(joining);
  if (own.board->head().seated == own.ranks) {
    Board::withdraw_full_ones();
    check_devices(*own.board, own.ranks);
    own.is_ready = true;
    return true;
  }
  const std::optional<Problem> loss =
      is_time_to_check(joining) ? check_company(joining) : std::nullopt;
  // A rank that has left may have said why.
  if (const std::optional<Problem> refusal = own.board->head().refusal.read())
    throw Problem(*refusal);
  if (loss) throw Problem(*loss);
  return false;
}

void fail(const Joining& joining, const Problem& problem) {
  joining.own->error.post(problem);
  if (joining.own->board) joining.own->board->head().refusal.post(problem);
  if (joining.parent == nullptr) return;
  if (!joining.is_awaited) joining.parent->error.post(problem);
  if (joining.board) return;
  // The parent's ranks no longer agree on how many splits there have been.
  joining.parent->error.post(problem);
  joining.parent->depart(problem);
}

}  // namespace

void advance_joinings() {
  const std::scoped_lock lock(unfinished().mutex);
  std::erase_if(unfinished().joinings, [](const JoiningPtr& joining) {
    try {
      if (!step(*joining)) return false;
    } catch (const Problem& problem) {
      fail(*joining, problem);
    } catch (const std::exception& error) {
      fail(*joining, {ncclSystemError, error.what()});
    }
    if (joining->parent != nullptr) --joining->parent->splits_unfinished;
    return joining->is_over = true;
  });
}

void discard(Joining& joining) {
  if (joining.parent != nullptr) Board::withdraw(joining.wish.board);
  if (!joining.own->is_aborted) abort_communicator(joining.handle);
  *joining.result = nullptr;
}

ncclResult_t carry_out(std::span<const JoiningPtr> joinings) {
  if (joinings.empty()) return ncclSuccess;
  for (const JoiningPtr& joining : joinings) {
    const std::scoped_lock lock(unfinished().mutex);
    if (joining->parent != nullptr) {
      joining->split = joining->parent->splits_begun++;
      ++joining->parent->splits_unfinished;
    }
    joining->looked_at = joining->started_at = Clock::now();
    unfinished().joinings.push_back(joining);
  }
  const auto must_wait = [](const JoiningPtr& one) { return one->is_awaited && !one->is_over; };
  for (advance_joinings(); std::ranges::any_of(joinings, must_wait); advance_joinings())
    std::this_thread::sleep_for(kTimeBetweenSteps);

  std::optional<Problem> first;
  ncclResult_t status = ncclSuccess;
  for (const JoiningPtr& joining : joinings) {
    if (!joining->is_awaited) {
      status = ncclInProgress;
    } else if (const std::optional<Problem> error = joining->own->error.read()) {
      if (!first) first = error;
      discard(*joining);
    }
  }
  if (!first) return status;
  report(first->text);
  throw libraries::Refusal{first->status};
}

}  // namespace anywarp::nccl
