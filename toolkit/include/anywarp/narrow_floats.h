// Conversions in software between C++'s numbers and binary formats of up to 16 bits.
#pragma once

#include "../host_defines.h"
#include "round_mode.h"

namespace __anywarp {

template <class To, class From>
ANYWARP_INLINE To bits_as(From from) {
  return __builtin_bit_cast(To, from);
}

/// The exact value `significand` * 2^`exponent`, unless it is a NaN or infinite.
struct Unpacked {
  bool negative, nan, infinite;
  unsigned long long significand;
  int exponent;
};

template <int kExponentBits, int kFractionBits>
ANYWARP_INLINE Unpacked unpack_bits(unsigned long long bits) {
  const int top = (1 << kExponentBits) - 1, field = static_cast<int>(bits >> kFractionBits) & top;
  const unsigned long long one = 1ULL << kFractionBits, fraction = bits & (one - 1);
  return {(bits >> (kExponentBits + kFractionBits) & 1) != 0, field == top && fraction != 0,
          field == top && fraction == 0, field == 0 ? fraction : one | fraction,
          (field == 0 ? 1 : field) - top / 2 - kFractionBits};
}

ANYWARP_INLINE Unpacked unpack(float x) { return unpack_bits<8, 23>(bits_as<unsigned int>(x)); }
ANYWARP_INLINE Unpacked unpack(double x) {
  return unpack_bits<11, 52>(bits_as<unsigned long long>(x));
}
template <class Integer>
ANYWARP_INLINE Unpacked unpack(Integer x) {
  const bool negative = x != 0 && !(x > 0);
  const unsigned long long bits = static_cast<unsigned long long>(x);
  return {negative, false, false, negative ? 0 - bits : bits, 0};
}

ANYWARP_INLINE bool rounds_away(const Unpacked& x, cudaRoundMode mode) {
  return mode == (x.negative ? cudaRoundMinInf : cudaRoundPosInf);
}

/// The bits of a finite number's magnitude, as if the exponent's field had no end.
template <int kExponentBits, int kFractionBits>
ANYWARP_INLINE unsigned int round_magnitude(const Unpacked& x, cudaRoundMode mode) {
  if (x.significand == 0) return 0;
  const int lowest = 2 - (1 << (kExponentBits - 1));
  const int leading = 63 - __builtin_clzll(x.significand) + x.exponent;
  const int exponent = leading < lowest ? lowest : leading;
  const unsigned int field = static_cast<unsigned int>(exponent - lowest) << kFractionBits;
  const int excess = exponent - kFractionBits - x.exponent;
  if (excess <= 0) return field + static_cast<unsigned int>(x.significand << -excess);
  const int shift = excess < 63 ? excess : 63;
  const unsigned long long tie = 1ULL << (shift - 1), rest = x.significand & (2 * tie - 1);
  const unsigned int below = field + static_cast<unsigned int>(x.significand >> shift);
  const bool up =
      mode == cudaRoundNearest ? rest + (below & 1) > tie : rest != 0 && rounds_away(x, mode);
  return below + (up ? 1 : 0);
}

/// To a 16-bit format that has infinities. Every NaN becomes 0x7FFF, as on a GPU.
template <int kExponentBits>
ANYWARP_INLINE unsigned short round_to_16_bits(const Unpacked& x, cudaRoundMode mode) {
  const unsigned int infinity = 0x8000 - (0x8000 >> kExponentBits);
  unsigned int bits = round_magnitude<kExponentBits, 15 - kExponentBits>(x, mode);
  if (bits >= infinity) {
    bits = x.infinite || mode == cudaRoundNearest || rounds_away(x, mode) ? infinity : infinity - 1;
  }
  return static_cast<unsigned short>(x.nan ? 0x7FFF : x.negative ? 0x8000 | bits : bits);
}

/// Of a format whose numbers are all normal as floats.
ANYWARP_INLINE float finite_to_float(const Unpacked& x) {
  const float magnitude = static_cast<float>(static_cast<int>(x.significand)) *
                          bits_as<float>((x.exponent + 127) << 23);
  return x.negative ? -magnitude : magnitude;
}

/// Saturates. A NaN gives 0, or only the top bit of 64, as on a GPU.
template <class Integer>
ANYWARP_INLINE Integer to_integer(float x, cudaRoundMode mode) {
  const int bits = 8 * sizeof(Integer);
  const bool is_signed = !(static_cast<Integer>(-1) > 0);
  const Integer top_bit = static_cast<Integer>(1ULL << (bits - 1));
  const Integer least = is_signed ? top_bit : 0, most = static_cast<Integer>(~least);
  const float whole = mode == cudaRoundNearest  ? __builtin_rintf(x)
                      : mode == cudaRoundZero   ? __builtin_truncf(x)
                      : mode == cudaRoundPosInf ? __builtin_ceilf(x)
                                                : __builtin_floorf(x);
  if (__builtin_isnan(x)) return bits == 64 ? top_bit : 0;
  if (whole >= static_cast<float>(most)) return most;
  return whole <= static_cast<float>(least) ? least : static_cast<Integer>(whole);
}

/// a * b + c for floats of at most 11 bits. An inexact sum is made odd, so that rounding it again
/// gives what one rounding would.
ANYWARP_INLINE double fma_rounded_to_odd(double a, double b, double c) {
  const double product = a * b, sum = product + c, part = sum - product;
  const double error = (product - (sum - part)) + (c - part);
  const long long bits = bits_as<long long>(sum);
  if (!(error < 0 || error > 0) || (bits & 1) != 0) return sum;
  return bits_as<double>((error < 0) == (sum < 0) ? bits + 1 : bits - 1);
}

}  // namespace __anywarp
