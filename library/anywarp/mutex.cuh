// Locks that single threads take, also against other threads of their own warp.
//
// Zeroed memory is an unlocked mutex. They need compute capability 7.0, where a waiting thread
// cannot starve the one in its warp that holds the lock.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cuda/atomic>

#if defined(__CUDA_ARCH__) && ANYWARP_ARCH < 700
#error "anywarp's mutexes need compute capability 7.0"
#endif

namespace anywarp {

/// Test and set, with pauses that double. The smallest, and unfair.
template <cuda::thread_scope Scope = cuda::thread_scope_device>
class spin_mutex {
 public:
  spin_mutex() = default;
  spin_mutex(const spin_mutex&) = delete;
  spin_mutex& operator=(const spin_mutex&) = delete;

  /// Makes uninitialised memory, such as a `__shared__` variable, an unlocked mutex.
  __device__ void reset() { held_ = 0; }

  [[nodiscard]] __device__ bool try_lock() {
    return held().exchange(1, cuda::memory_order_acquire) == 0;
  }
  __device__ void lock() {
    for (unsigned pause = kShortestPause; !try_lock();) {
      do {
        __nanosleep(pause);
        pause = min(2 * pause, kLongestPause);
      } while (held().load(cuda::memory_order_relaxed) != 0);
    }
  }
  /// Not a store. If only stores to shared memory follow the loop in `lock`, an H100 holds the lane
  /// that won until its whole warp has left the loop, which is never.
  __device__ void unlock() { held().exchange(0, cuda::memory_order_release); }

 private:
  static constexpr unsigned kShortestPause = 32;
  static constexpr unsigned kLongestPause = Scope == cuda::thread_scope_block ? 256 : 512;

  __device__ cuda::atomic_ref<unsigned, Scope> held() {
    return cuda::atomic_ref<unsigned, Scope>(held_);
  }

  unsigned held_;
};

/// First come, first served. A thread sleeps for as long as its place in the queue suggests.
template <cuda::thread_scope Scope = cuda::thread_scope_device>
class ticket_mutex {
 public:
  ticket_mutex() = default;
  ticket_mutex(const ticket_mutex&) = delete;
  ticket_mutex& operator=(const ticket_mutex&) = delete;

  __device__ void reset() { next_ = serving_ = 0; }

  [[nodiscard]] __device__ bool try_lock() {
    unsigned ticket = counter(serving_).load(cuda::memory_order_acquire);
    return counter(next_).compare_exchange_strong(ticket, ticket + 1, cuda::memory_order_relaxed);
  }
  __device__ void lock() {
    const unsigned ticket = counter(next_).fetch_add(1, cuda::memory_order_relaxed);
    for (;;) {
      const unsigned ahead = ticket - counter(serving_).load(cuda::memory_order_acquire);
      if (ahead == 0) return;
      // A warp's lanes sleep together, so none sleeps while another of them may be next.
      if (ahead > kAwake) __nanosleep(min(ahead - kAwake, kMostTurns) * kPausePerTurn);
    }
  }
  __device__ void unlock() { counter(serving_).fetch_add(1, cuda::memory_order_release); }

 private:
  using counter = cuda::atomic_ref<unsigned, Scope>;
  static constexpr unsigned kAwake = 32;
  static constexpr unsigned kPausePerTurn = Scope == cuda::thread_scope_block ? 16 : 128;
  static constexpr unsigned kMostTurns = 4096;

  unsigned next_;
  unsigned serving_;
};

/// A thread's place in the queue of an `mcs_mutex`, from `lock` to `unlock`. Other threads write to
/// it, so it must be in global memory, or for block scope in shared memory. It needs no initial
/// value.
struct mcs_node {
  mcs_node* next;
  unsigned waiting;
};

/// First come, first served, and each thread waits on a word of its own (Mellor-Crummey and Scott).
template <cuda::thread_scope Scope = cuda::thread_scope_device>
class mcs_mutex {
 public:
  mcs_mutex() = default;
  mcs_mutex(const mcs_mutex&) = delete;
  mcs_mutex& operator=(const mcs_mutex&) = delete;

  __device__ void reset() { last_ = nullptr; }

  [[nodiscard]] __device__ bool try_lock(mcs_node& node) {
    prepare(node);
    mcs_node* nobody = nullptr;
    return link(last_).compare_exchange_strong(nobody, &node, cuda::memory_order_acq_rel,
                                               cuda::memory_order_relaxed);
  }
  __device__ void lock(mcs_node& node) {
    prepare(node);
    mcs_node* ahead = link(last_).exchange(&node, cuda::memory_order_acq_rel);
    if (ahead == nullptr) return;
    link(ahead->next).store(&node, cuda::memory_order_release);
    while (flag(node.waiting).load(cuda::memory_order_acquire) != 0) __nanosleep(kPause);
  }
  __device__ void unlock(mcs_node& node) {
    mcs_node* behind = link(node.next).load(cuda::memory_order_acquire);
    if (behind == nullptr) {
      mcs_node* self = &node;
      if (link(last_).compare_exchange_strong(self, nullptr, cuda::memory_order_release,
                                              cuda::memory_order_relaxed)) {
        return;
      }
      // A thread has joined the queue, and is about to say so.
      while (behind == nullptr) behind = link(node.next).load(cuda::memory_order_acquire);
    }
    flag(behind->waiting).store(0, cuda::memory_order_release);
  }

 private:
  using link = cuda::atomic_ref<mcs_node*, Scope>;
  using flag = cuda::atomic_ref<unsigned, Scope>;
  static constexpr unsigned kPause = 32;

  __device__ static void prepare(mcs_node& node) {
    if (!__isGlobal(&node) && !(Scope == cuda::thread_scope_block && __isShared(&node))) {
      printf("anywarp: an mcs_node must be in memory that the other threads can reach\n");
      __trap();
    }
    link(node.next).store(nullptr, cuda::memory_order_relaxed);
    flag(node.waiting).store(1, cuda::memory_order_relaxed);
  }

  mcs_node* last_;
};

template <cuda::thread_scope Scope = cuda::thread_scope_device>
using mutex = ticket_mutex<Scope>;

/// Holds a mutex until the end of the scope.
template <class Mutex>
class lock_guard {
 public:
  __device__ explicit lock_guard(Mutex& mutex) : mutex_(mutex) { mutex.lock(); }
  lock_guard(const lock_guard&) = delete;
  lock_guard& operator=(const lock_guard&) = delete;
  __device__ ~lock_guard() { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

template <cuda::thread_scope Scope>
class lock_guard<mcs_mutex<Scope>> {
 public:
  __device__ lock_guard(mcs_mutex<Scope>& mutex, mcs_node& node) : mutex_(mutex), node_(node) {
    mutex.lock(node);
  }
  lock_guard(const lock_guard&) = delete;
  lock_guard& operator=(const lock_guard&) = delete;
  __device__ ~lock_guard() { mutex_.unlock(node_); }

 private:
  mcs_mutex<Scope>& mutex_;
  mcs_node& node_;
};

template <cuda::thread_scope Scope>
lock_guard(mcs_mutex<Scope>&, mcs_node&) -> lock_guard<mcs_mutex<Scope>>;

}  // namespace anywarp
