// What the math library's sources share: export attributes, bit access and exact operations.
#pragma once

// Clang's declarations of libdevice's names, so that a wrong signature does not compile.
#define __DEVICE__
#include <__clang_cuda_libdevice_declares.h>

/// Short enough that a call would cost a GPU a tenth or more of its time.
#define INLINE extern "C" [[gnu::always_inline]]
/// A named PTX function that the optimiser may still merge, hoist or drop.
#define CALLED extern "C" [[gnu::noinline]] [[gnu::const]]
/// Picks by the -ftz flag of the program that links the library.
#define BY_FTZ(flushing, exact) (__nvvm_reflect("__CUDA_FTZ") ? (flushing) : (exact))

namespace anywarp::math {

using Bits32 = unsigned;
using Bits64 = unsigned long long;

constexpr float kInfinity = __builtin_inff();
constexpr float kNan = __builtin_nanf("");
constexpr double kLog2E = 0x1.71547652b82fep0;
constexpr double kLog2Of10 = 0x1.a934f0979a371p1;

template <class T>
struct Format;
template <>
struct Format<float> {
  using Bits = Bits32;
  static constexpr int kFractionBits = 23;
  static constexpr int kBias = 127;
};
template <>
struct Format<double> {
  using Bits = Bits64;
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
};

/// Two results of one call, which return in registers.
template <class First, class Second = First>
struct Pair {
  First first;
  Second second;
};

inline Bits32 bits_of(float x) { return __builtin_bit_cast(Bits32, x); }
inline Bits64 bits_of(double x) { return __builtin_bit_cast(Bits64, x); }
inline float from_bits(Bits32 bits) { return __builtin_bit_cast(float, bits); }
inline double from_bits(Bits64 bits) { return __builtin_bit_cast(double, bits); }

// The caller's flags cannot fuse these. They follow -ftz, as one float instruction that does not
// would cost the whole kernel the CPU's flush mode.
inline float add(float x, float y) {
  return BY_FTZ(__nvvm_add_rn_ftz_f(x, y), __nvvm_add_rn_f(x, y));
}
inline double add(double x, double y) { return __nvvm_add_rn_d(x, y); }
inline float multiply(float x, float y) {
  return BY_FTZ(__nvvm_mul_rn_ftz_f(x, y), __nvvm_mul_rn_f(x, y));
}
inline double multiply(double x, double y) { return __nvvm_mul_rn_d(x, y); }
inline float rounded_root(float x) { return BY_FTZ(__nvvm_sqrt_rn_ftz_f(x), __nvvm_sqrt_rn_f(x)); }

template <class T>
T fused(T x, T y, T z) {
  return __builtin_elementwise_fma(x, y, z);
}
template <class T>
T magnitude(T x) {
  return __builtin_elementwise_abs(x);
}
template <class T>
T with_sign(T x, T sign) {
  return __builtin_elementwise_copysign(x, sign);
}
template <class T>
bool is_finite(T x) {
  return magnitude(x) < kInfinity;
}
inline int clamp(int n, int low, int high) { return n < low ? low : n > high ? high : n; }

/// Applies -ftz to an argument or result.
inline float flush(float x) { return BY_FTZ(__nvvm_add_rn_ftz_f(x, -0.0F), x); }
inline double flush(double x) { return x; }

/// 2^n, for an n that gives a normal number.
template <class T>
T power_of_two(int n) {
  return from_bits(typename Format<T>::Bits(n + Format<T>::kBias) << Format<T>::kFractionBits);
}

/// x * 2^n, rounded once.
template <class T>
T scale(T x, int n) {
  constexpr int kUp = Format<T>::kBias;
  if (n > -kUp && n <= kUp) [[likely]] {
    return multiply(x, power_of_two<T>(n));
  }
  // A step down that rounds leaves so much to go that the result is zero anyway.
  constexpr int kDown = Format<T>::kFractionBits + 2 - kUp;
  for (int i = 0; i < 2; ++i) {
    const int step = n > kUp ? kUp : n <= -kUp ? kDown : 0;
    x = multiply(x, power_of_two<T>(step));
    n -= step;
  }
  return multiply(x, power_of_two<T>(clamp(n, 1 - kUp, kUp)));
}

/// frexp's fraction and exponent.
template <class T>
Pair<T, int> split(T x) {
  using Bits = typename Format<T>::Bits;
  constexpr int kShift = Format<T>::kFractionBits;
  constexpr Bits kField = 2 * Format<T>::kBias + 1;
  constexpr int kHalf = Format<T>::kBias - 1;
  const bool tiny = (bits_of(x) & kField << kShift) == 0;
  const Bits bits = bits_of(tiny ? multiply(x, power_of_two<T>(kShift)) : x);
  const Bits field = bits >> kShift & kField;
  const bool ordinary = field - 1 < kField - 1;
  const T fraction = from_bits((bits & ~(kField << kShift)) | Bits{kHalf} << kShift);
  const int exponent = static_cast<int>(field) - kHalf - (tiny ? kShift : 0);
  return {ordinary ? fraction : x, ordinary ? exponent : 0};
}

}  // namespace anywarp::math
