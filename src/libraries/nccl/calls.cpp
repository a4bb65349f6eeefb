// Checks the arguments of collectives, sends and receives, and adds them to the group.
#include "libraries/nccl/calls.h"

#include <fmt/format.h>

#include <cstring>

#include "libraries/common/call.h"
#include "libraries/nccl/arithmetic.h"
#include "libraries/nccl/group.h"

namespace anywarp::nccl {
namespace {

void check_type(ncclDataType_t type) {
  require(static_cast<unsigned>(type) < ncclNumTypes, "there is no such datatype");
}

/// It is copied now, since the program may destroy the reduction before the group ends.
std::optional<Factor> factor_for(Communicator& own, ncclRedOp_t reduction, ncclDataType_t type) {
  // A GPU scales floats before it sums them, so their average overflows no sooner than they do.
  if (reduction == ncclAvg && !is_integer(type))
    return Factor{.type = type, .value = reciprocal(type, own.ranks)};
  if (static_cast<unsigned>(reduction) < ncclNumOps) return std::nullopt;
  const std::scoped_lock lock(own.mutex);
  const auto found = own.scaled_sums.find(reduction);
  require(found != own.scaled_sums.end(), "the communicator has no such op");
  require(found->second.type == type, "the op was created for another datatype");
  return found->second;
}

}  // namespace

ncclResult_t enqueue(Kind kind, const void* input, void* output, std::size_t count,
                     ncclDataType_t type, ncclRedOp_t reduction, int root, ncclComm_t handle,
                     CUstream stream) {
  return in_group([&](Group& group) {
    const CommunicatorPtr own = working_communicator_of(handle);
    if (root < 0 || root >= own->ranks)
      refuse(ncclInvalidArgument, fmt::format("there is no rank {} among {}", root, own->ranks));
    check_type(type);
    require(count <= PTRDIFF_MAX / element_bytes(type) / own->ranks, "the count is too large");
    const Operation operation{
        .signature = {.kind = kind,
                      .type = static_cast<std::uint8_t>(type),
                      .reduction = static_cast<std::uint8_t>(
                          std::min<unsigned>(reduction, Signature::kScaledSum)),
                      .root = root,
                      .count = count},
        .input = static_cast<const std::byte*>(input),
        .output = static_cast<std::byte*>(output),
        .factor = factor_for(*own, reduction, type),
        .function = libraries::current_function()};
    // NVIDIA's library drops an empty collective, so not every rank need call it.
    if (count > 0 || !operation.signature.is_collective()) group.add(own, stream, operation);
  });
}

void create_scaled_sum(ncclRedOp_t* result, const void* scalar, ncclDataType_t type,
                       ncclScalarResidence_t residence, ncclComm_t handle) {
  // Numbered for the process, so that one of another communicator is refused.
  static std::atomic<unsigned> created = 0;
  const CommunicatorPtr own = ready_communicator_of(handle);
  require(result != nullptr && scalar != nullptr, "op or scalar is null");
  check_type(type);
  Factor factor{.type = type};
  if (residence == ncclScalarHostImmediate) {
    std::memcpy(&factor.value, scalar, element_bytes(type));
  } else {
    factor.on_device = scalar;
  }
  *result = static_cast<ncclRedOp_t>(ncclNumOps + created++ % (ncclMaxRedOp - ncclNumOps));
  const std::scoped_lock lock(own->mutex);
  own->scaled_sums[*result] = factor;
}

void destroy_scaled_sum(ncclRedOp_t reduction, ncclComm_t handle) {
  const CommunicatorPtr own = communicator_of(handle);
  const std::scoped_lock lock(own->mutex);
  require(own->scaled_sums.erase(reduction) == 1, "the communicator has not created this op");
}

}  // namespace anywarp::nccl
