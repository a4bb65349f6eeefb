// Turns any associative operator into one with an identity, whose folds can start afresh.
#pragma once

namespace anywarp::detail {

/// What a stretch of elements leaves to the next: the fold of its last, unfinished row.
template <class T>
struct run {
  static constexpr int kFilled = 1;  // there is such an element
  static constexpr int kFresh = 2;   // a row ended in the stretch

  [[nodiscard]] __device__ bool filled() const { return (state & kFilled) != 0; }

  T value{};
  int state = 0;
};

template <class T, class Op>
struct join_runs {
  __device__ run<T> operator()(const run<T>& left, const run<T>& right) const {
    if ((right.state & run<T>::kFresh) != 0) return right;
    if (!right.filled()) return left;
    run<T> joined{right.value, left.state | run<T>::kFilled};
    if (left.filled()) joined.value = op(left.value, right.value);
    return joined;
  }

  Op op;
};

}  // namespace anywarp::detail
