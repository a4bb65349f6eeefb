/* The make_ functions of the built-in vector types. */
#pragma once

/* Portable code tests this to learn whether the header has been read. */
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define ANYWARP_MAKE4(name, T)                          \
  ANYWARP_INLINE name make_##name(T x, T y, T z, T w) { \
    name vector = {x, y, z, w};                         \
    return vector;                                      \
  }

#define ANYWARP_MAKE(name, T)                            \
  ANYWARP_INLINE name##1 make_##name##1(T x) {           \
    name##1 vector = {x};                                \
    return vector;                                       \
  }                                                      \
  ANYWARP_INLINE name##2 make_##name##2(T x, T y) {      \
    name##2 vector = {x, y};                             \
    return vector;                                       \
  }                                                      \
  ANYWARP_INLINE name##3 make_##name##3(T x, T y, T z) { \
    name##3 vector = {x, y, z};                          \
    return vector;                                       \
  }                                                      \
  ANYWARP_MAKE4(name##4, T)

#define ANYWARP_MAKE_WIDE(name, T) \
  ANYWARP_MAKE(name, T)            \
  ANYWARP_MAKE4(name##4_16a, T)    \
  ANYWARP_MAKE4(name##4_32a, T)

ANYWARP_MAKE(char, signed char)
ANYWARP_MAKE(uchar, unsigned char)
ANYWARP_MAKE(short, short)
ANYWARP_MAKE(ushort, unsigned short)
ANYWARP_MAKE(int, int)
ANYWARP_MAKE(uint, unsigned int)
ANYWARP_MAKE(float, float)
ANYWARP_MAKE_WIDE(long, long)
ANYWARP_MAKE_WIDE(ulong, unsigned long)
ANYWARP_MAKE_WIDE(longlong, long long)
ANYWARP_MAKE_WIDE(ulonglong, unsigned long long)
ANYWARP_MAKE_WIDE(double, double)

#undef ANYWARP_MAKE_WIDE
#undef ANYWARP_MAKE
#undef ANYWARP_MAKE4
