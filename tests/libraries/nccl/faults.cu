// Ranks that disagree, deadlock, fail or die must give an error that says so. On a GPU most of
// these hang, so this is for the CPU only. Each case has its own processes, since errors are
// sticky.
#include <csignal>
#include <string>

#include "ranks.h"

/// A rank with a communicator of its own, and room for any call that a case makes.
struct Rank {
  static constexpr size_t kMany = 200000;

  Rank(int number, int ranks, const ncclUniqueId& id) : number(number) {
    OK(ncclCommInitRank(&comm, ranks, id, number));
  }
  void all_reduce(size_t count = 4, ncclDataType_t type = ncclInt, ncclRedOp_t op = ncclSum) const {
    OK(ncclAllReduce(data, data, count, type, op, comm, nullptr));
  }

  int number;
  ncclComm_t comm = nullptr;
  int* data = upload(std::vector<int>(kMany, 1));
};

using Case = std::function<void(const Rank&)>;
using Texts = std::vector<std::string>;

void expect_last_error(const Texts& texts) {
  const std::string error = ncclGetLastError(nullptr);
  for (const std::string& text : texts) {
    if (error.find(text) == std::string::npos) FAIL("no '%s' in '%s'", text.c_str(), error.c_str());
  }
}

void expect_failure(const Rank& rank, ncclResult_t status, const Texts& texts,
                    cudaError_t error = cudaErrorLaunchFailure) {
  GIVES(error, cudaStreamSynchronize(nullptr));
  ncclResult_t state = ncclSuccess;
  OK(ncclCommGetAsyncError(rank.comm, &state));
  GIVES(status, state);
  expect_last_error(texts);
  GIVES(status, ncclAllReduce(rank.data, rank.data, 1, ncclInt, ncclSum, rank.comm, nullptr));
  OK(ncclCommDestroy(rank.comm));
}

std::vector<pid_t> cases;

/// The cases run side by side, since many of them wait.
void start_case(const std::function<void()>& body) { cases.push_back(start_process(body)); }

void with_processes(int ranks, const Case& body) {
  start_case([&] {
    in_processes(ranks, [&](int number, const ncclUniqueId& id) { body(Rank(number, ranks, id)); });
  });
}

void all_fail_with(const Texts& texts, const Case& calls) {
  with_processes(2, [&](const Rank& rank) {
    calls(rank);
    expect_failure(rank, ncclInvalidUsage, texts);
  });
}

void disagreements() {
  all_fail_with({"on the count", "rank 0 called ncclAllReduce of 4 ncclInt32 with ncclSum",
                 "rank 1 called ncclAllReduce of 5 ncclInt32"},
                [](const Rank& rank) { rank.all_reduce(4 + rank.number); });
  all_fail_with({"on the type", "ncclInt32", "ncclFloat32"},
                [](const Rank& rank) { rank.all_reduce(4, rank.number ? ncclInt : ncclFloat); });
  all_fail_with({"on the reduction", "ncclMax", "ncclMin"}, [](const Rank& rank) {
    rank.all_reduce(4, ncclInt, rank.number ? ncclMax : ncclMin);
  });
  all_fail_with({"on the root", "from root 0", "from root 1"}, [](const Rank& rank) {
    OK(ncclBcast(rank.data, 4, ncclInt, rank.number, rank.comm, nullptr));
  });
  all_fail_with({"on the collective", "rank 0 called ncclAllReduce", "rank 1 called ncclAllGather"},
                [](const Rank& rank) {
                  if (rank.number == 0) return rank.all_reduce();
                  OK(ncclAllGather(rank.data, rank.data + 4, 4, ncclInt, rank.comm, nullptr));
                });
  all_fail_with({"on the count", "ncclSend of 200000 ncclInt32 to rank 1",
                 "ncclRecv of 3 ncclInt32 from rank 0"},
                [](const Rank& rank) {
                  OK(rank.number == 0
                         ? ncclSend(rank.data, Rank::kMany, ncclInt, 1, rank.comm, nullptr)
                         : ncclRecv(rank.data, 3, ncclInt, 0, rank.comm, nullptr));
                });
}

void deadlocks() {
  all_fail_with({"deadlocked", "rank 0 waits for rank 1 in ncclAllReduce",
                 "rank 1 waits for rank 0 in ncclRecv"},
                [](const Rank& rank) {
                  if (rank.number == 0) return rank.all_reduce();
                  OK(ncclRecv(rank.data, 4, ncclInt, 0, rank.comm, nullptr));
                });
  // A ring that lacks its group
  with_processes(3, [](const Rank& rank) {
    OK(ncclSend(rank.data, Rank::kMany, ncclInt, (rank.number + 1) % 3, rank.comm, nullptr));
    expect_failure(rank, ncclInvalidUsage, {"deadlocked", "rank 2 waits for rank 0 in ncclSend"});
  });
  // A chain of waits that ends at a slow rank is none.
  with_processes(3, [](const Rank& rank) {
    if (rank.number == 0) usleep(200000);
    if (rank.number > 0) OK(ncclRecv(rank.data, 4, ncclInt, rank.number - 1, rank.comm, nullptr));
    if (rank.number < 2) OK(ncclSend(rank.data, 4, ncclInt, rank.number + 1, rank.comm, nullptr));
    OK(cudaStreamSynchronize(nullptr));
  });
}

__global__ void fail_device() { __trap(); }

void losses() {
  with_processes(3, [](const Rank& rank) {
    if (rank.number == 1) std::raise(SIGKILL);
    OK(ncclRecv(rank.data, 4, ncclInt, rank.number == 0 ? 2 : 1, rank.comm, nullptr));
    expect_failure(rank, ncclRemoteError, {"waits for rank", "rank 1's process", "has ended"});
  });
  with_processes(2, [](const Rank& rank) {
    if (rank.number == 1) return OK(ncclCommDestroy(rank.comm));
    rank.all_reduce();
    expect_failure(rank, ncclRemoteError,
                   {"rank 0 waits", "rank 1 has destroyed its communicator"});
  });
  // What a rank has sent outlives it.
  with_processes(2, [](const Rank& rank) {
    if (rank.number == 0) usleep(200000);
    OK(rank.number == 1 ? ncclSend(rank.data, 4, ncclInt, 0, rank.comm, nullptr)
                        : ncclRecv(rank.data, 4, ncclInt, 1, rank.comm, nullptr));
    OK(ncclCommDestroy(rank.comm));
    OK(cudaStreamSynchronize(nullptr));
  });
  // The process lives on, and its failed device runs nothing more.
  start_case([] {
    setenv("ANYWARP_CPU_DEVICES", "2", 1);
    in_threads(2, [](int number, const ncclUniqueId& id) {
      const Rank rank(number, 2, id);
      if (number == 1) return fail_device<<<1, 1>>>();
      rank.all_reduce();
      expect_failure(rank, ncclRemoteError, {"rank 0 waits", "rank 1's device has failed"});
    });
  });
}

void bad_buffers() {
  with_processes(2, [](const Rank& rank) {
    int on_host[4] = {};
    OK(ncclAllReduce(rank.data, rank.number == 0 ? rank.data : on_host, 4, ncclInt, ncclSum,
                     rank.comm, nullptr));
    if (rank.number == 1) return GIVES(cudaErrorIllegalAddress, cudaStreamSynchronize(nullptr));
    expect_failure(rank, ncclRemoteError, {"rank 1's device has failed"});
  });
}

void aborts() {
  // A program that watches for errors keeps its device.
  with_processes(2, [](const Rank& rank) {
    if (rank.number == 1) std::raise(SIGKILL);
    ncclResult_t state = ncclSuccess;
    rank.all_reduce();
    while (state == ncclSuccess && ncclCommGetAsyncError(rank.comm, &state) == ncclSuccess)
      usleep(1000);
    GIVES(ncclRemoteError, state);
    OK(ncclCommAbort(rank.comm));
    EXPECT(download(rank.data, 1)[0] == 1);
  });
  start_case([] {
    setenv("ANYWARP_CPU_DEVICES", "2", 1);
    ncclComm_t comms[2];
    OK(ncclCommInitAll(comms, 2, nullptr));
    int* const data = upload(std::vector<int>{1});
    OK(ncclAllReduce(data, data, 1, ncclInt, ncclSum, comms[0], nullptr));
    GIVES(cudaErrorNotReady, cudaStreamQuery(nullptr));
    OK(ncclCommAbort(comms[0]));
    OK(cudaStreamSynchronize(nullptr));
    GIVES(ncclInvalidArgument, ncclCommDestroy(comms[0]));
  });
}

void timeouts() {
  start_case([] {
    setenv("ANYWARP_CPU_DEVICES", "2", 1);
    setenv("ANYWARP_KERNEL_TIMEOUT", "0.2", 1);
    ncclComm_t comms[2];
    ncclUniqueId id{};
    OK(ncclGetUniqueId(&id));
    GIVES(ncclRemoteError, ncclCommInitRank(comms, 3, id, 0));
    expect_last_error({"ANYWARP_KERNEL_TIMEOUT", "rank 0 waits for ranks 1, 2 to join"});

    OK(ncclCommInitAll(comms, 2, nullptr));
    int* const data = upload(std::vector<int>{1});
    OK(ncclAllReduce(data, data, 1, ncclInt, ncclSum, comms[0], nullptr));
    GIVES(cudaErrorLaunchTimeout, cudaStreamSynchronize(nullptr));
    GIVES(ncclRemoteError, ncclCommFinalize(comms[0]));
    expect_last_error({"ANYWARP_KERNEL_TIMEOUT", "rank 0 waits for rank 1 in ncclAllReduce"});
  });
}

void bad_meetings() {
  const auto all_refused = [](const std::string& text, int second_rank, int second_ranks) {
    start_case([&] {
      in_processes(2, [&](int number, const ncclUniqueId& id) {
        ncclComm_t comm = nullptr;
        GIVES(ncclInvalidUsage, number == 0
                                    ? ncclCommInitRank(&comm, 2, id, 0)
                                    : ncclCommInitRank(&comm, second_ranks, id, second_rank));
        EXPECT(comm == nullptr);
        expect_last_error({text});
      });
    });
  };
  all_refused("both claim rank 0", 0, 2);
  all_refused("an earlier one says", 1, 3);
  start_case([] {
    ncclUniqueId id{};
    ncclComm_t comm = nullptr;
    GIVES(ncclInvalidArgument, ncclCommInitRank(&comm, 1, id, 0));
    OK(ncclGetUniqueId(&id));
    OK(ncclCommInitRank(&comm, 1, id, 0));
    GIVES(ncclSystemError, ncclCommInitRank(&comm, 1, id, 0));
    expect_last_error({"an id serves one communicator"});
  });
  start_case([] {
    in_processes(2, [](int number, const ncclUniqueId& id) {
      ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
      config.blocking = number == 0;
      ncclComm_t comm = nullptr;
      const ncclResult_t status = ncclCommInitRankConfig(&comm, 3, id, number, &config);
      GIVES(number == 0 ? ncclRemoteError : ncclInProgress, status);
      if (number == 0) expect_last_error({"waits for rank 2 to join", "rank 1's process"});
    });
  });
}

/// No fault, but it too needs a process that has not used CUDA.
void fork_after_making_id() {
  start_case([] {
    ncclUniqueId id{};
    OK(ncclGetUniqueId(&id));
    const auto run = [&](int number) {
      const Rank rank(number, 2, id);
      rank.all_reduce();
      EXPECT(download(rank.data, 1)[0] == 2);
    };
    const pid_t child = start_process([&] { run(1); });
    run(0);
    finish_process(child);
  });
}

int main() {
  for (const auto start : {disagreements, deadlocks, losses, bad_buffers, aborts, timeouts,
                           bad_meetings, fork_after_making_id})
    start();
  for (const pid_t child : cases) finish_process(child);
  return verdict();
}
