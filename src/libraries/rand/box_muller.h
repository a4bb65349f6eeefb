// The Box-Muller transform without calls or branches, so that a loop over it becomes vector code.
// It needs a logarithm and a sine only on (0, 1], where short series are exact to a few ulps.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

namespace anywarp::rand {

/// With x = 2^e m and m near 1, log m is 2 atanh(s) for s = (m - 1) / (m + 1).
template <class Real>
[[gnu::always_inline]] inline Real log_of_uniform(Real x) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr int kTerms = sizeof(Real) == 4 ? 5 : 11;
  constexpr int kFractionBits = std::numeric_limits<Real>::digits - 1;
  constexpr Bits kBelowRootTwo = std::bit_cast<Bits>(std::numbers::sqrt2_v<Real>) - 1;
  const Bits halvings = (kBelowRootTwo - std::bit_cast<Bits>(x)) >> kFractionBits;
  const Real m = std::bit_cast<Real>(std::bit_cast<Bits>(x) + (halvings << kFractionBits));
  const Real s = (m - 1) / (m + 1);
  Real sum = 0;
#pragma unroll
  for (int k = kTerms - 1; k >= 0; --k) sum = sum * (s * s) + Real{2} / (2 * k + 1);
  return s * sum - static_cast<int>(halvings) * std::numbers::ln2_v<Real>;
}

/// Replaces two uniform numbers by two normal ones.
template <class Real>
[[gnu::always_inline]] inline void box_muller(Real& first, Real& second) {
  constexpr int kTerms = sizeof(Real) == 4 ? 5 : 9;
  const Real radius = std::sqrt(-2 * log_of_uniform(first));
  const int quarters = (static_cast<int>(8 * second) + 1) / 2;
  const Real angle = (4 * second - quarters) * (std::numbers::pi_v<Real> / 2);
  Real sine = 1;
  Real cosine = 1;
#pragma unroll
  for (int k = kTerms - 1; k > 0; --k) {
    sine = 1 - sine * (angle * angle * (Real{1} / (2 * k * (2 * k + 1))));
    cosine = 1 - cosine * (angle * angle * (Real{1} / (2 * k * (2 * k - 1))));
  }
  sine *= angle;
  const Real signed_radius = quarters & 2 ? -radius : radius;
  first = signed_radius * (quarters & 1 ? cosine : sine);
  second = signed_radius * (quarters & 1 ? -sine : cosine);
}

}  // namespace anywarp::rand
