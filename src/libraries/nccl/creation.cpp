// The calls that make communicators. They check their arguments, and leave the rest to joining.cpp.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "libraries/common/call.h"
#include "libraries/nccl/calls.h"
#include "libraries/nccl/group.h"

namespace anywarp::nccl {
namespace {

/// The program may have been built with an earlier or a later form of the struct.
bool wants_blocking(const ncclConfig_t* given) {
  constexpr ncclConfig_t kUnset = NCCL_CONFIG_INITIALIZER;
  if (given == nullptr) return true;
  ncclConfig_t config = kUnset;
  config.magic = 0;
  std::memcpy(&config, given, std::min(given->size, sizeof(config)));
  require(config.magic == kUnset.magic, "config must start as NCCL_CONFIG_INITIALIZER");
  const auto is_within = [](int value, int least, int most = INT_MAX) {
    return value == NCCL_CONFIG_UNDEF_INT || (value >= least && value <= most);
  };
  require(is_within(config.blocking, 0, 1), "config.blocking must be 0 or 1");
  if (config.version >= NCCL_VERSION(2, 17, 0)) {
    require(is_within(config.cgaClusterSize, 0), "config.cgaClusterSize is negative");
    require(is_within(config.maxCTAs, 1) && is_within(config.minCTAs, 1, config.maxCTAs),
            "config.minCTAs and maxCTAs must be positive and in order");
  }
  if (config.version >= NCCL_VERSION(2, 18, 0))
    require(is_within(config.splitShare, 0, 1), "config.splitShare must be 0 or 1");
  return config.blocking != 0;
}

JoiningPtr new_joining(CUcontext context, bool is_blocking, ncclComm_t* result) {
  auto joining = std::make_shared<Joining>();
  joining->result = result;
  joining->is_awaited = is_blocking;
  joining->own = std::make_shared<Communicator>();
  joining->own->context = context;
  joining->own->is_blocking = is_blocking;
  const InContext current(context);
  libraries::check(cuCtxGetDevice(&joining->own->device));
  return joining;
}

void add_rank(Group& group, JoiningPtr joining, const BoardId& board, int rank, int ranks) {
  if (ranks > kMostRanks)
    libraries::unsupported(fmt::format("a communicator of over {} ranks", kMostRanks));
  joining->board = board;
  joining->own->rank = rank;
  joining->own->ranks = ranks;
  *joining->result = joining->handle = add_handle(joining->own);
  group.joinings.push_back(std::move(joining));
}

}  // namespace

void get_unique_id(ncclUniqueId* id) {
  require(id != nullptr, "uniqueId is null");
  *id = to_unique_id(Board::create());
}

ncclResult_t init_rank_scalable(ncclComm_t* result, int ranks, int rank, int id_count,
                                const ncclUniqueId* ids, const ncclConfig_t* config) {
  return in_group([&](Group& group) {
    require(result != nullptr, "the pointer for the new communicator is null");
    *result = nullptr;
    require(rank >= 0 && rank < ranks, "the rank must be from 0 to nranks - 1");
    require(ids != nullptr && id_count > 0 && id_count <= ranks, "there must be 1 to nranks ids");
    const bool is_blocking = wants_blocking(config);
    // More ids only spread the load on a network.
    const BoardId board = from_unique_id(ids[0]);
    for (const ncclUniqueId& spare : std::span(ids, id_count).subspan(1)) {
      if (from_unique_id(spare).file != board.file) Board::withdraw(from_unique_id(spare));
    }
    add_rank(group, new_joining(libraries::current_context(), is_blocking, result), board, rank,
             ranks);
  });
}

ncclResult_t init_all(ncclComm_t* results, int count, const int* listed) {
  return in_group([&](Group& group) {
    require(results != nullptr && count >= 0, "comms is null, or ndev is negative");
    int installed = 0;
    libraries::check(cuInit(0));
    libraries::check(cuDeviceGetCount(&installed));
    std::vector<int> devices;
    for (int rank = 0; rank < count; ++rank) {
      const int device = listed != nullptr ? listed[rank] : rank;
      if (device < 0 || device >= installed) {
        refuse(listed != nullptr ? ncclInvalidArgument : ncclUnhandledCudaError,
               fmt::format("there is no device {}; see ANYWARP_CPU_DEVICES", device));
      }
      if (std::ranges::count(devices, device) != 0)
        refuse(ncclInvalidUsage, fmt::format("device {} is listed twice", device));
      devices.push_back(device);
    }
    if (count == 0) return;
    const BoardId board = Board::create();
    for (int rank = 0; rank < count; ++rank) {
      CUcontext context = nullptr;
      libraries::check(cuDevicePrimaryCtxRetain(&context, devices[rank]));
      add_rank(group, new_joining(context, true, &results[rank]), board, rank, count);
    }
  });
}

ncclResult_t split(ncclComm_t handle, int color, int key, ncclComm_t* result,
                   const ncclConfig_t* config) {
  return in_group([&](Group& group) {
    const CommunicatorPtr parent = working_communicator_of(handle);
    require(result != nullptr, "newcomm is null");
    *result = nullptr;
    const bool is_blocking = config != nullptr ? wants_blocking(config) : parent->is_blocking;
    const JoiningPtr joining = new_joining(parent->context, is_blocking, result);
    joining->parent = parent;
    joining->is_awaited = is_blocking || parent->is_blocking;
    joining->wish = {.color = color, .key = key};
    if (color != NCCL_SPLIT_NOCOLOR) {
      joining->wish.board = Board::create();
      *result = joining->handle = add_handle(joining->own);
    }
    group.joinings.push_back(joining);
  });
}

}  // namespace anywarp::nccl
