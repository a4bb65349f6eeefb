// Small things that all the kernels use.
#pragma once

#include <cuda/std/iterator>
#include <cuda/std/type_traits>

#include "../workspace.cuh"

namespace anywarp::detail {

constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;
constexpr int kThreads = 256;

__host__ __device__ constexpr int64_t divide_up(int64_t count, int64_t size) {
  return (count + size - 1) / size;
}

/// A mask of `count` bits, which may be below 0 or above 32.
__device__ inline unsigned low_bits(int count) {
  return __funnelshift_lc(kAllLanes, 0, max(count, 0));
}
__device__ inline int highest_bit(unsigned mask) { return 31 - __clz(static_cast<int>(mask)); }
__device__ inline int lowest_bit(unsigned mask) { return __ffs(static_cast<int>(mask)) - 1; }
__device__ inline bool has_bit(unsigned mask, int bit) { return (mask >> bit & 1) != 0; }

__device__ inline int thread_in_block() { return static_cast<int>(threadIdx.x); }
__device__ inline int lane_in_warp() { return static_cast<int>(threadIdx.x % kWarp); }
__device__ inline int warp_in_block() { return static_cast<int>(threadIdx.x / kWarp); }

/// An array for shared memory, where constructors may not run.
template <class T, int kSize>
struct raw_array {
  __device__ T& operator[](int index) { return reinterpret_cast<T*>(bytes)[index]; }
  alignas(T) unsigned char bytes[sizeof(T) * kSize];
};

/// The type of the elements of an iterator, or of a view that specialises this.
template <class Values, class = void>
struct element_of {};
template <class Values>
struct element_of<Values, std::void_t<typename cuda::std::iterator_traits<Values>::value_type>> {
  using type = typename cuda::std::iterator_traits<Values>::value_type;
};
template <class Values>
using element_t = typename element_of<Values>::type;

template <class Values, class = void>
constexpr bool kIsIterator = false;
template <class Values>
constexpr bool
    kIsIterator<Values, std::void_t<typename cuda::std::iterator_traits<Values>::value_type>> =
        true;

/// An element by value, so that users' functions never meet Thrust's proxy references.
template <class Values>
__device__ auto element_at(const Values& values, int64_t index) {
  if constexpr (kIsIterator<Values>) {
    const element_t<Values> value = values[index];
    return value;
  } else {
    return values[index];
  }
}

/// The least of the positions that threads report.
struct first_position {
  __device__ void report(int64_t position) const {
    if (static_cast<unsigned long long>(position) <
        *static_cast<volatile unsigned long long*>(least)) {
      atomicMin(least, static_cast<unsigned long long>(position));
    }
  }
  /// -1 if there was none. Waits for the stream.
  [[nodiscard]] int64_t get(cudaStream_t stream) const {
    return static_cast<int64_t>(download(least, stream));
  }
  static first_position make(scratch& memory) {
    return {memory.take_filled<unsigned long long>(1, 0xff)};
  }

  unsigned long long* least;
};

/// The first index in [low, high) where `holds` is false. It must be true before and false after.
template <class Holds>
__host__ __device__ int64_t partition_point(int64_t low, int64_t high, Holds holds) {
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (holds(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), int64_t blocks, int threads, cudaStream_t stream,
            const Arguments&... arguments) {
  if (blocks == 0) return;
  if (blocks > INT32_MAX) throw invalid_input("the input needs more than 2^31 blocks of threads");
  kernel<<<static_cast<unsigned>(blocks), threads, 0, stream>>>(arguments...);
  check(cudaGetLastError(), "launch a kernel");
}

template <class Visit>
__global__ void __launch_bounds__(kThreads) visit_indices(int64_t count, Visit visit) {
  const int64_t index = int64_t{blockIdx.x} * kThreads + threadIdx.x;
  if (index < count) visit(index);
}

template <class Visit>
void for_each_index(int64_t count, cudaStream_t stream, Visit visit) {
  launch(visit_indices<Visit>, divide_up(count, kThreads), kThreads, stream, count, visit);
}

}  // namespace anywarp::detail
