// The references that the C library's long double functions do not give.
#pragma once

#include <cmath>
#include <initializer_list>

using Real = long double;

namespace reference {

inline Real length(Real x, Real y, Real z, Real w) { return hypotl(hypotl(x, y), hypotl(z, w)); }

inline Real bessel_i(int order, Real x) {
  if (!(fabsl(x) < 800)) return (order == 0 ? fabsl(x) : x) * HUGE_VALL;
  Real term = order == 0 ? 1 : x / 2;
  Real sum = term;
  for (int k = 1; fabsl(term) > fabsl(sum) * 0x1p-70L; ++k) {
    term = term * x * x / (4 * k * (k + order));
    sum += term;
  }
  return sum;
}

/// A zero of a Bessel function, as a sum of two doubles, and the slope there (from mpmath).
struct Zero {
  double head, tail;
  Real slope;
};

/// Near a zero the C library's `value` has few correct digits. There, Bessel's equation gives
/// Taylor's series.
inline Real refined(int order, Real x, Real value, std::initializer_list<Zero> zeros) {
  for (const auto [head, tail, slope] : zeros) {
    const Real h = x - head - tail;
    if (!(fabsl(h) < 0.02)) continue;
    const Real z = Real{head} + tail;
    Real a[18] = {0, 0, 0, slope};  // a[k + 2] multiplies h^k.
    for (int k = 0; k < 14; ++k) {
      a[k + 4] = -(z * (k + 1) * (2 * k + 1) * a[k + 3] +
                   (k * k + z * z - order * order) * a[k + 2] + 2 * z * a[k + 1] + a[k]) /
                 (z * z * (k + 1) * (k + 2));
    }
    value = 0;
    for (int k = 17; k >= 2; --k) value = value * h + a[k];
  }
  return value;
}

inline Real j0(Real x) {
  return refined(0, fabsl(x), j0l(x),
                 {{0x1.33d152e971b40p+1, -0x1.0f539d7da258ep-53, -0.51914749728946678814L},
                  {0x1.6148f5b2c2e45p+2, 0x1.75054cd60a517p-54, 0.340264806558368148565L}});
}

inline Real j1(Real x) {
  return copysignl(1, x) *
         refined(1, fabsl(x), j1l(fabsl(x)),
                 {{0x1.ea75575af6f09p+1, -0x1.60155a9d1b256p-53, -0.402759395702552972096L},
                  {0x1.c0ff5f3b47250p+2, -0x1.b226d9d243827p-54, 0.300115752526132563207L}});
}

inline Real y0(Real x) {
  return refined(0, x, y0l(x),
                 {{0x1.c982eb8d417eap-1, 0x1.ea9d270347f83p-56, 0.879420802497194771055L},
                  {0x1.fa9534d98569cp+1, -0x1.f06ae7804384ep-54, -0.402542671775024235722L},
                  {0x1.c581dc4e72103p+2, -0x1.9774a495f56cfp-54, 0.300097614910475186225L}});
}

inline Real y1(Real x) {
  return refined(1, x, y1l(x),
                 {{0x1.193bed4dff243p+1, -0x1.bd1e50d219bfdp-55, 0.520786412402267511107L},
                  {0x1.5b7fe4e87b02ep+2, 0x1.dfe7bac228e8cp-52, -0.340318045523440558226L}});
}

}  // namespace reference
