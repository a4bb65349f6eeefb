// A group's copies, which are asynchronous from global to shared memory.
#pragma once

#include "../cooperative_groups.h"
#include "../cuda_pipeline_primitives.h"

namespace cooperative_groups {
namespace details {

/// cuda::aligned_size_t promises an alignment of both addresses and the size.
template <class Size>
ANYWARP_DEVICE_INLINE constexpr auto promised_alignment(int) -> decltype(+Size::align) {
  return Size::align;
}
template <class Size>
ANYWARP_DEVICE_INLINE constexpr size_t promised_alignment(long) {
  return 1;
}

/// In pieces of `kBytes`, which is the alignment of both addresses; then byte by byte.
template <size_t kBytes, class Group>
ANYWARP_DEVICE_INLINE void copy(const Group& group, char* to, const char* from, size_t bytes) {
  const bool is_asynchronous = kBytes >= 4 && __isShared(to) && __isGlobal(from);
  const size_t whole = bytes / kBytes * kBytes;
#pragma unroll 1
  for (size_t at = group.thread_rank() * kBytes; at < whole; at += group.size() * kBytes) {
    if (is_asynchronous) {
      __pipeline_memcpy_async(to + at, from + at, kBytes);
    } else {
      __builtin_memcpy(__builtin_assume_aligned(to + at, kBytes),
                       __builtin_assume_aligned(from + at, kBytes), kBytes);
    }
  }
#pragma unroll 1
  for (size_t at = whole + group.thread_rank(); at < bytes; at += group.size()) to[at] = from[at];
}

template <class T>
struct alignment_of {
  static constexpr size_t value = alignof(T);
};
template <>
struct alignment_of<void> : alignment_of<char> {};

template <size_t kKnownAlignment, class Group>
ANYWARP_DEVICE_INLINE void copy_async(const Group& group, void* to, const void* from,
                                      size_t bytes) {
  const size_t both = reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from);
  if (kKnownAlignment >= 16 || both % 16 == 0) {
    copy<16>(group, static_cast<char*>(to), static_cast<const char*>(from), bytes);
  } else if (kKnownAlignment >= 4 || both % 4 == 0) {
    copy<4>(group, static_cast<char*>(to), static_cast<const char*>(from), bytes);
  } else {
    copy<1>(group, static_cast<char*>(to), static_cast<const char*>(from), bytes);
  }
  __pipeline_commit();
}

}  // namespace details

template <class Group, class Element, class Size>
ANYWARP_DEVICE_INLINE void memcpy_async(const Group& group, Element* to, const Element* from,
                                        const Size& bytes) {
  details::copy_async<details::promised_alignment<Size>(0) | details::alignment_of<Element>::value>(
      group, to, from, static_cast<size_t>(bytes));
}

/// Copies as many elements as both sides have.
template <class Group, class Element, class ToCount, class FromCount>
ANYWARP_DEVICE_INLINE void memcpy_async(const Group& group, Element* to, const ToCount& to_count,
                                        const Element* from, const FromCount& from_count) {
  const size_t count = min(static_cast<size_t>(to_count), static_cast<size_t>(from_count));
  details::copy_async<alignof(Element)>(group, to, from, count * sizeof(Element));
}

/// Waits for all but the group's last `kCopies` calls of memcpy_async.
template <unsigned int kCopies, class Group>
ANYWARP_DEVICE_INLINE void wait_prior(const Group& group) {
  __pipeline_wait_prior(kCopies);
  group.sync();
}

template <class Group>
ANYWARP_DEVICE_INLINE void wait(const Group& group) {
  wait_prior<0>(group);
}

}  // namespace cooperative_groups
