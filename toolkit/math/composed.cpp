// The functions that OCML lacks, built from those that it has.
#include "common.h"

namespace anywarp::math {
namespace {

/// Runs Bessel's recurrence from orders 0 and 1 up to n: stable for Y, and for J while n < x.
double recur_upward(int n, double x, double previous, double current) {
  for (int k = 1; k < n && is_finite(current); ++k) {
    const double next = fused(2.0 * k / x, current, -previous);
    previous = current;
    current = next;
  }
  return n == 0 ? previous : current;
}

/// J_n(x) for 0 < x <= n, from the continued fraction for the ratios of neighbouring orders.
double recur_downward(int n, double x, double order0, double order1) {
  // Past order x, J falls like the Airy function: by this order, below any rounding error.
  const long long start = n + 20LL + static_cast<long long>(8 * __nv_cbrt(n));
  double ratio = 0;
  for (long long k = start; k > n; --k) ratio = x / fused(-x, ratio, 2.0 * static_cast<double>(k));

  // These are J_k and J_k+1 over J_n * 2^exponent, from k = n down to 0.
  double current = 1;
  double above = ratio;
  int exponent = 0;
  for (int k = n; k > 0; --k) {
    const double below = fused(2.0 * k / x, current, -above);
    const auto [fraction, shift] = split(below);
    above = scale(current, -shift);
    current = fraction;
    exponent += shift;
    if (exponent > 1100 || !is_finite(current)) return 0;
  }
  // J_0 and J_1 have no zero in common.
  return scale(magnitude(order0) > magnitude(order1) ? order0 / current : order1 / above,
               -exponent);
}

/// The sum of squares as s * 4^n, scaled so that it neither overflows nor underflows.
template <class T>
Pair<T, int> sum_of_squares(int count, const T* values) {
  T largest = 0;
  for (int i = 0; i < count; ++i) {
    largest = __builtin_elementwise_maxnum(largest, magnitude(values[i]));
  }
  if (!is_finite(largest)) return {largest, 0};
  const int n = clamp(split(largest).second, 1 - Format<T>::kBias, Format<T>::kBias - 1);
  T sum = 0;
  for (int i = 0; i < count; ++i) {
    const T value = multiply(values[i], power_of_two<T>(-n));
    sum = fused(value, value, sum);
  }
  return {sum, n};
}

template <class T>
T length(int count, const T* values) {
  const auto [sum, n] = sum_of_squares(count, values);
  return flush(scale(__builtin_elementwise_sqrt(sum), n));
}

template <class T>
T inverse_length(int count, const T* values) {
  const auto [sum, n] = sum_of_squares(count, values);
  return flush(scale(1 / __builtin_elementwise_sqrt(sum), -n));
}

}  // namespace

CALLED double __nv_jn(int n, double x) {
  if (n < 0 || x != x) return kNan;
  const double size = magnitude(x);
  const double order0 = __nv_j0(size);
  const double order1 = __nv_j1(size);
  const double value = n < 2 || n < size ? recur_upward(n, size, order0, order1)
                                         : recur_downward(n, size, order0, order1);
  return n % 2 == 1 ? value * with_sign(1.0, x) : value;
}

CALLED double __nv_yn(int n, double x) {
  return n < 0 ? kNan : recur_upward(n, x, __nv_y0(x), __nv_y1(x));
}

CALLED float __nv_jnf(int n, float x) { return flush(static_cast<float>(__nv_jn(n, flush(x)))); }
CALLED float __nv_ynf(int n, float x) { return flush(static_cast<float>(__nv_yn(n, flush(x)))); }

INLINE float __nv_normf(int count, const float* values) { return length(count, values); }
INLINE double __nv_norm(int count, const double* values) { return length(count, values); }
INLINE float __nv_rnormf(int count, const float* values) { return inverse_length(count, values); }
INLINE double __nv_rnorm(int count, const double* values) { return inverse_length(count, values); }

}  // namespace anywarp::math
