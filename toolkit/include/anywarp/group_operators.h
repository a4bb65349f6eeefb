// The operators of cooperative groups' reductions and scans, and what both use.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define ANYWARP_OPERATOR(name, result)                                                       \
  template <class Value>                                                                     \
  struct name {                                                                              \
    ANYWARP_DEVICE_INLINE Value operator()(Value left, Value right) const { return result; } \
  };

ANYWARP_OPERATOR(plus, left + right)
ANYWARP_OPERATOR(less, right < left ? right : left)
ANYWARP_OPERATOR(greater, left < right ? right : left)
ANYWARP_OPERATOR(bit_and, left& right)
ANYWARP_OPERATOR(bit_or, left | right)
ANYWARP_OPERATOR(bit_xor, left ^ right)
#undef ANYWARP_OPERATOR

namespace details {

template <class Group, class Value, class Operator>
ANYWARP_DEVICE_INLINE Value scan(const warp_group<Group>& base, Value value, Operator combine) {
  const Group& group = static_cast<const Group&>(base);
  for (unsigned int distance = 1; distance < group.size(); distance *= 2) {
    const Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(earlier, value);
  }
  return value;
}

template <unsigned int kSize, class Value, class Operator>
ANYWARP_DEVICE_INLINE Value scan(const large_tile<kSize>& tile, Value value, Operator combine) {
  value = scan(tiled_partition<32>(this_thread_block()), value, combine);
  const auto warps = tiled_partition<kSize / 32>(this_thread_block());
  const Value totals = scan(warps, tile.exchange(value, 31, lane()), combine);
  const unsigned int warp = tile.thread_rank() / 32;
  const Value earlier = warps.shfl(totals, warp - 1);
  return warp == 0 ? value : combine(earlier, value);
}

/// The value of the thread before. What the first thread gets means nothing.
template <class Group, class Value>
ANYWARP_DEVICE_INLINE Value previous(const warp_group<Group>& group, Value value) {
  return static_cast<const Group&>(group).shfl_up(value, 1);
}
template <unsigned int kSize, class Value>
ANYWARP_DEVICE_INLINE Value previous(const large_tile<kSize>& tile, Value value) {
  const Value in_warp = previous(tiled_partition<32>(this_thread_block()), value);
  const Value in_last_warp = tile.exchange(value, 31, tile.thread_rank() / 32 - 1);
  return lane() == 0 ? in_last_warp : in_warp;
}

// These take a cuda::atomic or atomic_ref, and give its old value. {} is the relaxed order.
template <class Atomic, class Value, class Operator>
ANYWARP_DEVICE_INLINE Value update(Atomic& atomic, Value value, Operator combine) {
  auto old = atomic.load({});
  while (!atomic.compare_exchange_weak(old, combine(old, value), {})) {
  }
  return old;
}
template <class Atomic, class Value>
ANYWARP_DEVICE_INLINE auto update(Atomic& atomic, Value value, plus<Value>)
    -> decltype(atomic.fetch_add(value)) {
  return atomic.fetch_add(value, {});
}

}  // namespace details
}  // namespace cooperative_groups
