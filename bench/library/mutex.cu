// Threads add to plain counters under locks, against libcu++'s semaphore and a bare loop.
#include <anywarp/mutex.cuh>
#include <cuda/semaphore>
#include <new>
#include <numeric>

#include "timing.cuh"

constexpr auto kBlock = cuda::thread_scope_block;
constexpr auto kDevice = cuda::thread_scope_device;
constexpr int kThreads = 256;
constexpr int kRounds = 2;

/// What programs write when they have no library.
template <cuda::thread_scope Scope>
struct Bare {
  __device__ void reset() { held = 0; }
  __device__ void lock() {
    while (cuda::atomic_ref<int, Scope>(held).exchange(1, cuda::memory_order_acquire) != 0) {
    }
  }
  __device__ void unlock() {
    cuda::atomic_ref<int, Scope>(held).store(0, cuda::memory_order_release);
  }
  int held;
};

template <cuda::thread_scope Scope>
struct Semaphore {
  using Type = cuda::binary_semaphore<Scope>;
  __device__ void reset() { new (bytes) Type(1); }
  __device__ void lock() { reinterpret_cast<Type*>(bytes)->acquire(); }
  __device__ void unlock() { reinterpret_cast<Type*>(bytes)->release(); }
  alignas(Type) char bytes[sizeof(Type)];
};

template <class Mutex>
struct alignas(32) Guarded {
  __device__ void reset() {
    mutex.reset();
    count = 0;
  }
  __device__ void add(anywarp::mcs_node& node) {
    if constexpr (std::is_constructible_v<anywarp::lock_guard<Mutex>, Mutex&>) {
      const anywarp::lock_guard guard(mutex);
      ++count;
    } else {
      const anywarp::lock_guard guard(mutex, node);
      ++count;
    }
  }
  Mutex mutex;
  int count;
};

template <class Mutex>
__global__ void reset_all(Guarded<Mutex>* counters) {
  counters[blockIdx.x].reset();
}

template <class Mutex>
__global__ void add_in_device(Guarded<Mutex>* counters, unsigned locks, anywarp::mcs_node* nodes) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned round = 0; round < kRounds; ++round) {
    counters[__umulhi((thread * kRounds + round) * 0x9e3779b1U, locks)].add(nodes[thread]);
  }
}

template <class Mutex>
__global__ void add_in_block(int* counts) {
  __shared__ Guarded<Mutex> counter;
  __shared__ anywarp::mcs_node nodes[kThreads];
  if (threadIdx.x == 0) counter.reset();
  __syncthreads();
  for (int round = 0; round < kRounds; ++round) counter.add(nodes[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x == 0) counts[blockIdx.x] = counter.count;
}

/// No locks means one in each block's shared memory.
template <template <cuda::thread_scope> class Mutex>
void measure(int blocks, int threads, int locks) {
  constexpr int kRuns = 5;
  const int additions = blocks * threads * kRounds;
  std::vector<int> counts(std::max(locks, blocks));
  double seconds = 0;
  if (locks == 0) {
    const buffer<int> out(counts);
    seconds = median_seconds([&] { add_in_block<Mutex<kBlock>><<<blocks, threads>>>(out.data()); },
                             kRuns);
    counts = out.to_host();
  } else {
    const buffer<Guarded<Mutex<kDevice>>> counters(locks);
    const buffer<anywarp::mcs_node> nodes(blocks * threads);
    seconds = median_seconds(
        [&] {
          reset_all<<<locks, 1>>>(counters.data());
          add_in_device<<<blocks, threads>>>(counters.data(), locks, nodes.data());
        },
        kRuns);
    cudaMemcpy2D(counts.data(), sizeof(int), &counters.data()->count, sizeof(*counters.data()),
                 sizeof(int), locks, cudaMemcpyDeviceToHost);
  }
  demand(std::accumulate(counts.begin(), counts.end(), 0) == additions, "an addition was lost");
  std::printf(" %.2f |", additions / seconds / 1e6);
  std::fflush(stdout);
}

void measure_all(const char* name, int blocks, int threads, int locks) {
  std::printf("| %d x %d threads, %s |", blocks, threads, name);
  // In shared memory these two hang on an H100, since they unlock with a store.
  if (locks == 0) {
    std::printf(" | |");
  } else {
    measure<Bare>(blocks, threads, locks);
    measure<Semaphore>(blocks, threads, locks);
  }
  measure<anywarp::spin_mutex>(blocks, threads, locks);
  measure<anywarp::ticket_mutex>(blocks, threads, locks);
  measure<anywarp::mcs_mutex>(blocks, threads, locks);
  std::puts("");
}

int main() {
  const int blocks = announce_is_gpu() ? 128 : 4;
  std::puts("\n| Million acquisitions a second | Bare loop | Semaphore | spin | ticket | mcs |");
  std::puts("|---|--:|--:|--:|--:|--:|");
  measure_all("1 lock", blocks, 1, 1);
  measure_all("1 lock", blocks, 32, 1);
  measure_all("64 locks", blocks, kThreads, 64);
  measure_all("16384 locks", blocks, kThreads, 16384);
  measure_all("a lock for each block", blocks, kThreads, 0);
}
