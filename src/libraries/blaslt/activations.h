// The epilogues' functions, on a column of floats or doubles.
//
// GELU is the form with tanh, as in NVIDIA's library. With u = sqrt(2 / pi) (x + 0.044715 x^3) it
// is x (1 + tanh u) / 2, which is x / (1 + e^(-2u)). That needs no subtraction of near equals.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace anywarp::blaslt {

inline double exponential(double x) { return std::exp(x); }

/// The C library's would not be vectorised, and cost as much as a product with k = 700. This is
/// 2^n e^r for the nearest whole n, where a short series gives e^r to two units in the last place.
inline float exponential(float x) {
  // A sum with this is rounded to a whole number, which its low bits then hold.
  constexpr float kRounder = 0x1.8p23F;
  // The first part of ln 2 is so short that its product with n is exact.
  constexpr float kLn2High = 0.693359375F;
  constexpr auto kLn2Low = static_cast<float>(std::numbers::ln2 - kLn2High);
  x = std::clamp(x, -87.0F, 87.0F);
  const float rounded = x * std::numbers::log2e_v<float> + kRounder;
  const float n = rounded - kRounder;
  const float r = x - n * kLn2High - n * kLn2Low;
  float series = 1.0F / 720;
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = series * r + term;
  return series * std::bit_cast<float>((std::bit_cast<std::uint32_t>(rounded) + 127) << 23);
}

template <class T>
constexpr T kGeluSlope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
template <class T>
constexpr T kGeluCube = 0.044715;

/// The share of x that GELU lets through.
template <class T>
T gelu_gate(T x) {
  return 1 / (1 + exponential(-kGeluSlope<T> * x * (1 + kGeluCube<T> * x * x)));
}

template <class T>
void apply_gelu(T* values, std::int64_t count) {
  for (std::int64_t row = 0; row < count; ++row) values[row] *= gelu_gate(values[row]);
}

template <class T>
void apply_gelu_gradient(T* values, const T* inputs, std::int64_t count) {
  for (std::int64_t row = 0; row < count; ++row) {
    const T x = inputs[row], gate = gelu_gate(x);
    values[row] *= gate + x * gate * (1 - gate) * kGeluSlope<T> * (1 + 3 * kGeluCube<T> * x * x);
  }
}

template <class T>
void apply_relu(T* values, std::int64_t count) {
  for (std::int64_t row = 0; row < count; ++row) values[row] = values[row] < 0 ? 0 : values[row];
}

/// A bit for each value that ReLU lets through, from the lowest bit of the first byte.
template <class T>
void write_relu_mask(const T* values, std::uint8_t* mask, std::int64_t count) {
  std::fill_n(mask, (count + 7) / 8, 0);
  for (std::int64_t row = 0; row < count; ++row) mask[row / 8] |= (values[row] > 0) << row % 8;
}

template <class T>
void apply_relu_mask(T* values, const std::uint8_t* mask, std::int64_t count) {
  for (std::int64_t row = 0; row < count; ++row)
    values[row] = (mask[row / 8] >> row % 8 & 1) != 0 ? values[row] : 0;
}

}  // namespace anywarp::blaslt
