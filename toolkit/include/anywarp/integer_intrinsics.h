// The integer intrinsics: bit counts, permutes, wide and narrow products, and dot products.
#pragma once

#include "../vector_types.h"

#define ANYWARP_INTRINSIC static ANYWARP_DEVICE_INLINE

ANYWARP_INTRINSIC unsigned int __brev(unsigned int x) { return __builtin_bitreverse32(x); }
ANYWARP_INTRINSIC unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}
ANYWARP_INTRINSIC int __clz(int x) { return __builtin_clzg(static_cast<unsigned int>(x), 32); }
ANYWARP_INTRINSIC int __clzll(long long x) {
  return __builtin_clzg(static_cast<unsigned long long>(x), 64);
}
ANYWARP_INTRINSIC int __ffs(int x) { return __builtin_ffs(x); }
ANYWARP_INTRINSIC int __ffsll(long long x) { return __builtin_ffsll(x); }
ANYWARP_INTRINSIC int __popc(unsigned int x) { return __builtin_popcount(x); }
ANYWARP_INTRINSIC int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
ANYWARP_INTRINSIC unsigned int __fns(unsigned int mask, unsigned int base, int offset) {
  return __nvvm_fns(mask, base, offset);
}

// The top bit of each selector would make prmt replicate the byte's sign.
ANYWARP_INTRINSIC unsigned int __byte_perm(unsigned int x, unsigned int y, unsigned int selectors) {
  return __nvvm_prmt(x, y, selectors & 0x7777);
}
ANYWARP_INLINE unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
ANYWARP_INLINE unsigned int __nv_bswap32(unsigned int x) { return __builtin_bswap32(x); }
ANYWARP_INLINE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

ANYWARP_INTRINSIC unsigned int __funnelshift_l(unsigned int low, unsigned int high,
                                               unsigned int shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
ANYWARP_INTRINSIC unsigned int __funnelshift_r(unsigned int low, unsigned int high,
                                               unsigned int shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
ANYWARP_INTRINSIC unsigned int __funnelshift_lc(unsigned int low, unsigned int high,
                                                unsigned int shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
ANYWARP_INTRINSIC unsigned int __funnelshift_rc(unsigned int low, unsigned int high,
                                                unsigned int shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

// Averages, rounded down or up, whose sum cannot overflow.
ANYWARP_INTRINSIC int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
ANYWARP_INTRINSIC int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
ANYWARP_INTRINSIC unsigned int __uhadd(unsigned int x, unsigned int y) {
  return (x & y) + ((x ^ y) >> 1);
}
ANYWARP_INTRINSIC unsigned int __urhadd(unsigned int x, unsigned int y) {
  return (x | y) - ((x ^ y) >> 1);
}

ANYWARP_INTRINSIC int __mul24(int x, int y) { return __nvvm_mul24_i(x, y); }
ANYWARP_INTRINSIC unsigned int __umul24(unsigned int x, unsigned int y) {
  return __nvvm_mul24_ui(x, y);
}
ANYWARP_INTRINSIC int __mulhi(int x, int y) { return __nvvm_mulhi_i(x, y); }
ANYWARP_INTRINSIC unsigned int __umulhi(unsigned int x, unsigned int y) {
  return __nvvm_mulhi_ui(x, y);
}
ANYWARP_INTRINSIC long long __mul64hi(long long x, long long y) { return __nvvm_mulhi_ll(x, y); }
ANYWARP_INTRINSIC unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __nvvm_mulhi_ull(x, y);
}
ANYWARP_INTRINSIC unsigned int __sad(int x, int y, unsigned int sum) {
  return __nvvm_sad_i(x, y, sum);
}
ANYWARP_INTRINSIC unsigned int __usad(unsigned int x, unsigned int y, unsigned int sum) {
  return __nvvm_sad_ui(x, y, sum);
}

#if !defined(__CUDA_ARCH__) || ANYWARP_ARCH >= 610
#define ANYWARP_DOT_PRODUCT(name, instruction, T, Left, Right)            \
  ANYWARP_INTRINSIC T name(T x, T y, T sum) {                             \
    asm(instruction " %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y));     \
    return sum;                                                           \
  }                                                                       \
  ANYWARP_INTRINSIC T name(Left x, Right y, T sum) {                      \
    return name(__builtin_bit_cast(T, x), __builtin_bit_cast(T, y), sum); \
  }

ANYWARP_DOT_PRODUCT(__dp4a, "dp4a.s32.s32", int, char4, char4)
ANYWARP_DOT_PRODUCT(__dp4a, "dp4a.u32.u32", unsigned int, uchar4, uchar4)
ANYWARP_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.s32.s32", int, short2, char4)
ANYWARP_DOT_PRODUCT(__dp2a_lo, "dp2a.lo.u32.u32", unsigned int, ushort2, uchar4)
ANYWARP_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.s32.s32", int, short2, char4)
ANYWARP_DOT_PRODUCT(__dp2a_hi, "dp2a.hi.u32.u32", unsigned int, ushort2, uchar4)
#undef ANYWARP_DOT_PRODUCT
#endif

#undef ANYWARP_INTRINSIC
