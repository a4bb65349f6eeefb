// The DPX intrinsics: fused minima and maxima of words, or of their halves, for host and device.
#pragma once

#include "min_max.h"

// `result` sees the elements x, y and z, and `sum`, which is x + y wrapped to their size.
#define ANYWARP_DPX(name, T, bits, Element, result, third, ...)                  \
  static ANYWARP_INLINE T name(T first, T second __VA_ARGS__) {                  \
    unsigned int word = 0;                                                       \
    for (int shift = 0; shift < 32; shift += bits) {                             \
      const Element x = first >> shift, y = second >> shift, z = third >> shift; \
      const Element sum = static_cast<unsigned int>(x) + y;                      \
      word |= (static_cast<unsigned int>(result) & ~0U >> (32 - bits)) << shift; \
    }                                                                            \
    return word;                                                                 \
  }
#define ANYWARP_DPX3(name, T, bits, Element, result) \
  ANYWARP_DPX(name, T, bits, Element, result, third, , T third)

#define ANYWARP_DPX_TYPE(pick, type, T, bits, Element)                      \
  ANYWARP_DPX3(__vi##pick##3_##type, T, bits, Element, pick(pick(x, y), z)) \
  ANYWARP_DPX3(__viadd##pick##_##type, T, bits, Element, pick(sum, z))

#define ANYWARP_DPX_SIGNED(pick, type, T, bits, Element)                                   \
  ANYWARP_DPX_TYPE(pick, type, T, bits, Element)                                           \
  ANYWARP_DPX(__vi##pick##_##type##_relu, T, bits, Element, max(pick(x, y), 0), 0, )       \
  ANYWARP_DPX3(__vi##pick##3_##type##_relu, T, bits, Element, max(pick(pick(x, y), z), 0)) \
  ANYWARP_DPX3(__viadd##pick##_##type##_relu, T, bits, Element, max(pick(sum, z), 0))

// These also say whether the first operand was picked.
#define ANYWARP_DPX_WHICH(pick, sign, T, Half)                                                \
  static ANYWARP_INLINE T __vib##pick##_##sign##32(T x, T y, bool* is_first) {                \
    *is_first = pick(x, y) == x;                                                              \
    return pick(x, y);                                                                        \
  }                                                                                           \
  static ANYWARP_INLINE unsigned int __vib##pick##_##sign##16x2(                              \
      unsigned int x, unsigned int y, bool* high_is_first, bool* low_is_first) {              \
    const unsigned int high = __vib##pick##_s32(Half(x >> 16), Half(y >> 16), high_is_first); \
    return high << 16 | (__vib##pick##_s32(Half(x), Half(y), low_is_first) & 0xffff);         \
  }

#define ANYWARP_DPX_FAMILY(pick)                                  \
  ANYWARP_DPX_SIGNED(pick, s32, int, 32, int)                     \
  ANYWARP_DPX_SIGNED(pick, s16x2, unsigned int, 16, short)        \
  ANYWARP_DPX_TYPE(pick, u32, unsigned int, 32, unsigned int)     \
  ANYWARP_DPX_TYPE(pick, u16x2, unsigned int, 16, unsigned short) \
  ANYWARP_DPX_WHICH(pick, s, int, (short))                        \
  ANYWARP_DPX_WHICH(pick, u, unsigned int, (unsigned short))

ANYWARP_DPX_FAMILY(min)
ANYWARP_DPX_FAMILY(max)

#undef ANYWARP_DPX_FAMILY
#undef ANYWARP_DPX_WHICH
#undef ANYWARP_DPX_SIGNED
#undef ANYWARP_DPX_TYPE
#undef ANYWARP_DPX3
#undef ANYWARP_DPX
