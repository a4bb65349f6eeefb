// The folds of all aligned stretches whose length is a power of two, which make up any range.
#pragma once

#include "look_back.cuh"

namespace anywarp::detail {

template <class T>
struct pyramid {
  static pyramid make(int64_t size, scratch& memory) { return {memory.take<T>(2 * size), size}; }

  /// Level 0 has the elements. Only whole stretches are kept.
  [[nodiscard]] __device__ T& at(int level, int64_t index) const {
    return nodes[2 * (size - (size >> level)) + index];
  }

  /// The range may not be empty.
  template <class Op>
  [[nodiscard]] __device__ T fold(int64_t first, int64_t last, Op op) const {
    T left = at(0, first++);
    if (first == last) return left;
    T right = at(0, --last);
    for (int level = 0; first < last; ++level, first /= 2, last /= 2) {
      if (first % 2 != 0) left = op(left, at(level, first++));
      if (last % 2 != 0) right = op(at(level, --last), right);
    }
    return op(left, right);
  }

  /// In a pyramid of minimums: the last element before `end` that is at most `limit`. There must
  /// be one.
  [[nodiscard]] __device__ int64_t last_at_most(int64_t end, T limit) const {
    int level = 0;
    while (at(level, end - 1) > limit) {
      if (--end % 2 == 0) {
        end /= 2;
        ++level;
      }
    }
    int64_t node = end - 1;
    while (level-- > 0) node = 2 * node + (at(level, 2 * node + 1) <= limit ? 1 : 0);
    return node;
  }

  T* nodes;
  int64_t size;
};

constexpr int kLevelsAtOnce = 8;

template <class T, class Op>
__global__ void __launch_bounds__(1 << (kLevelsAtOnce - 1))
    raise_levels(pyramid<T> folds, int base, Op op) {
  for (int step = 1; step <= kLevelsAtOnce; ++step) {
    const int nodes = 1 << (kLevelsAtOnce - step);
    const int level = base + step;
    const int64_t node = int64_t{blockIdx.x} * nodes + threadIdx.x;
    if (thread_in_block() < nodes && node < folds.size >> level) {
      folds.at(level, node) = op(folds.at(level - 1, 2 * node), folds.at(level - 1, 2 * node + 1));
    }
    __syncthreads();
  }
}

/// Fills the levels above the elements.
template <class T, class Op>
void raise(const pyramid<T>& folds, Op op, cudaStream_t stream) {
  for (int base = 0; folds.size >> base > 1; base += kLevelsAtOnce) {
    launch(raise_levels<T, Op>, divide_up(folds.size >> base, 1 << kLevelsAtOnce),
           1 << (kLevelsAtOnce - 1), stream, folds, base, op);
  }
}

}  // namespace anywarp::detail
