// The SIMD intrinsics, which treat a word as two 16-bit or four 8-bit elements.
#pragma once

#include "../host_defines.h"

namespace __anywarp {

ANYWARP_DEVICE_INLINE int element(unsigned int word, int shift, int bits, bool is_signed) {
  const unsigned int top = word << (32 - bits - shift);
  return is_signed ? static_cast<int>(top) >> (32 - bits) : static_cast<int>(top >> (32 - bits));
}
ANYWARP_DEVICE_INLINE unsigned int place(int value, int shift, int bits) {
  return (value & ((1U << bits) - 1)) << shift;
}
ANYWARP_DEVICE_INLINE int saturate(int value, int bits, bool is_signed) {
  const int lowest = is_signed ? -(1 << (bits - 1)) : 0, highest = lowest + (1 << bits) - 1;
  return value < lowest ? lowest : value > highest ? highest : value;
}
ANYWARP_DEVICE_INLINE int distance(int x, int y) { return x < y ? y - x : x - y; }

}  // namespace __anywarp

// `term` sees the elements x and y, where they lie (shift) and their size (bits).
#define ANYWARP_SUM_OF_ELEMENTS(name, size, is_signed, term)                              \
  static ANYWARP_DEVICE_INLINE unsigned int name(unsigned int left, unsigned int right) { \
    const int bits = size;                                                                \
    unsigned int sum = 0;                                                                 \
    for (int shift = 0; shift < 32; shift += bits) {                                      \
      const int x = __anywarp::element(left, shift, bits, is_signed);                     \
      const int y = __anywarp::element(right, shift, bits, is_signed);                    \
      sum += __anywarp::term;                                                             \
    }                                                                                     \
    return sum;                                                                           \
  }
#define ANYWARP_SUM(name, is_signed, term)              \
  ANYWARP_SUM_OF_ELEMENTS(name##2, 16, is_signed, term) \
  ANYWARP_SUM_OF_ELEMENTS(name##4, 8, is_signed, term)
#define ANYWARP_EACH(name, is_signed, result) \
  ANYWARP_SUM(name, is_signed, place(result, shift, bits))
#define ANYWARP_EACH_SIGN(name, result) \
  ANYWARP_EACH(name##s, true, result)   \
  ANYWARP_EACH(name##u, false, result)
#define ANYWARP_COMPARISON(name, is_signed, test) \
  ANYWARP_EACH(__vset##name, is_signed, test)     \
  ANYWARP_EACH(__vcmp##name, is_signed, -(test))
#define ANYWARP_ORDER(name, test)         \
  ANYWARP_COMPARISON(name##s, true, test) \
  ANYWARP_COMPARISON(name##u, false, test)
#define ANYWARP_UNARY(name, result) \
  static ANYWARP_DEVICE_INLINE unsigned int name(unsigned int word) { return result; }

ANYWARP_EACH(__vadd, false, x + y)
ANYWARP_EACH(__vsub, false, x - y)
ANYWARP_EACH(__vaddss, true, __anywarp::saturate(x + y, bits, true))
ANYWARP_EACH(__vaddus, false, __anywarp::saturate(x + y, bits, false))
ANYWARP_EACH(__vsubss, true, __anywarp::saturate(x - y, bits, true))
ANYWARP_EACH(__vsubus, false, __anywarp::saturate(x - y, bits, false))
ANYWARP_EACH(__vhaddu, false, (x + y) >> 1)
ANYWARP_EACH_SIGN(__vavg, (x + y + (x + y >= 0)) >> 1)
ANYWARP_EACH_SIGN(__vabsdiff, __anywarp::distance(x, y))
ANYWARP_EACH_SIGN(__vmin, x < y ? x : y)
ANYWARP_EACH_SIGN(__vmax, x < y ? y : x)
ANYWARP_SUM(__vsads, true, distance(x, y))
ANYWARP_SUM(__vsadu, false, distance(x, y))
ANYWARP_COMPARISON(eq, false, x == y)
ANYWARP_COMPARISON(ne, false, x != y)
ANYWARP_ORDER(lt, x < y)
ANYWARP_ORDER(le, x <= y)
ANYWARP_ORDER(gt, x > y)
ANYWARP_ORDER(ge, x >= y)
ANYWARP_UNARY(__vneg2, __vsub2(0, word))
ANYWARP_UNARY(__vneg4, __vsub4(0, word))
ANYWARP_UNARY(__vnegss2, __vsubss2(0, word))
ANYWARP_UNARY(__vnegss4, __vsubss4(0, word))
ANYWARP_UNARY(__vabs2, __vabsdiffs2(word, 0))
ANYWARP_UNARY(__vabs4, __vabsdiffs4(word, 0))
ANYWARP_UNARY(__vabsss2, __vmaxs2(word, __vnegss2(word)))
ANYWARP_UNARY(__vabsss4, __vmaxs4(word, __vnegss4(word)))

#undef ANYWARP_UNARY
#undef ANYWARP_ORDER
#undef ANYWARP_COMPARISON
#undef ANYWARP_EACH_SIGN
#undef ANYWARP_EACH
#undef ANYWARP_SUM
#undef ANYWARP_SUM_OF_ELEMENTS
