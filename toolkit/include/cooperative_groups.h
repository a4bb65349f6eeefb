// Cooperative groups: the grid, the block, tiles, and coalesced threads.
#pragma once

#include "anywarp/block_groups.h"
#include "anywarp/large_tiles.h"
#include "anywarp/warp_groups.h"

namespace cooperative_groups {

template <class Group>
ANYWARP_DEVICE_INLINE void sync(const Group& group) {
  group.sync();
}

template <class Group>
ANYWARP_DEVICE_INLINE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}

template <class Group>
ANYWARP_DEVICE_INLINE auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
ANYWARP_DEVICE_INLINE void invoke_one(const Group& group, Function&& function,
                                      Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

/// For tiles and coalesced groups. Every thread gets the result.
template <class Group, class Function, class... Arguments>
ANYWARP_DEVICE_INLINE auto invoke_one_broadcast(const Group& group, Function&& function,
                                                Arguments&&... arguments)
    -> __decay(decltype(function(static_cast<Arguments&&>(arguments)...))) {
  using Result = __decay(decltype(function(static_cast<Arguments&&>(arguments)...)));
  struct Bytes {
    unsigned char all[sizeof(Result)];
  } bytes = {};
  if (group.thread_rank() == 0) {
    bytes = __builtin_bit_cast(Bytes, function(static_cast<Arguments&&>(arguments)...));
  }
  return __builtin_bit_cast(Result, group.shfl(bytes, 0));
}

}  // namespace cooperative_groups
