// libdevice's integer and half functions, for libNVVM. CUDA source has them in its headers.
#include "common.h"

using anywarp::math::Bits32;
using anywarp::math::Bits64;

#define EXTREMES(prefix, T)                                       \
  INLINE T __nv_##prefix##min(T x, T y) { return x < y ? x : y; } \
  INLINE T __nv_##prefix##max(T x, T y) { return x < y ? y : x; }

EXTREMES(, int)
EXTREMES(u, Bits32)
EXTREMES(ll, long long)
EXTREMES(ull, Bits64)

INLINE int __nv_abs(int x) { return __builtin_elementwise_abs(x); }
INLINE long long __nv_llabs(long long x) { return __builtin_elementwise_abs(x); }
INLINE int __nv_brev(int x) { return __builtin_bitreverse32(x); }
INLINE long long __nv_brevll(long long x) { return __builtin_bitreverse64(x); }
INLINE int __nv_byte_perm(int x, int y, int selectors) {
  return __nvvm_prmt(x, y, selectors & 0x7777);
}
INLINE int __nv_clz(int x) { return __builtin_clzg(static_cast<Bits32>(x), 32); }
INLINE int __nv_clzll(long long x) { return __builtin_clzg(static_cast<Bits64>(x), 64); }
INLINE int __nv_ffs(int x) { return __builtin_ffs(x); }
INLINE int __nv_ffsll(long long x) { return __builtin_ffsll(x); }
INLINE int __nv_popc(unsigned x) { return __builtin_popcount(x); }
INLINE int __nv_popcll(unsigned long long x) { return __builtin_popcountll(x); }
INLINE int __nv_hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
INLINE int __nv_rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
INLINE int __nv_uhadd(Bits32 x, Bits32 y) { return (x & y) + ((x ^ y) >> 1); }
INLINE Bits32 __nv_urhadd(Bits32 x, Bits32 y) { return (x | y) - ((x ^ y) >> 1); }
INLINE int __nv_mul24(int x, int y) { return __nvvm_mul24_i(x, y); }
INLINE Bits32 __nv_umul24(Bits32 x, Bits32 y) { return __nvvm_mul24_ui(x, y); }
INLINE int __nv_mulhi(int x, int y) { return __nvvm_mulhi_i(x, y); }
INLINE Bits32 __nv_umulhi(Bits32 x, Bits32 y) { return __nvvm_mulhi_ui(x, y); }
INLINE long long __nv_mul64hi(long long x, long long y) { return __nvvm_mulhi_ll(x, y); }
INLINE Bits64 __nv_umul64hi(Bits64 x, Bits64 y) { return __nvvm_mulhi_ull(x, y); }
INLINE int __nv_sad(int x, int y, int sum) { return __nvvm_sad_i(x, y, sum); }
INLINE Bits32 __nv_usad(Bits32 x, Bits32 y, Bits32 sum) { return __nvvm_sad_ui(x, y, sum); }

INLINE unsigned short __nv_float2half_rn(float x) {
  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(x));
}
INLINE float __nv_half2float(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
