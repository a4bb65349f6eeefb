// min and max, for host and device. Mixed arguments convert as they do in arithmetic.
#pragma once

#include "../host_defines.h"

#define ANYWARP_ORDERED(min, max, Result, Left, Right)              \
  static ANYWARP_INLINE Result min(Left x, Right y) {               \
    return static_cast<Result>(y) < static_cast<Result>(x) ? y : x; \
  }                                                                 \
  static ANYWARP_INLINE Result max(Left x, Right y) {               \
    return static_cast<Result>(x) < static_cast<Result>(y) ? y : x; \
  }

#define ANYWARP_INTEGER_MIN_MAX(T)                              \
  ANYWARP_ORDERED(min, max, T, T, T)                            \
  ANYWARP_ORDERED(min, max, unsigned T, unsigned T, unsigned T) \
  ANYWARP_ORDERED(min, max, unsigned T, unsigned T, T)          \
  ANYWARP_ORDERED(min, max, unsigned T, T, unsigned T)

ANYWARP_INTEGER_MIN_MAX(int)
ANYWARP_INTEGER_MIN_MAX(long)
ANYWARP_INTEGER_MIN_MAX(long long)
ANYWARP_ORDERED(umin, umax, unsigned int, unsigned int, unsigned int)
ANYWARP_ORDERED(llmin, llmax, long long, long long, long long)
ANYWARP_ORDERED(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)

#define ANYWARP_FLOAT_MIN_MAX(Result, Left, Right, suffix)                                   \
  static ANYWARP_INLINE Result min(Left x, Right y) { return __builtin_fmin##suffix(x, y); } \
  static ANYWARP_INLINE Result max(Left x, Right y) { return __builtin_fmax##suffix(x, y); }

ANYWARP_FLOAT_MIN_MAX(float, float, float, f)
ANYWARP_FLOAT_MIN_MAX(double, double, double, )
ANYWARP_FLOAT_MIN_MAX(double, float, double, )
ANYWARP_FLOAT_MIN_MAX(double, double, float, )

#undef ANYWARP_FLOAT_MIN_MAX
#undef ANYWARP_INTEGER_MIN_MAX
#undef ANYWARP_ORDERED
