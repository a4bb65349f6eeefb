// Uniform numbers in (0, 1], from each kind of state.
#pragma once

#include "mrg32k3a.h"
#include "mtgp32.h"
#include "philox.h"
#include "sobol.h"
#include "xorwow.h"

// Programs that hash their own counters call these, though the manual does not have them.
ANYWARP_INLINE float _curand_uniform(unsigned int word) {
  return static_cast<float>(word) * CURAND_2POW32_INV + CURAND_2POW32_INV / 2;
}
ANYWARP_INLINE float _curand_uniform(unsigned long long word) {
  return _curand_uniform(static_cast<unsigned>(word >> 32));
}
ANYWARP_INLINE float4 _curand_uniform4(uint4 words) {
  return make_float4(_curand_uniform(words.x), _curand_uniform(words.y), _curand_uniform(words.z),
                     _curand_uniform(words.w));
}
ANYWARP_INLINE double _curand_uniform_double(unsigned int word) {
  return word * CURAND_2POW32_INV_DOUBLE + CURAND_2POW32_INV_DOUBLE;
}
ANYWARP_INLINE double _curand_uniform_double(unsigned long long word) {
  return static_cast<double>(word >> 11) * CURAND_2POW53_INV_DOUBLE + CURAND_2POW53_INV_DOUBLE / 2;
}

namespace __anywarp_rand {

/// The 53 bits of first ^ second << 21, converted in two parts since SIMD units mostly have no
/// conversion from 64 bits. Only the last addition rounds.
ANYWARP_INLINE double uniform_of_pair(unsigned first, unsigned second) {
  const double whole =
      static_cast<int>(second >> 11) * CURAND_2POW32_DOUBLE + (first ^ second << 21);
  return whole * CURAND_2POW53_INV_DOUBLE + CURAND_2POW53_INV_DOUBLE / 2;
}

ANYWARP_INLINE double uniform_of_residue(unsigned residue) {
  return residue * (1.0 / MrgFirst::kPrime);
}

}  // namespace __anywarp_rand

template <class State>
ANYWARP_INLINE float curand_uniform(State* state) {
  return _curand_uniform(curand(state));
}
template <class State>
ANYWARP_INLINE double curand_uniform_double(State* state) {
  return _curand_uniform_double(curand(state));
}

ANYWARP_INLINE double curand_uniform_double(curandStateXORWOW_t* state) {
  const unsigned first = curand(state);
  return __anywarp_rand::uniform_of_pair(first, curand(state));
}

ANYWARP_INLINE double curand_uniform_double(curandStateMRG32k3a_t* state) {
  return __anywarp_rand::uniform_of_residue(__anywarp_rand::next_residue(state));
}
ANYWARP_INLINE float curand_uniform(curandStateMRG32k3a_t* state) {
  return static_cast<float>(curand_uniform_double(state));
}

ANYWARP_INLINE float4 curand_uniform4(curandStatePhilox4_32_10_t* state) {
  return _curand_uniform4(curand4(state));
}
ANYWARP_INLINE double2 curand_uniform2_double(curandStatePhilox4_32_10_t* state) {
  const uint4 words = curand4(state);
  return make_double2(__anywarp_rand::uniform_of_pair(words.x, words.y),
                      __anywarp_rand::uniform_of_pair(words.z, words.w));
}
ANYWARP_INLINE double4 curand_uniform4_double(curandStatePhilox4_32_10_t* state) {
  const double2 first = curand_uniform2_double(state);
  const double2 second = curand_uniform2_double(state);
  return make_double4(first.x, first.y, second.x, second.y);
}
