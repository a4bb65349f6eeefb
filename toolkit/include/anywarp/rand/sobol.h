// One dimension of a Sobol sequence, in Gray code order (Antonov and Saleev, 1979).
//
// Point i is the XOR of the constant `c` and the direction vectors that the bits of i ^ i / 2 name.
#pragma once

#include "common.h"

#define ANYWARP_SOBOL(State, Word)                                                             \
  struct State {                                                                               \
    Word i, x, c;                                                                              \
    Word direction_vectors[8 * sizeof(Word)];                                                  \
  };                                                                                           \
  typedef struct State State##_t;                                                              \
  ANYWARP_INLINE Word curand(State* state) { return __anywarp_rand::next_point<Word>(state); } \
  ANYWARP_INLINE void skipahead(Word n, State* state) {                                        \
    __anywarp_rand::go_to_point<Word>(state, state->i + n);                                    \
  }

namespace __anywarp_rand {

/// The bit in which the Gray codes of `index` and its successor differ, also where it wraps.
ANYWARP_INLINE int changing_bit(unsigned index) { return __builtin_ctz(~index | 1U << 31); }
ANYWARP_INLINE int changing_bit(unsigned long long index) {
  return __builtin_ctzll(~index | 1ULL << 63);
}

template <class Word, class State>
ANYWARP_INLINE Word next_point(State* state) {
  const Word point = state->x;
  state->x ^= state->direction_vectors[changing_bit(state->i++)];
  return point;
}

template <class Word, class State>
ANYWARP_INLINE void go_to_point(State* state, Word index) {
  Word point = state->c;
  const Word* vector = state->direction_vectors;
  for (Word gray = index ^ index >> 1; gray != 0; gray >>= 1, ++vector) {
    point ^= *vector & (0 - (gray & 1));
  }
  state->i = index;
  state->x = point;
}

template <class Word, class State>
ANYWARP_INLINE void start_sobol(State* state, const Word* vectors, Word constant, Word offset) {
  for (unsigned i = 0; i < 8 * sizeof(Word); ++i) state->direction_vectors[i] = vectors[i];
  state->c = constant;
  go_to_point(state, offset);
}

}  // namespace __anywarp_rand

ANYWARP_SOBOL(curandStateSobol32, unsigned int)
ANYWARP_SOBOL(curandStateScrambledSobol32, unsigned int)
ANYWARP_SOBOL(curandStateSobol64, unsigned long long)
ANYWARP_SOBOL(curandStateScrambledSobol64, unsigned long long)
#undef ANYWARP_SOBOL

ANYWARP_INLINE void curand_init(const curandDirectionVectors32_t direction_vectors,
                                unsigned int offset, curandStateSobol32_t* state) {
  __anywarp_rand::start_sobol(state, direction_vectors, 0U, offset);
}
ANYWARP_INLINE void curand_init(const curandDirectionVectors32_t direction_vectors,
                                unsigned int scramble_c, unsigned int offset,
                                curandStateScrambledSobol32_t* state) {
  __anywarp_rand::start_sobol(state, direction_vectors, scramble_c, offset);
}
ANYWARP_INLINE void curand_init(const curandDirectionVectors64_t direction_vectors,
                                unsigned long long offset, curandStateSobol64_t* state) {
  __anywarp_rand::start_sobol(state, direction_vectors, 0ULL, offset);
}
ANYWARP_INLINE void curand_init(const curandDirectionVectors64_t direction_vectors,
                                unsigned long long scramble_c, unsigned long long offset,
                                curandStateScrambledSobol64_t* state) {
  __anywarp_rand::start_sobol(state, direction_vectors, scramble_c, offset);
}
