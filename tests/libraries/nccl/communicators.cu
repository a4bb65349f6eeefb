// Making and ending communicators, bad arguments, and the order of work in streams and graphs. It
// uses all the devices that there are.
#include <algorithm>
#include <numeric>

#include "ranks.h"

using Comms = std::vector<ncclComm_t>;
using Ints = std::vector<int>;

/// Too many for the buffers between ranks.
constexpr size_t kMany = 100000;

/// Calls `body` for each device, in one group.
void grouped(const std::function<void(int device)>& body) {
  OK(ncclGroupStart());
  for (int device = 0; device < device_count(); ++device) {
    OK(cudaSetDevice(device));
    body(device);
  }
  OK(ncclGroupEnd());
}

void each_device(const std::function<void(int device)>& body) {
  for (int device = 0; device < device_count(); ++device) {
    OK(cudaSetDevice(device));
    body(device);
  }
}

Comms init_all() {
  Comms comms(device_count());
  OK(ncclCommInitAll(comms.data(), comms.size(), nullptr));
  return comms;
}

void destroy_all(const Comms& comms) {
  for (ncclComm_t comm : comms) OK(ncclCommDestroy(comm));
}

/// An array on each device, filled with its number plus one.
struct Arrays : std::vector<int*> {
  explicit Arrays(size_t count) : count(count) {
    each_device([&](int device) { push_back(upload(Ints(count, device + 1))); });
  }
  ~Arrays() {
    for (int* array : *this) OK(cudaFree(array));
  }
  bool holds(int device, int value) const {
    OK(cudaSetDevice(device));
    OK(cudaDeviceSynchronize());
    return download(at(device), count) == Ints(count, value);
  }
  size_t count;
};

struct Streams : std::vector<cudaStream_t> {
  Streams() {
    each_device([&](int) { push_back(new_stream()); });
  }
  ~Streams() {
    for (cudaStream_t stream : *this) OK(cudaStreamDestroy(stream));
  }
};

int sum_up_to(int n) { return n * (n + 1) / 2; }

ncclResult_t settled(ncclComm_t comm) {
  ncclResult_t state = ncclInProgress;
  while (state == ncclInProgress && ncclCommGetAsyncError(comm, &state) == ncclSuccess) {
  }
  return state;
}

void refuses_bad_communicators() {
  ncclUniqueId id{};
  ncclComm_t comms[2]{};
  OK(ncclGetUniqueId(&id));
  GIVES(ncclInvalidArgument, ncclGetVersion(nullptr));
  GIVES(ncclInvalidArgument, ncclCommInitRank(comms, 1, id, 1));
  GIVES(ncclInvalidArgument, ncclCommInitRank(comms, 0, id, 0));
  GIVES(ncclInvalidArgument, ncclCommInitRank(nullptr, 1, id, 0));
  GIVES(ncclInvalidArgument, ncclCommInitAll(nullptr, 1, nullptr));
  GIVES(ncclInvalidArgument, ncclCommInitAll(comms, -1, nullptr));
  GIVES(ncclInvalidArgument, ncclCommInitAll(comms, 1, Ints{device_count()}.data()));
  GIVES(ncclInvalidUsage, ncclCommInitAll(comms, 2, Ints{0, 0}.data()));
  ncclConfig_t blank{}, config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 2;
  GIVES(ncclInvalidArgument, ncclCommInitRankConfig(comms, 1, id, 0, &blank));
  GIVES(ncclInvalidArgument, ncclCommInitRankConfig(comms, 1, id, 0, &config));
  GIVES(ncclInvalidUsage, ncclGroupEnd());
  int number = -1;
  GIVES(ncclInvalidArgument, ncclCommCount(nullptr, &number));
  EXPECT(number == -1);
  OK(ncclCommDestroy(nullptr));
  OK(ncclCommAbort(nullptr));
  OK(ncclCommFinalize(nullptr));
  EXPECT(std::strcmp(ncclGetErrorString(ncclSuccess), "no error") == 0);
  EXPECT(std::strstr(ncclGetErrorString(ncclInvalidUsage), "invalid usage") != nullptr);

  OK(cudaSetDevice(0));
  OK(ncclGroupStart());
  for (int rank = 0; rank < 2; ++rank) OK(ncclCommInitRank(&comms[rank], 2, id, rank));
  GIVES(ncclInvalidUsage, ncclGroupEnd());
}

void refuses_bad_calls() {
  const Comms comms = init_all();
  ncclComm_t comm = comms[0];
  const Arrays in(4), out(4);
  const int ranks = comms.size();
  OK(cudaSetDevice(0));
  OK(cudaMemset(out[0], 0, 4 * sizeof(int)));
  const auto reduce = [&](int type, int op, int root = 0) {
    return ncclReduce(in[0], out[0], 4, ncclDataType_t(type), ncclRedOp_t(op), root, comm, nullptr);
  };
  GIVES(ncclInvalidArgument, reduce(ncclNumTypes, ncclSum));
  GIVES(ncclInvalidArgument, reduce(ncclInt, ncclNumOps));
  GIVES(ncclInvalidArgument, reduce(ncclInt, ncclSum, ranks));
  GIVES(ncclInvalidArgument, reduce(ncclInt, ncclSum, -1));
  GIVES(ncclInvalidArgument, ncclSend(in[0], 4, ncclInt, ranks, comm, nullptr));
  GIVES(ncclInvalidArgument, ncclAllGather(in[0], out[0], 1, ncclInt, nullptr, nullptr));
  EXPECT(*ncclGetLastError(nullptr) != '\0');

  float scalar = 2;
  ncclRedOp_t op{};
  OK(ncclRedOpCreatePreMulSum(&op, &scalar, ncclFloat, ncclScalarHostImmediate, comm));
  GIVES(ncclInvalidArgument, reduce(ncclInt, op));
  OK(ncclRedOpDestroy(op, comm));
  GIVES(ncclInvalidArgument, reduce(ncclFloat, op));
  GIVES(ncclInvalidArgument, ncclRedOpDestroy(op, comm));
  GIVES(ncclInvalidArgument, ncclRedOpDestroy(ncclSum, comm));

  // One bad call makes its whole group do nothing.
  OK(ncclGroupStart());
  OK(ncclSend(in[0], 4, ncclInt, 0, comm, nullptr));
  OK(ncclRecv(out[0], 4, ncclInt, 0, comm, nullptr));
  GIVES(ncclInvalidArgument, reduce(ncclNumTypes, ncclSum));
  GIVES(ncclInvalidArgument, ncclGroupEnd());
  OK(ncclAllReduce(nullptr, nullptr, 0, ncclInt, ncclSum, comm, nullptr));
  OK(settled(comm));
  GIVES(ncclInvalidUsage, ncclSend(in[0], 4, ncclInt, 0, comm, nullptr));
  EXPECT(out.holds(0, 0));
  destroy_all(comms);
}

void splits() {
  const Comms parents = init_all();
  const int devices = parents.size();
  const Arrays values(3);
  // Even and odd devices, each in reverse; and all but the first.
  Comms halves(devices), others(devices);
  grouped([&](int d) { OK(ncclCommSplit(parents[d], d % 2, -d, &halves[d], nullptr)); });
  grouped([&](int d) {
    OK(ncclCommSplit(parents[d], d == 0 ? NCCL_SPLIT_NOCOLOR : 7, 0, &others[d], nullptr));
  });
  destroy_all(parents);
  grouped([&](int d) {
    OK(ncclAllReduce(values[d], values[d], 3, ncclInt, ncclSum, halves[d], nullptr));
  });
  EXPECT(others[0] == nullptr);
  for (int d = 0; d < devices; ++d) {
    int count = 0, rank = 0, device = 0, sum = 0;
    OK(ncclCommCount(halves[d], &count));
    OK(ncclCommUserRank(halves[d], &rank));
    OK(ncclCommCuDevice(halves[d], &device));
    EXPECT(count == (devices + 1 - d % 2) / 2 && rank == count - 1 - d / 2 && device == d);
    for (int member = d % 2; member < devices; member += 2) sum += member + 1;
    EXPECT(values.holds(d, sum));
    if (d > 0) EXPECT(ncclCommUserRank(others[d], &rank) == ncclSuccess && rank == d - 1);
  }
  destroy_all(halves);
  destroy_all(others);
}

void works_without_blocking() {
  const int devices = device_count();
  const Arrays values(kMany);
  ncclUniqueId id{};
  OK(ncclGetUniqueId(&id));
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = 0;
  Comms comms(devices), copies(devices);
  const auto on_all = [&](const Comms& awaited, const std::function<ncclResult_t(int)>& call) {
    each_device([&](int d) {
      const ncclResult_t status = call(d);
      EXPECT(status == ncclSuccess || status == ncclInProgress);
    });
    for (ncclComm_t comm : awaited) OK(settled(comm));
  };
  on_all(comms, [&](int d) { return ncclCommInitRankConfig(&comms[d], devices, id, d, &config); });
  on_all(comms, [&](int d) { return ncclCommSplit(comms[d], 0, 0, &copies[d], nullptr); });
  on_all(copies, [&](int d) {
    return ncclAllReduce(values[d], values[d], kMany, ncclInt, ncclSum, copies[d], nullptr);
  });
  on_all(copies, [&](int d) { return ncclCommFinalize(copies[d]); });
  for (int d = 0; d < devices; ++d) EXPECT(values.holds(d, sum_up_to(devices)));
  destroy_all(copies);
  for (ncclComm_t comm : comms) OK(ncclCommAbort(comm));
}

void registers_buffers() {
  const Comms comms = init_all();
  std::vector<void*> buffers(comms.size()), handles(comms.size());
  std::vector<ncclWindow_t> windows(comms.size());
  each_device([&](int d) {
    OK(ncclMemAlloc(&buffers[d], 4096));
    OK(cudaMemset(buffers[d], d + 1, 4096));
    OK(ncclCommRegister(comms[d], buffers[d], 4096, &handles[d]));
  });
  grouped([&](int d) {
    OK(ncclCommWindowRegister(comms[d], buffers[d], 4096, &windows[d], NCCL_WIN_COLL_SYMMETRIC));
  });
  grouped([&](int d) {
    OK(ncclAllReduce(buffers[d], buffers[d], 9, ncclChar, ncclMax, comms[d], nullptr));
  });
  each_device([&](int d) {
    EXPECT(download(static_cast<char*>(buffers[d]), 9) == std::vector<char>(9, comms.size()));
    OK(ncclCommWindowDeregister(comms[d], windows[d]));
    OK(ncclCommDeregister(comms[d], handles[d]));
    OK(ncclCommDeregister(comms[d], nullptr));
    OK(ncclMemFree(buffers[d]));
  });
  grouped([&](int d) { OK(ncclCommFinalize(comms[d])); });
  GIVES(ncclInvalidArgument, ncclCommFinalize(comms[0]));
  destroy_all(comms);
}

void lets_ranks_order_a_group_differently() {
  const Comms first = init_all(), second = init_all();
  const int devices = first.size();
  const Arrays sums(kMany), largest(kMany), sent(kMany), received(kMany);
  grouped([&](int d) {
    std::vector<std::function<ncclResult_t()>> calls{
        [&] { return ncclAllReduce(sums[d], sums[d], kMany, ncclInt, ncclSum, first[d], nullptr); },
        [&] { return ncclSend(sent[d], kMany, ncclInt, (d + 1) % devices, first[d], nullptr); },
        [&] {
          return ncclAllReduce(largest[d], largest[d], kMany, ncclInt, ncclMax, second[d], nullptr);
        },
        [&] {
          return ncclRecv(received[d], kMany * 4, ncclChar, (d + devices - 1) % devices, first[d],
                          nullptr);
        }};
    std::rotate(calls.begin(), calls.begin() + d * 2 % 4 + d / 2 % 2, calls.end());
    for (const auto& call : calls) OK(call());
  });
  for (int d = 0; d < devices; ++d) {
    EXPECT(sums.holds(d, sum_up_to(devices)) && largest.holds(d, devices));
    EXPECT(received.holds(d, (d + devices - 1) % devices + 1));
  }
  destroy_all(first);
  destroy_all(second);
}

/// Launches of a graph alternate with plain calls in another stream, with nothing to order them but
/// the communicator. The graph has two branches.
void mixes_graphs_and_calls() {
  constexpr int kRounds = 3;
  const Comms comms = init_all();
  const int devices = comms.size();
  const Arrays sums(kMany), largest(kMany), least(kMany);
  const Streams main, branch;
  const auto reduce = [&](const Arrays& arrays, ncclRedOp_t op, const Streams& streams) {
    grouped([&](int d) {
      OK(ncclAllReduce(arrays[d], arrays[d], kMany, ncclInt, op, comms[d], streams[d]));
    });
  };
  const auto follow = [](cudaStream_t later, cudaStream_t earlier) {
    cudaEvent_t event = nullptr;
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event, earlier));
    OK(cudaStreamWaitEvent(later, event));
    OK(cudaEventDestroy(event));
  };
  each_device([&](int d) {
    OK(cudaStreamBeginCapture(main[d], cudaStreamCaptureModeGlobal));
    follow(branch[d], main[d]);
  });
  reduce(sums, ncclSum, branch);
  reduce(largest, ncclMax, main);
  std::vector<cudaGraph_t> graphs(devices);
  std::vector<cudaGraphExec_t> ready(devices);
  each_device([&](int d) {
    follow(main[d], branch[d]);
    OK(cudaStreamEndCapture(main[d], &graphs[d]));
  });
  each_device([&](int d) { OK(cudaGraphInstantiate(&ready[d], graphs[d], 0)); });
  int expected = sum_up_to(devices);
  for (int round = 0; round < kRounds; ++round) {
    each_device([&](int d) { OK(cudaGraphLaunch(ready[d], main[d])); });
    reduce(least, ncclMin, branch);
    if (round > 0) expected *= devices;
  }
  for (int d = 0; d < devices; ++d) {
    EXPECT(sums.holds(d, expected) && largest.holds(d, devices) && least.holds(d, 1));
    OK(cudaGraphExecDestroy(ready[d]));
    OK(cudaGraphDestroy(graphs[d]));
  }
  destroy_all(comms);
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  splits();
  works_without_blocking();
  registers_buffers();
  lets_ranks_order_a_group_differently();
  mixes_graphs_and_calls();
  refuses_bad_calls();
  refuses_bad_communicators();
  return verdict();
}
