// The warp's collectives: shuffle, vote, match and reduce. The old forms, which lack `_sync` and a
// mask, act on the threads that are active.
#pragma once

#include "../host_defines.h"

static ANYWARP_DEVICE_INLINE unsigned int __activemask() { return __nvvm_activemask(); }

// The last operand of shfl holds the mask of the lane bits that pick a segment, and the lane within
// it that a source may not pass.
#define ANYWARP_SHUFFLE_BITS(mode, limit)                                                  \
  ANYWARP_DEVICE_INLINE unsigned int shuffle_##mode(unsigned int mask, unsigned int bits,  \
                                                    int source, int width) {               \
    return __nvvm_shfl_sync_##mode##_i32(mask, bits, source, (32 - width) << 8 | (limit)); \
  }                                                                                        \
  ANYWARP_DEVICE_INLINE unsigned long long shuffle_##mode(                                 \
      unsigned int mask, unsigned long long bits, int source, int width) {                 \
    const unsigned long long low =                                                         \
        shuffle_##mode(mask, static_cast<unsigned int>(bits), source, width);              \
    const unsigned long long high =                                                        \
        shuffle_##mode(mask, static_cast<unsigned int>(bits >> 32), source, width);        \
    return high << 32 | low;                                                               \
  }

namespace __anywarp {
ANYWARP_SHUFFLE_BITS(idx, 31)
ANYWARP_SHUFFLE_BITS(up, 0)
ANYWARP_SHUFFLE_BITS(down, 31)
ANYWARP_SHUFFLE_BITS(bfly, 31)
}  // namespace __anywarp

#define ANYWARP_SHUFFLE(name, mode, Source, T, Bits)                                         \
  static ANYWARP_DEVICE_INLINE T name##_sync(unsigned int mask, T value, Source source,      \
                                             int width = 32) {                               \
    return __builtin_bit_cast(                                                               \
        T, __anywarp::shuffle_##mode(mask, __builtin_bit_cast(Bits, value), source, width)); \
  }                                                                                          \
  static ANYWARP_DEVICE_INLINE T name(T value, Source source, int width = 32) {              \
    return name##_sync(__activemask(), value, source, width);                                \
  }

#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 700
#define ANYWARP_MATCH(T, Bits, size)                                                           \
  static ANYWARP_DEVICE_INLINE unsigned int __match_any_sync(unsigned int mask, T value) {     \
    return __nvvm_match_any_sync_i##size(mask, __builtin_bit_cast(Bits, value));               \
  }                                                                                            \
  static ANYWARP_DEVICE_INLINE unsigned int __match_all_sync(unsigned int mask, T value,       \
                                                             int* all_equal) {                 \
    return __nvvm_match_all_sync_i##size##p(mask, __builtin_bit_cast(Bits, value), all_equal); \
  }
#else
#define ANYWARP_MATCH(T, Bits, size)
#endif

#define ANYWARP_COLLECTIVES(T, Bits, size)                  \
  ANYWARP_SHUFFLE(__shfl, idx, int, T, Bits)                \
  ANYWARP_SHUFFLE(__shfl_up, up, unsigned int, T, Bits)     \
  ANYWARP_SHUFFLE(__shfl_down, down, unsigned int, T, Bits) \
  ANYWARP_SHUFFLE(__shfl_xor, bfly, int, T, Bits)           \
  ANYWARP_MATCH(T, Bits, size)

ANYWARP_COLLECTIVES(int, unsigned int, 32)
ANYWARP_COLLECTIVES(unsigned int, unsigned int, 32)
ANYWARP_COLLECTIVES(float, unsigned int, 32)
ANYWARP_COLLECTIVES(long, unsigned long long, 64)
ANYWARP_COLLECTIVES(unsigned long, unsigned long long, 64)
ANYWARP_COLLECTIVES(long long, unsigned long long, 64)
ANYWARP_COLLECTIVES(unsigned long long, unsigned long long, 64)
ANYWARP_COLLECTIVES(double, unsigned long long, 64)

#define ANYWARP_VOTE(Result, name)                                                        \
  static ANYWARP_DEVICE_INLINE Result __##name##_sync(unsigned int mask, int predicate) { \
    return __nvvm_vote_##name##_sync(mask, predicate != 0);                               \
  }                                                                                       \
  static ANYWARP_DEVICE_INLINE Result __##name(int predicate) {                           \
    return __##name##_sync(__activemask(), predicate);                                    \
  }

ANYWARP_VOTE(int, all)
ANYWARP_VOTE(int, any)
ANYWARP_VOTE(int, uni)
ANYWARP_VOTE(unsigned int, ballot)

#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 800
#define ANYWARP_REDUCE(name, T, operation)                          \
  static ANYWARP_DEVICE_INLINE T name(unsigned int mask, T value) { \
    return __nvvm_redux_sync_##operation(value, mask);              \
  }

ANYWARP_REDUCE(__reduce_add_sync, int, add)
ANYWARP_REDUCE(__reduce_min_sync, int, min)
ANYWARP_REDUCE(__reduce_max_sync, int, max)
ANYWARP_REDUCE(__reduce_add_sync, unsigned int, add)
ANYWARP_REDUCE(__reduce_min_sync, unsigned int, umin)
ANYWARP_REDUCE(__reduce_max_sync, unsigned int, umax)
ANYWARP_REDUCE(__reduce_and_sync, unsigned int, and)
ANYWARP_REDUCE(__reduce_or_sync, unsigned int, or)
ANYWARP_REDUCE(__reduce_xor_sync, unsigned int, xor)
#undef ANYWARP_REDUCE
#endif

#undef ANYWARP_VOTE
#undef ANYWARP_COLLECTIVES
#undef ANYWARP_MATCH
#undef ANYWARP_SHUFFLE
#undef ANYWARP_SHUFFLE_BITS
