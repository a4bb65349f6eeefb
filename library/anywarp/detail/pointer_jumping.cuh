// Folds along chains of links, in as many rounds as the logarithm of their length.
#pragma once

#include <utility>

#include "basics.cuh"

namespace anywarp::detail {

template <class T>
struct chained {
  int link;  // to the element before, or -1
  T value;
};

/// Returns each element's fold from the start of its chain. Only those on or below a cycle still
/// have a link then. This does n log n work, so callers first thin their input out.
template <class T, class Op>
const chained<T>* jump_to_starts(chained<T>* elements, int64_t count, Op op, scratch& memory) {
  auto* next = memory.take<chained<T>>(count);
  for (int64_t reach = 1; reach < count; reach *= 2) {
    for_each_index(count, memory.stream(), [=] __device__(int64_t i) {
      chained<T> own = elements[i];
      if (own.link >= 0)
        own = {elements[own.link].link, static_cast<T>(op(elements[own.link].value, own.value))};
      next[i] = own;
    });
    std::swap(elements, next);
  }
  return elements;
}

}  // namespace anywarp::detail
