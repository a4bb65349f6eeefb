// What a thread has asked for since ncclGroupStart. A call outside a group is a group of its own.
#pragma once

#include <functional>
#include <vector>

#include "libraries/nccl/joining.h"

namespace anywarp::nccl {

struct Group {
  /// All that the group has for one rank of one communicator. It runs as one piece of work.
  struct Share {
    CommunicatorPtr communicator;
    std::vector<CUstream> streams;
    std::vector<Operation> operations;
  };

  void add(const CommunicatorPtr& communicator, CUstream stream, const Operation& operation);

  std::vector<JoiningPtr> joinings;
  std::vector<Share> shares;
  /// Steps that follow the submission of the work.
  std::vector<std::function<ncclResult_t()>> afterwards;
  /// After a call has been refused, the group does nothing.
  ncclResult_t status = ncclSuccess;
};

/// `body` adds to the calling thread's group, or refuses.
ncclResult_t in_group(const std::function<void(Group&)>& body);

}  // namespace anywarp::nccl
