// Scans over a tile or a coalesced group.
#pragma once

#include "../anywarp/group_operators.h"

namespace cooperative_groups {

template <class Group, class Value, class Operator = plus<Value>>
ANYWARP_DEVICE_INLINE Value inclusive_scan(const Group& group, Value value, Operator combine = {}) {
  return details::scan(group, value, combine);
}

/// The first thread gets Value{}.
template <class Group, class Value, class Operator = plus<Value>>
ANYWARP_DEVICE_INLINE Value exclusive_scan(const Group& group, Value value, Operator combine = {}) {
  const Value earlier = group.shfl_up(details::scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? Value{} : earlier;
}

}  // namespace cooperative_groups
