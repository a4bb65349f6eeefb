// What the 8-, 6- and 4-bit formats share. They are for storage, and have only conversions.
#pragma once

#include "../cuda_bf16.h"

namespace __anywarp {

ANYWARP_INLINE Unpacked unpack(__half_raw x) { return unpack_bits<5, 10>(x.x); }
ANYWARP_INLINE Unpacked unpack(__nv_bfloat16_raw x) { return unpack_bits<8, 7>(x.x); }
ANYWARP_INLINE Unpacked unpack(__half x) { return unpack_bits<5, 10>(__anywarp::bits(x)); }
ANYWARP_INLINE Unpacked unpack(__nv_bfloat16 x) { return unpack_bits<8, 7>(__anywarp::bits(x)); }

/// `kMost` is the largest finite number, `kNan` what a NaN becomes, and `kOverflow` what is too
/// large.
template <int kExponentBits, int kFractionBits, unsigned int kMost, unsigned int kNan = kMost,
          unsigned int kOverflow = kMost>
struct TinyFormat {
  static constexpr unsigned int kSign = 1U << (kExponentBits + kFractionBits);
  /// The bits that one number takes in a pack.
  static constexpr int kStride = kSign == 8 ? 4 : 8;

  static ANYWARP_INLINE unsigned char encode(const Unpacked& x, bool saturate = true,
                                             cudaRoundMode mode = cudaRoundNearest) {
    if (x.nan) return kNan;
    unsigned int bits = round_magnitude<kExponentBits, kFractionBits>(x, mode);
    if (bits > kMost || x.infinite) bits = saturate ? kMost : kOverflow;
    return static_cast<unsigned char>(x.negative ? kSign | bits : bits);
  }

  static ANYWARP_INLINE float decode(unsigned int bits) {
    const unsigned int magnitude = bits & (kSign - 1);
    if (magnitude <= kMost) return finite_to_float(unpack_bits<kExponentBits, kFractionBits>(bits));
    if (magnitude != kOverflow || kOverflow == kNan) return bits_as<float>(0x7FFFFFFF);
    return (bits & kSign) != 0 ? -__builtin_inff() : __builtin_inff();
  }
};

template <class Format>
ANYWARP_INLINE __half_raw decode_half(unsigned int bits) {
  return __float2half(Format::decode(bits));
}
template <class Format>
ANYWARP_INLINE __half2_raw decode_half2(unsigned int bits) {
  return {decode_half<Format>(bits).x, decode_half<Format>(bits >> Format::kStride).x};
}

// The two numbers of each kind of pair.
template <class Pair>
ANYWARP_INLINE Unpacked unpack_part(Pair pair, bool high) {
  return __anywarp::unpack(high ? pair.y : pair.x);
}
ANYWARP_INLINE Unpacked unpack_part(__half2_raw pair, bool high) {
  return __anywarp::unpack(__half_raw{high ? pair.y : pair.x});
}
ANYWARP_INLINE Unpacked unpack_part(__nv_bfloat162_raw pair, bool high) {
  return __anywarp::unpack(__nv_bfloat16_raw{high ? pair.y : pair.x});
}

template <class Format, class Pair, class... Options>
ANYWARP_INLINE unsigned short encode_pair(Pair pair, Options... options) {
  return static_cast<unsigned short>(
      Format::encode(__anywarp::unpack_part(pair, true), options...) << Format::kStride |
      Format::encode(__anywarp::unpack_part(pair, false), options...));
}

template <class Format>
struct Tiny {
  unsigned char __x;

  Tiny() = default;
#define ANYWARP_FROM(Number) \
  ANYWARP_INLINE explicit Tiny(Number x) : __x(Format::encode(__anywarp::unpack(x))) {}
#define ANYWARP_INTEGER(Integer)                                    \
  ANYWARP_FROM(Integer)                                             \
  ANYWARP_INLINE explicit operator Integer() const {                \
    return to_integer<Integer>(Format::decode(__x), cudaRoundZero); \
  }
  // clang-format off
  ANYWARP_FROM(__half) ANYWARP_FROM(__nv_bfloat16) ANYWARP_FROM(float) ANYWARP_FROM(double)
  ANYWARP_INTEGER(char) ANYWARP_INTEGER(signed char) ANYWARP_INTEGER(unsigned char)
  ANYWARP_INTEGER(short) ANYWARP_INTEGER(unsigned short)
  ANYWARP_INTEGER(int) ANYWARP_INTEGER(unsigned int)
  ANYWARP_INTEGER(long) ANYWARP_INTEGER(unsigned long)
  ANYWARP_INTEGER(long long) ANYWARP_INTEGER(unsigned long long)
#undef ANYWARP_INTEGER
#undef ANYWARP_FROM

  ANYWARP_INLINE explicit operator float() const { return Format::decode(__x); }
  // clang-format on
  ANYWARP_INLINE explicit operator double() const { return Format::decode(__x); }
  ANYWARP_INLINE explicit operator bool() const { return Format::decode(__x) != 0; }
  ANYWARP_INLINE explicit operator __half() const { return decode_half<Format>(__x); }
  ANYWARP_INLINE explicit operator __nv_bfloat16() const {
    return __float2bfloat16(Format::decode(__x));
  }
};

template <class Format, class Storage>
struct Tiny2 {
  Storage __x;

  Tiny2() = default;
  ANYWARP_INLINE explicit Tiny2(__half2 x) : __x(encode_pair<Format>(x)) {}
  ANYWARP_INLINE explicit Tiny2(__nv_bfloat162 x) : __x(encode_pair<Format>(x)) {}
  ANYWARP_INLINE explicit Tiny2(float2 x) : __x(encode_pair<Format>(x)) {}
  ANYWARP_INLINE explicit Tiny2(double2 x) : __x(encode_pair<Format>(x)) {}
  ANYWARP_INLINE explicit operator float2() const {
    return {Format::decode(__x), Format::decode(__x >> Format::kStride)};
  }
  ANYWARP_INLINE explicit operator __half2() const { return decode_half2<Format>(__x); }
  ANYWARP_INLINE explicit operator __nv_bfloat162() const {
    return __float22bfloat162_rn(static_cast<float2>(*this));
  }
};

template <class Format, class Storage>
struct Tiny4 {
  Storage __x;

  Tiny4() = default;
  ANYWARP_INLINE explicit Tiny4(__half2 low, __half2 high) : __x(join(low, high)) {}
  ANYWARP_INLINE explicit Tiny4(__nv_bfloat162 low, __nv_bfloat162 high) : __x(join(low, high)) {}
  ANYWARP_INLINE explicit Tiny4(float4 x) : __x(join<float2>({x.x, x.y}, {x.z, x.w})) {}
  ANYWARP_INLINE explicit Tiny4(double4 x) : __x(join<double2>({x.x, x.y}, {x.z, x.w})) {}
  ANYWARP_INLINE explicit Tiny4(double4_16a x) : __x(join<double2>({x.x, x.y}, {x.z, x.w})) {}
  ANYWARP_INLINE explicit Tiny4(double4_32a x) : __x(join<double2>({x.x, x.y}, {x.z, x.w})) {}
  ANYWARP_INLINE explicit operator float4() const { return {at(0), at(1), at(2), at(3)}; }

 private:
  ANYWARP_INLINE float at(int index) const {
    return Format::decode(__x >> index * Format::kStride);
  }
  template <class Pair>
  static ANYWARP_INLINE Storage join(Pair low, Pair high) {
    return static_cast<Storage>((0U + encode_pair<Format>(high)) << 2 * Format::kStride |
                                encode_pair<Format>(low));
  }
};

}  // namespace __anywarp

/// The structs of one, two and four numbers.
#define ANYWARP_TINY_TYPES(family, name, Format)                                            \
  struct __nv_##family##_##name : __anywarp::Tiny<Format> {                                 \
    using Tiny::Tiny;                                                                       \
  };                                                                                        \
  struct __nv_##family##x2_##name : __anywarp::Tiny2<Format, __nv_##family##x2_storage_t> { \
    using Tiny2::Tiny2;                                                                     \
  };                                                                                        \
  struct __nv_##family##x4_##name : __anywarp::Tiny4<Format, __nv_##family##x4_storage_t> { \
    using Tiny4::Tiny4;                                                                     \
  };

/// Calls `each` with the names and types of a source of conversions and of its pair.
#define ANYWARP_TINY_SOURCES(each)                                          \
  each(float, float, float2, float2) each(double, double, double2, double2) \
      each(halfraw, __half_raw, halfraw2, __half2_raw)                      \
          each(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw)
