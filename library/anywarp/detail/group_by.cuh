// Groups integers by small keys.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "selection.cuh"

namespace anywarp::detail {

struct keyed_member {
  unsigned key;
  int member;
};

/// `entry(i)` gives a key below `groups` and a member. `members` gets them group by group, each in
/// its old order, and `offsets` gets the `groups + 1` offsets.
template <class Entry>
void group_by(int count, int64_t groups, Entry entry, int* members, int* offsets,
              const workspace& work) {
  scratch memory(work);
  auto* keys = memory.take<unsigned>(count);
  auto* sorted_keys = memory.take<unsigned>(count);
  auto* unsorted = memory.take<int>(count);
  for_each_index(count, work.stream(), [=] __device__(int64_t i) {
    const keyed_member own = entry(static_cast<int>(i));
    keys[i] = own.key;
    unsorted[i] = own.member;
  });
  int bits = 1;
  while ((groups - 1) >> bits > 0) ++bits;
  call_cub(work, [&](void* temporary, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(temporary, bytes, keys, sorted_keys, unsorted, members,
                                           count, 0, bits, work.stream());
  });
  for_each_index(groups + 1, work.stream(), [=] __device__(int64_t group) {
    offsets[group] = static_cast<int>(
        partition_point(0, count, [&](int64_t i) { return sorted_keys[i] < group; }));
  });
}

}  // namespace anywarp::detail
