/* The built-in vector types, with the alignments of the CUDA programming guide, and dim3. */
#pragma once

/* Portable code tests this to learn whether the header has been read. */
#define __VECTOR_TYPES_H__

#include "host_defines.h"

#define ANYWARP_VECTOR4(name, T, alignment)  \
  typedef struct __align__(alignment) name { \
    T x, y, z, w;                            \
  } name;

#define ANYWARP_VECTORS(name, T)                              \
  typedef struct name##1 { T x; }                             \
  name##1;                                                    \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } \
  name##2;                                                    \
  typedef struct name##3 { T x, y, z; }                       \
  name##3;                                                    \
  ANYWARP_VECTOR4(name##4, T, sizeof(T) < 4 ? 4 * sizeof(T) : 16)

#define ANYWARP_WIDE_VECTORS(name, T) \
  ANYWARP_VECTORS(name, T)            \
  ANYWARP_VECTOR4(name##4_16a, T, 16) \
  ANYWARP_VECTOR4(name##4_32a, T, 32)

ANYWARP_VECTORS(char, signed char)
ANYWARP_VECTORS(uchar, unsigned char)
ANYWARP_VECTORS(short, short)
ANYWARP_VECTORS(ushort, unsigned short)
ANYWARP_VECTORS(int, int)
ANYWARP_VECTORS(uint, unsigned int)
ANYWARP_VECTORS(float, float)
ANYWARP_WIDE_VECTORS(long, long)
ANYWARP_WIDE_VECTORS(ulong, unsigned long)
ANYWARP_WIDE_VECTORS(longlong, long long)
ANYWARP_WIDE_VECTORS(ulonglong, unsigned long long)
ANYWARP_WIDE_VECTORS(double, double)

#undef ANYWARP_WIDE_VECTORS
#undef ANYWARP_VECTORS
#undef ANYWARP_VECTOR4

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  ANYWARP_INLINE constexpr dim3(unsigned int width = 1, unsigned int height = 1,
                                unsigned int depth = 1)
      : x(width), y(height), z(depth) {}
  ANYWARP_INLINE constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  ANYWARP_INLINE constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
