// Finds out whether a rank that waits for others can ever go on.
#pragma once

#include <optional>

#include "libraries/nccl/board.h"

namespace anywarp::nccl {

/// What came of a rank's attempt to move data.
struct Attempt {
  bool has_moved = false;
  Ranks awaited;
  Signature waiting_call;  ///< the first, if there are several
};

/// A rank makes its attempts between `before` and `after`. Both cost little unless it has been
/// waiting for a while.
class StallWatch {
 public:
  StallWatch(const Board& board, int rank) : board_(board), rank_(rank) {}

  void before();
  /// Gives the reason if the wait can never end.
  std::optional<Problem> after(const Attempt& attempt);

  void restart() { looked_at_ = since_ = Clock::now(); }
  /// When the rank last moved, or this was restarted.
  [[nodiscard]] Clock::time_point since() const { return since_; }
  /// As in "rank 0 waits for ranks 1, 3 in ncclAllGather of 4 ncclInt32".
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] std::optional<Problem> find_deadlock() const;

  const Board& board_;
  const int rank_;
  Attempt last_;
  Clock::time_point since_ = Clock::now();
  Clock::time_point looked_at_ = since_;

  // What `before` has seen, if it has looked
  std::optional<std::uint64_t> moves_;
  std::optional<Problem> departure_;
  int departed_ = 0;
};

/// As in "rank 1" or "ranks 1, 3".
std::string list_of(const Ranks& ranks);

}  // namespace anywarp::nccl
