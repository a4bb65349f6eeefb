// The operators of cooperative groups' reductions and scans, and the scan that both use.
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
ANYWARP_DEVICE_INLINE Value scan(const Group& group, Value value, Operator combine) {
  for (unsigned int distance = 1; distance < group.size(); distance *= 2) {
    const Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(earlier, value);
  }
  return value;
}

}  // namespace details
}  // namespace cooperative_groups
