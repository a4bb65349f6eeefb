// Reductions over a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "../anywarp/group_operators.h"

namespace cooperative_groups {

template <unsigned int kSize, class Value, class Operator>
ANYWARP_DEVICE_INLINE Value reduce(const thread_block_tile<kSize>& tile, Value value,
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

}  // namespace cooperative_groups
