// Float exponentials and logarithms. They replace OCML's, which count on AMD's exact log2 and its
// ldexp instruction; these have no table and no branch that ordinary arguments take.
#include "common.h"

namespace anywarp::math {
namespace {

/// base^x = 2^n * 2^rest. Only the integer n is clamped, so that overflow, underflow and NaN are
/// left to ex2 and the last product.
float exponential(float x, double log2_base) {
  const auto high = static_cast<float>(log2_base);
  // Both parts are positive, or an infinite x would give NaN.
  const float head = high > log2_base ? from_bits(bits_of(high) - 1) : high;
  const auto tail = static_cast<float>(log2_base - head);
  const auto least = static_cast<float>(-126 / log2_base);
  const auto most = static_cast<float>(127 / log2_base);
  // Adding this rounds to an integer and leaves its biased exponent in the low bits.
  constexpr float kRounder = 0x1.8p23F + 127;

  const float biased = fused(__builtin_fminf(__builtin_fmaxf(x, least), most), head, kRounder);
  const float rest = fused(x, tail, fused(x, head, kRounder - biased));
  return multiply(__nvvm_ex2_approx_ftz_f(rest), from_bits(bits_of(biased) << 23));
}

/// Minimax fit of (log(1 + f) - f) / f^2 for 1 + f from sqrt(1/2) to sqrt(2), highest power first.
constexpr double kLogSeries[] = {0x1.65f0f0p-4, -0x1.2505acp-3, 0x1.317ca8p-3, -0x1.535c2ap-3,
                                 0x1.98d3a0p-3, -0x1.0004a8p-2, 0x1.5556f0p-2, -0x1.fffffap-2};

enum class Base { kE, kTwo, kTen };

/// The logarithm of x * 2^shift, for a positive normal x.
template <Base kBase>
float ordinary_logarithm(float x, float shift) {
  constexpr double kOfE = kBase == Base::kE ? 1 : kBase == Base::kTwo ? kLog2E : kLog2E / kLog2Of10;
  constexpr double kOfTwo = kOfE / kLog2E;
  const Bits32 exponent = (bits_of(x) - bits_of(0.70710678F)) & 0xff800000;
  const float f = from_bits(bits_of(x) - exponent) - 1;
  const float n = fused(static_cast<float>(static_cast<int>(exponent)), 0x1p-23F, shift);

  auto series = static_cast<float>(kLogSeries[0] * kOfE);
#pragma unroll
  for (unsigned i = 1; i < sizeof kLogSeries / sizeof *kLogSeries; ++i) {
    series = fused(series, f, static_cast<float>(kLogSeries[i] * kOfE));
  }
  if constexpr (kBase == Base::kE) {
    return fused(n, float{kOfTwo}, fused(series * f, f, f));
  }
  constexpr auto kHead = static_cast<float>(kOfE);
  const float of_fraction = fused(f, kHead, f * fused(series, f, float{kOfE - kHead}));
  if constexpr (kBase == Base::kTwo) return n + of_fraction;
  return fused(n, float{kOfTwo}, fused(n, float{kOfTwo - float{kOfTwo}}, of_fraction));
}

template <Base kBase>
float logarithm(float x) {
  if (bits_of(x) - bits_of(0x1p-126F) < bits_of(kInfinity) - bits_of(0x1p-126F)) [[likely]] {
    return ordinary_logarithm<kBase>(x, 0);
  }
  if (x > 0) return x < 1 ? ordinary_logarithm<kBase>(x * 0x1p23F, -23) : x;
  return x == 0 ? -kInfinity : kNan;
}

}  // namespace

extern "C" {
float __ocml_exp_f32(float x) { return exponential(x, kLog2E); }
float __ocml_exp10_f32(float x) { return exponential(x, kLog2Of10); }
float __ocml_log_f32(float x) { return logarithm<Base::kE>(x); }
float __ocml_log2_f32(float x) { return logarithm<Base::kTwo>(x); }
float __ocml_log10_f32(float x) { return logarithm<Base::kTen>(x); }
}

}  // namespace anywarp::math
