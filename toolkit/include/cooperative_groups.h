// Cooperative groups: the grid, the block, tiles of a warp, and coalesced threads.
#pragma once

#include "anywarp/block_groups.h"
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

}  // namespace cooperative_groups
