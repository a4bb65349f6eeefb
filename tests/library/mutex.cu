// Every thread of several warps and blocks updates plain memory under each kind of lock.
#include <anywarp/mutex.cuh>

#include "expect.cuh"

constexpr auto kBlock = cuda::thread_scope_block;
constexpr auto kDevice = cuda::thread_scope_device;
constexpr int kThreads = 96;
constexpr int kBlocks = 5;
constexpr int kRounds = 3;

template <class Mutex>
__device__ auto hold(Mutex& mutex, anywarp::mcs_node&) {
  return anywarp::lock_guard(mutex);
}
template <cuda::thread_scope Scope>
__device__ auto hold(anywarp::mcs_mutex<Scope>& mutex, anywarp::mcs_node& node) {
  return anywarp::lock_guard(mutex, node);
}

/// Each thread appends its number to a log.
template <class Mutex>
__device__ void append(Mutex& mutex, anywarp::mcs_node& node, int& length, int* log) {
  for (int round = 0; round < kRounds; ++round) {
    const auto guard = hold(mutex, node);
    log[length++] = static_cast<int>(blockIdx.x * kThreads + threadIdx.x);
  }
}

template <class Mutex>
__global__ void append_in_device(Mutex* mutex, anywarp::mcs_node* nodes, int* length, int* log) {
  append(*mutex, nodes[blockIdx.x * kThreads + threadIdx.x], *length, log);
}

template <class Mutex>
__global__ void append_in_block(int* log) {
  __shared__ Mutex mutex;
  __shared__ anywarp::mcs_node nodes[kThreads];
  __shared__ int length;
  if (threadIdx.x == 0) {
    mutex.reset();
    length = 0;
  }
  __syncthreads();
  append(mutex, nodes[threadIdx.x], length, log + blockIdx.x * kThreads * kRounds);
}

/// With no access to global memory while the lock is held.
template <class Mutex>
__global__ void count_in_block(int* total) {
  __shared__ Mutex mutex;
  __shared__ anywarp::mcs_node nodes[kThreads];
  __shared__ int count;
  if (threadIdx.x == 0) {
    mutex.reset();
    count = 0;
  }
  __syncthreads();
  {
    const auto guard = hold(mutex, nodes[threadIdx.x]);
    ++count;
  }
  __syncthreads();
  if (threadIdx.x == 0) *total = count;
}

void expect_all_entries(const buffer<int>& log) {
  std::vector<int> entries = log.to_host();
  std::sort(entries.begin(), entries.end());
  std::vector<int> wanted;
  for (int i = 0; i < log.size(); ++i) wanted.push_back(i / kRounds);
  EXPECT_TRUE(same(entries, wanted));
}

template <template <cuda::thread_scope> class Mutex>
void check_exclusion() {
  const buffer<int> log(kBlocks * kThreads * kRounds);
  const buffer<int> length(std::vector<int>{0});
  const buffer<Mutex<kDevice>> mutex(1);
  const buffer<anywarp::mcs_node> nodes(kBlocks * kThreads);
  cudaMemset(mutex.data(), 0, sizeof(Mutex<kDevice>));
  append_in_device<<<kBlocks, kThreads>>>(mutex.data(), nodes.data(), length.data(), log.data());
  expect_all_entries(log);
  cudaMemset(log.data(), 0, log.size() * sizeof(int));
  append_in_block<Mutex<kBlock>><<<kBlocks, kThreads>>>(log.data());
  expect_all_entries(log);
  count_in_block<Mutex<kBlock>><<<1, kThreads>>>(length.data());
  EXPECT_EQ(length.to_host()[0], kThreads);
}

TEST(Mutex, Spin) { check_exclusion<anywarp::spin_mutex>(); }
TEST(Mutex, Ticket) { check_exclusion<anywarp::ticket_mutex>(); }
TEST(Mutex, Mcs) { check_exclusion<anywarp::mcs_mutex>(); }

__device__ anywarp::spin_mutex<> spin;
__device__ anywarp::mutex<> ticket;
__device__ anywarp::mcs_mutex<> mcs;
__device__ anywarp::mcs_node two_nodes[2];

__global__ void try_twice(int* taken) {
  for (int round = 0; round < 2; ++round) {
    for (auto& node : two_nodes) {
      *taken++ = int{spin.try_lock()} + int{ticket.try_lock()} + int{mcs.try_lock(node)};
    }
    spin.unlock();
    ticket.unlock();
    mcs.unlock(two_nodes[0]);
  }
}

TEST(Mutex, TryLockFailsWhileHeld) {
  const buffer<int> taken(4);
  try_twice<<<1, 1>>>(taken.data());
  EXPECT_EQ(taken.to_host(), (std::vector{3, 0, 3, 0}));
}
