// The operations on the bits of half and bfloat16 from which float16.inc builds the rest. They are
// instructions where the architecture has them, and software with the same results elsewhere.
#pragma once

#include "narrow_floats.h"

// An operation takes one number in an unsigned short, or two in an unsigned int.
#define ANYWARP_PTX_2(name, Bits, kind, instruction)                  \
  static ANYWARP_INLINE Bits name(Bits a, Bits b) {                   \
    asm(instruction " %0, %1, %2;" : "=" kind(a) : kind(a), kind(b)); \
    return a;                                                         \
  }
#define ANYWARP_PTX_3(name, Bits, kind, instruction)                               \
  static ANYWARP_INLINE Bits name(Bits a, Bits b, Bits c) {                        \
    asm(instruction " %0, %1, %2, %3;" : "=" kind(a) : kind(a), kind(b), kind(c)); \
    return a;                                                                      \
  }
#define ANYWARP_PTX(operands, name, instruction)                 \
  ANYWARP_PTX_##operands(name, unsigned short, "h", instruction) \
      ANYWARP_PTX_##operands(name, unsigned int, "r", instruction "x2")

#define ANYWARP_ON_PAIRS(name)                                 \
  static ANYWARP_INLINE Pair name(Pair a, Pair b) {            \
    return join(name(low(a), low(b)), name(high(a), high(b))); \
  }
// A float has over twice the digits, so rounding its result again changes nothing.
#define ANYWARP_THROUGH_FLOAT(name, operation)                              \
  static ANYWARP_INLINE One name(One a, One b) {                            \
    return Format::from(Format::to_float(a) operation Format::to_float(b)); \
  }                                                                         \
  ANYWARP_ON_PAIRS(name)

namespace __anywarp {

template <class Format, int kExponentBits>
struct Float16 {
  using One = unsigned short;
  using Pair = unsigned int;

  static ANYWARP_INLINE One low(Pair pair) { return static_cast<One>(pair); }
  static ANYWARP_INLINE One high(Pair pair) { return static_cast<One>(pair >> 16); }
  static ANYWARP_INLINE Pair join(One low, One high) { return static_cast<Pair>(high) << 16 | low; }

  template <class Number>
  static ANYWARP_INLINE One in_software(Number x, cudaRoundMode mode = cudaRoundNearest) {
    return round_to_16_bits<kExponentBits>(unpack(x), mode);
  }
  static ANYWARP_INLINE Pair from_floats(float low, float high) {
    return join(Format::from(low), Format::from(high));
  }

  static ANYWARP_INLINE bool is_nan(One a) { return (a & 0x7FFF) > Format::kInfinity; }
  static ANYWARP_INLINE One neg(One a) { return is_nan(a) ? One{0x7FFF} : low(a ^ 0x8000U); }
  static ANYWARP_INLINE One abs(One a) { return is_nan(a) ? One{0x7FFF} : low(a & 0x7FFFU); }
  static ANYWARP_INLINE One saturate(One a) {
    return a > Format::kInfinity ? One{0} : a > Format::kOne ? One{Format::kOne} : a;
  }
  static ANYWARP_INLINE One relu(One a) { return is_nan(a) ? One{0x7FFF} : a >> 15 ? One{0} : a; }

  ANYWARP_THROUGH_FLOAT(add, +)
  ANYWARP_THROUGH_FLOAT(sub, -)
  ANYWARP_THROUGH_FLOAT(mul, *)
  ANYWARP_THROUGH_FLOAT(add_rn, +)
  ANYWARP_THROUGH_FLOAT(sub_rn, -)
  ANYWARP_THROUGH_FLOAT(mul_rn, *)
  ANYWARP_THROUGH_FLOAT(div, /)

  static ANYWARP_INLINE One fma(One a, One b, One c) {
    return in_software(
        fma_rounded_to_odd(Format::to_float(a), Format::to_float(b), Format::to_float(c)));
  }
  static ANYWARP_INLINE Pair fma(Pair a, Pair b, Pair c) {
    return join(fma(low(a), low(b), low(c)), fma(high(a), high(b), high(c)));
  }

  /// Rises with the value, and is less for -0 than for +0.
  static ANYWARP_INLINE int order(One a) { return a >> 15 ? 0x7FFF - a : a; }
  static ANYWARP_INLINE One unless_nan(One a, One b, One result) {
    return is_nan(a) ? (is_nan(b) ? One{0x7FFF} : b) : is_nan(b) ? a : result;
  }
  static ANYWARP_INLINE One max(One a, One b) {
    return unless_nan(a, b, order(a) < order(b) ? b : a);
  }
  static ANYWARP_INLINE One min(One a, One b) {
    return unless_nan(a, b, order(a) < order(b) ? a : b);
  }
  static ANYWARP_INLINE One max_nan(One a, One b) {
    return is_nan(a) || is_nan(b) ? One{0x7FFF} : max(a, b);
  }
  static ANYWARP_INLINE One min_nan(One a, One b) {
    return is_nan(a) || is_nan(b) ? One{0x7FFF} : min(a, b);
  }
  ANYWARP_ON_PAIRS(max)
  ANYWARP_ON_PAIRS(min)
  ANYWARP_ON_PAIRS(max_nan)
  ANYWARP_ON_PAIRS(min_nan)
};

#define ANYWARP_SINCE_SM_80(type)                                                \
  ANYWARP_PTX(2, max, "max." type)                                               \
  ANYWARP_PTX(2, min, "min." type)                                               \
  ANYWARP_PTX(2, max_nan, "max.NaN." type)                                       \
  ANYWARP_PTX(2, min_nan, "min.NaN." type)                                       \
  static ANYWARP_INLINE Pair from_floats(float low, float high) {                \
    Pair pair;                                                                   \
    asm("cvt.rn." type "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low)); \
    return pair;                                                                 \
  }

struct Half : Float16<Half, 5> {
  static constexpr One kOne = 0x3C00, kInfinity = 0x7C00;

#if ANYWARP_ARCH
  static ANYWARP_INLINE float to_float(One a) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(a));
    return x;
  }
  static ANYWARP_INLINE One from(double x) {
    One a;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(a) : "d"(x));
    return a;
  }
  /// An integer that a float cannot hold overflows a half anyway.
  template <class Number>
  static ANYWARP_INLINE One from(Number number, cudaRoundMode mode = cudaRoundNearest) {
    const float x = static_cast<float>(number);
    One a;
    switch (mode) {
      case cudaRoundNearest:
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(a) : "f"(x));
        return a;
      case cudaRoundZero:
        asm("cvt.rz.f16.f32 %0, %1;" : "=h"(a) : "f"(x));
        return a;
      case cudaRoundPosInf:
        asm("cvt.rp.f16.f32 %0, %1;" : "=h"(a) : "f"(x));
        return a;
      default:
        asm("cvt.rm.f16.f32 %0, %1;" : "=h"(a) : "f"(x));
        return a;
    }
  }
#else
  static ANYWARP_INLINE float to_float(One a) {
    const Unpacked x = unpack_bits<5, 10>(a);
    if (x.infinite) return x.negative ? -__builtin_inff() : __builtin_inff();
    return x.nan ? bits_as<float>(0x7FFFFFFF) : finite_to_float(x);
  }
  template <class Number>
  static ANYWARP_INLINE One from(Number x, cudaRoundMode mode = cudaRoundNearest) {
    return in_software(x, mode);
  }
#endif

#if ANYWARP_ARCH >= 530
  ANYWARP_PTX(2, add, "add.f16")
  ANYWARP_PTX(2, sub, "sub.f16")
  ANYWARP_PTX(2, mul, "mul.f16")
  ANYWARP_PTX(2, add_rn, "add.rn.f16")
  ANYWARP_PTX(2, sub_rn, "sub.rn.f16")
  ANYWARP_PTX(2, mul_rn, "mul.rn.f16")
  ANYWARP_PTX(3, fma, "fma.rn.f16")
#endif
#if ANYWARP_ARCH >= 800
  ANYWARP_SINCE_SM_80("f16")
#endif
};

struct Bfloat16 : Float16<Bfloat16, 8> {
  static constexpr One kOne = 0x3F80, kInfinity = 0x7F80;

  static ANYWARP_INLINE float to_float(One a) { return bits_as<float>(join(0, a)); }

  static ANYWARP_INLINE One from(float x) {
#if ANYWARP_ARCH >= 800
    One a;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(a) : "f"(x));
    return a;
#else
    const Pair bits = bits_as<Pair>(x);
    return (bits & 0x7FFFFFFF) > 0x7F800000 ? One{0x7FFF} : high(bits + 0x7FFF + (bits >> 16 & 1));
#endif
  }
  static ANYWARP_INLINE One from(float x, cudaRoundMode mode) {
    return mode == cudaRoundNearest ? from(x) : in_software(x, mode);
  }
  template <class Number>
  static ANYWARP_INLINE One from(Number x, cudaRoundMode mode = cudaRoundNearest) {
    return in_software(x, mode);
  }

#if ANYWARP_ARCH >= 800
  ANYWARP_SINCE_SM_80("bf16")
  ANYWARP_PTX(3, fma, "fma.rn.bf16")
#endif

#if ANYWARP_ARCH >= 900
  ANYWARP_PTX(2, add, "add.bf16")
  ANYWARP_PTX(2, sub, "sub.bf16")
  ANYWARP_PTX(2, mul, "mul.bf16")
  ANYWARP_PTX(2, add_rn, "add.rn.bf16")
  ANYWARP_PTX(2, sub_rn, "sub.rn.bf16")
  ANYWARP_PTX(2, mul_rn, "mul.rn.bf16")
#elif ANYWARP_ARCH >= 800
  // Before sm_90, fma is the only arithmetic instruction.
#define ANYWARP_BY_FMA(name, ...)                        \
  template <class Bits>                                  \
  static ANYWARP_INLINE Bits name(Bits a, Bits b) {      \
    return fma(__VA_ARGS__);                             \
  }                                                      \
  template <class Bits>                                  \
  static ANYWARP_INLINE Bits name##_rn(Bits a, Bits b) { \
    return name(a, b);                                   \
  }
  ANYWARP_BY_FMA(add, a, static_cast<Bits>(0x3F803F80), b)
  ANYWARP_BY_FMA(sub, b, static_cast<Bits>(0xBF80BF80), a)
  ANYWARP_BY_FMA(mul, a, b, static_cast<Bits>(0x80008000))
#undef ANYWARP_BY_FMA
#endif
};

}  // namespace __anywarp

#undef ANYWARP_SINCE_SM_80
#undef ANYWARP_THROUGH_FLOAT
#undef ANYWARP_ON_PAIRS
#undef ANYWARP_PTX
#undef ANYWARP_PTX_3
#undef ANYWARP_PTX_2
