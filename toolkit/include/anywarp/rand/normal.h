// Normal and log-normal numbers.
//
// XORWOW, MRG32k3a and Philox make them in pairs, by the Box-Muller transform. Sobol and MTGP32
// invert the distribution function.
#pragma once

#include "inverse_normal.h"

namespace __anywarp_rand {

ANYWARP_INLINE float2 box_muller(float uniform, float angle) {
  const float radius = sqrtf(-2 * logf(uniform));
#if ANYWARP_ARCH
  return make_float2(radius * __sinf(angle), radius * __cosf(angle));
#else
  return make_float2(radius * sinf(angle), radius * cosf(angle));
#endif
}

ANYWARP_INLINE double2 box_muller(double uniform, double turns) {
  const double radius = sqrt(-2 * log(uniform));
#if ANYWARP_ARCH
  double sine, cosine;
  sincospi(2 * turns, &sine, &cosine);
#else
  const double sine = sin(CURAND_2PI_DOUBLE * turns), cosine = cos(CURAND_2PI_DOUBLE * turns);
#endif
  return make_double2(radius * sine, radius * cosine);
}

}  // namespace __anywarp_rand

/// Programs that hash their own counters call this, though the manual does not have it.
ANYWARP_INLINE float2 _curand_box_muller(unsigned int first, unsigned int second) {
  const float angle =
      static_cast<float>(second) * CURAND_2POW32_INV_2PI + CURAND_2POW32_INV_2PI / 2;
  return __anywarp_rand::box_muller(_curand_uniform(first), angle);
}

template <class State>
ANYWARP_INLINE float2 curand_normal2(State* state) {
  const unsigned first = curand(state);
  return _curand_box_muller(first, curand(state));
}
ANYWARP_INLINE float2 curand_normal2(curandStateMRG32k3a_t* state) {
  const float first = curand_uniform(state);
  return __anywarp_rand::box_muller(first, curand_uniform(state) * CURAND_2PI);
}

template <class State>
ANYWARP_INLINE double2 curand_normal2_double(State* state) {
  const double first = curand_uniform_double(state);
  return __anywarp_rand::box_muller(first, curand_uniform_double(state));
}
ANYWARP_INLINE double2 curand_normal2_double(curandStatePhilox4_32_10_t* state) {
  const double2 uniforms = curand_uniform2_double(state);
  return __anywarp_rand::box_muller(uniforms.x, uniforms.y);
}

ANYWARP_INLINE float4 curand_normal4(curandStatePhilox4_32_10_t* state) {
  const uint4 words = curand4(state);
  const float2 first = _curand_box_muller(words.x, words.y);
  const float2 second = _curand_box_muller(words.z, words.w);
  return make_float4(first.x, first.y, second.x, second.y);
}
ANYWARP_INLINE double4 curand_normal4_double(curandStatePhilox4_32_10_t* state) {
  const double2 first = curand_normal2_double(state);
  const double2 second = curand_normal2_double(state);
  return make_double4(first.x, first.y, second.x, second.y);
}

template <class State>
ANYWARP_INLINE float2 curand_log_normal2(State* state, float mean, float stddev) {
  const float2 z = curand_normal2(state);
  return make_float2(expf(mean + stddev * z.x), expf(mean + stddev * z.y));
}
template <class State>
ANYWARP_INLINE double2 curand_log_normal2_double(State* state, double mean, double stddev) {
  const double2 z = curand_normal2_double(state);
  return make_double2(exp(mean + stddev * z.x), exp(mean + stddev * z.y));
}
ANYWARP_INLINE float4 curand_log_normal4(curandStatePhilox4_32_10_t* state, float mean,
                                         float stddev) {
  const float4 z = curand_normal4(state);
  return make_float4(expf(mean + stddev * z.x), expf(mean + stddev * z.y),
                     expf(mean + stddev * z.z), expf(mean + stddev * z.w));
}
ANYWARP_INLINE double4 curand_log_normal4_double(curandStatePhilox4_32_10_t* state, double mean,
                                                 double stddev) {
  const double2 first = curand_log_normal2_double(state, mean, stddev);
  const double2 second = curand_log_normal2_double(state, mean, stddev);
  return make_double4(first.x, first.y, second.x, second.y);
}

template <class State>
ANYWARP_INLINE float curand_normal(State* state) {
  return __anywarp_rand::normal_of_word(curand(state));
}
template <class State>
ANYWARP_INLINE double curand_normal_double(State* state) {
  return __anywarp_rand::normal_double_of_word(curand(state));
}
template <class State>
ANYWARP_INLINE float curand_log_normal(State* state, float mean, float stddev) {
  return expf(mean + stddev * curand_normal(state));
}
template <class State>
ANYWARP_INLINE double curand_log_normal_double(State* state, double mean, double stddev) {
  return exp(mean + stddev * curand_normal_double(state));
}

// One of a pair. The flag says whether the spare is normal (1) or log-normal (2).
#define ANYWARP_ONE_OF_PAIR(kind, flag, spare, Pair, make) \
  if (state->flag == kind) {                               \
    state->flag = 0;                                       \
    return state->spare;                                   \
  }                                                        \
  const Pair pair = make;                                  \
  state->flag = kind;                                      \
  state->spare = pair.y;                                   \
  return pair.x;

#define ANYWARP_NORMALS_IN_PAIRS(State)                                                        \
  ANYWARP_INLINE float curand_normal(State* state){ANYWARP_ONE_OF_PAIR(                        \
      1, boxmuller_flag, boxmuller_extra, float2,                                              \
      curand_normal2(state))} ANYWARP_INLINE double curand_normal_double(State* state){        \
      ANYWARP_ONE_OF_PAIR(                                                                     \
          1, boxmuller_flag_double, boxmuller_extra_double, double2,                           \
          curand_normal2_double(state))} ANYWARP_INLINE float curand_log_normal(State* state,  \
                                                                                float mean,    \
                                                                                float stddev){ \
      ANYWARP_ONE_OF_PAIR(2, boxmuller_flag, boxmuller_extra, float2,                          \
                          curand_log_normal2(state, mean, stddev))} ANYWARP_INLINE double      \
      curand_log_normal_double(State* state, double mean, double stddev) {                     \
    ANYWARP_ONE_OF_PAIR(2, boxmuller_flag_double, boxmuller_extra_double, double2,             \
                        curand_log_normal2_double(state, mean, stddev))                        \
  }

ANYWARP_NORMALS_IN_PAIRS(curandStateXORWOW_t)
ANYWARP_NORMALS_IN_PAIRS(curandStateMRG32k3a_t)
ANYWARP_NORMALS_IN_PAIRS(curandStatePhilox4_32_10_t)
#undef ANYWARP_NORMALS_IN_PAIRS
#undef ANYWARP_ONE_OF_PAIR
