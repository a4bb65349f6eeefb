// Reductions over a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "../anywarp/group_operators.h"

namespace cooperative_groups {

template <unsigned int kSize, class Value, class Operator>
ANYWARP_DEVICE_INLINE Value reduce(const details::small_tile<kSize>& tile, Value value,
                                   Operator combine) {
#pragma unroll
  for (unsigned int distance = kSize / 2; distance != 0; distance /= 2) {
    value = combine(value, tile.shfl_xor(value, distance));
  }
  return value;
}

template <class Value, class Operator>
ANYWARP_DEVICE_INLINE Value reduce(const coalesced_group& group, Value value, Operator combine) {
  return group.shfl(details::scan(group, value, combine), group.size() - 1);
}

template <unsigned int kSize, class Value, class Operator>
ANYWARP_DEVICE_INLINE Value reduce(const details::large_tile<kSize>& tile, Value value,
                                   Operator combine) {
  value = reduce(tiled_partition<32>(this_thread_block()), value, combine);
  return reduce(tiled_partition<kSize / 32>(this_thread_block()),
                tile.exchange(value, 0, details::lane()), combine);
}

// The result is there after the group's next sync.

template <class Group, class Atomic, class Value, class Operator>
ANYWARP_DEVICE_INLINE void reduce_update_async(const Group& group, Atomic&& atomic, Value value,
                                               Operator combine) {
  value = reduce(group, value, combine);
  if (group.thread_rank() == 0) details::update(atomic, value, combine);
}

template <class Group, class Atomic, class Value, class Operator>
ANYWARP_DEVICE_INLINE auto reduce_store_async(const Group& group, Atomic&& atomic, Value value,
                                              Operator combine) -> decltype(atomic.store(value)) {
  value = reduce(group, value, combine);
  if (group.thread_rank() == 0) atomic.store(value, {});
}

template <class Group, class Result, class Value, class Operator>
ANYWARP_DEVICE_INLINE void reduce_store_async(const Group& group, Result* result, Value value,
                                              Operator combine) {
  value = reduce(group, value, combine);
  if (group.thread_rank() == 0) *result = value;
}

}  // namespace cooperative_groups
