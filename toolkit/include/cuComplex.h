/* Complex numbers as float2 and double2, for C and C++ on host and device. */
#pragma once

/* Portable code tests this to learn whether the header has been read. */
#define CU_COMPLEX_H_

#include <math.h>

#include "host_defines.h"
#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define ANYWARP_COMPLEX(C, T, f)                                                    \
  ANYWARP_INLINE C make_##C(T real, T imaginary) {                                  \
    C z;                                                                            \
    z.x = real;                                                                     \
    z.y = imaginary;                                                                \
    return z;                                                                       \
  }                                                                                 \
  ANYWARP_INLINE T cuCreal##f(C z) { return z.x; }                                  \
  ANYWARP_INLINE T cuCimag##f(C z) { return z.y; }                                  \
  ANYWARP_INLINE T cuCabs##f(C z) { return hypot##f(z.x, z.y); }                    \
  ANYWARP_INLINE C cuConj##f(C z) { return make_##C(z.x, -z.y); }                   \
  ANYWARP_INLINE C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }   \
  ANYWARP_INLINE C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }   \
  ANYWARP_INLINE C cuCmul##f(C a, C b) {                                            \
    return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                  \
  }                                                                                 \
  ANYWARP_INLINE C cuCfma##f(C a, C b, C c) {                                       \
    return make_##C(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);      \
  }                                                                                 \
  /* The divisor is brought near 1 first, so that its square cannot overflow. */    \
  ANYWARP_INLINE C cuCdiv##f(C a, C b) {                                            \
    const T size = fmax##f(fabs##f(b.x), fabs##f(b.y));                             \
    const C unit = make_##C(b.x / size, b.y / size);                                \
    const C product = cuCmul##f(make_##C(a.x / size, a.y / size), cuConj##f(unit)); \
    const T square = unit.x * unit.x + unit.y * unit.y;                             \
    return make_##C(product.x / square, product.y / square);                        \
  }

ANYWARP_COMPLEX(cuFloatComplex, float, f)
ANYWARP_COMPLEX(cuDoubleComplex, double, )
#undef ANYWARP_COMPLEX

ANYWARP_INLINE cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
ANYWARP_INLINE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
ANYWARP_INLINE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}
