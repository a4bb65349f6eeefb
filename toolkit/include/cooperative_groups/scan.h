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
  const Value earlier = details::previous(group, details::scan(group, value, combine));
  return group.thread_rank() == 0 ? Value{} : earlier;
}

namespace details {

/// Combines the group's total into `atomic`, and gives every thread what that held before.
template <class Group, class Atomic, class Value, class Operator>
ANYWARP_DEVICE_INLINE Value update_with_total(const Group& group, Atomic& atomic, Value scanned,
                                              Operator combine) {
  if (group.thread_rank() == group.size() - 1) scanned = update(atomic, scanned, combine);
  return group.shfl(scanned, group.size() - 1);
}

}  // namespace details

// These start from the value of a cuda::atomic or atomic_ref, and combine the total into it.

template <class Group, class Atomic, class Value, class Operator = plus<Value>>
ANYWARP_DEVICE_INLINE Value inclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                                                  Operator combine = {}) {
  value = details::scan(group, value, combine);
  return combine(details::update_with_total(group, atomic, value, combine), value);
}

template <class Group, class Atomic, class Value, class Operator = plus<Value>>
ANYWARP_DEVICE_INLINE Value exclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                                                  Operator combine = {}) {
  value = details::scan(group, value, combine);
  const Value start = details::update_with_total(group, atomic, value, combine);
  const Value earlier = details::previous(group, value);
  return group.thread_rank() == 0 ? start : combine(start, earlier);
}

}  // namespace cooperative_groups
