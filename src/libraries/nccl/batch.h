// One run of the operations that a group has for one rank of one communicator.
#pragma once

#include <list>
#include <optional>
#include <span>
#include <vector>

#include "libraries/nccl/stalls.h"
#include "libraries/nccl/transfer.h"

namespace anywarp::nccl {

struct Communicator;

/// The body of a group's work, for `submit_polling`.
bool run_batch(Communicator& communicator, std::span<const Operation> operations,
               libraries::Work& work);

class Batch {
 public:
  Batch(Communicator& communicator, std::span<const Operation> operations);

  /// True when it is done.
  bool poll(libraries::Work& work);

 private:
  /// Operations that use the same channels, and so run one after another.
  struct Track {
    std::vector<const Operation*> operations;
    std::size_t done = 0;
    std::optional<Transfer> transfer;
  };

  Attempt attempt(libraries::Work& work);
  void give_up(const Problem& cause, const std::string& text);
  void wait(libraries::Work& work);

  Communicator& communicator_;
  std::list<Track> tracks_;
  StallWatch watch_;
  Clock::duration noticed_after_{};
};

}  // namespace anywarp::nccl
