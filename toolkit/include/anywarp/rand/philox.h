// Philox4x32-10 (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3", 2011).
//
// Four words are a keyed hash of a 128-bit counter. The key is the seed, and the counter's high
// half is the subsequence.
#pragma once

#include "common.h"

struct curandStatePhilox4_32_10 {
  uint4 ctr;
  uint4 output;  // the hash of `ctr`
  uint2 key;
  unsigned int STATE;  // how many words of `output` are used up
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
typedef struct curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

namespace __anywarp_rand {

/// In place, and on plain words, so that a loop around it can become vector code.
__attribute__((always_inline)) ANYWARP_INLINE void hash_philox(unsigned& x, unsigned& y,
                                                               unsigned& z, unsigned& w,
                                                               unsigned key_x, unsigned key_y) {
#ifdef __clang__
#pragma unroll
#endif
  for (unsigned round = 0; round < 10; ++round) {
    const unsigned long long first = 0xd2511f53ULL * x;
    const unsigned long long second = 0xcd9e8d57ULL * z;
    x = static_cast<unsigned>(second >> 32) ^ y ^ (key_x + round * 0x9e3779b9U);
    y = static_cast<unsigned>(second);
    z = static_cast<unsigned>(first >> 32) ^ w ^ (key_y + round * 0xbb67ae85U);
    w = static_cast<unsigned>(first);
  }
}

}  // namespace __anywarp_rand

ANYWARP_INLINE uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  __anywarp_rand::hash_philox(counter.x, counter.y, counter.z, counter.w, key.x, key.y);
  return counter;
}

namespace __anywarp_rand {

/// Gives the carry.
ANYWARP_INLINE bool add_to_halves(unsigned& low, unsigned& high, unsigned long long count) {
  const unsigned long long sum = (static_cast<unsigned long long>(high) << 32 | low) + count;
  low = static_cast<unsigned>(sum);
  high = static_cast<unsigned>(sum >> 32);
  return sum < count;
}

ANYWARP_INLINE void advance_philox(curandStatePhilox4_32_10_t* state, unsigned long long blocks) {
  add_to_halves(state->ctr.z, state->ctr.w, add_to_halves(state->ctr.x, state->ctr.y, blocks));
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}

/// Indexing would move the state from registers to memory.
ANYWARP_INLINE unsigned pick(unsigned index, unsigned a, unsigned b, unsigned c, unsigned d) {
  return index & 2 ? (index & 1 ? d : c) : (index & 1 ? b : a);
}

}  // namespace __anywarp_rand

ANYWARP_INLINE unsigned int curand(curandStatePhilox4_32_10_t* state) {
  const uint4 words = state->output;
  const unsigned word = __anywarp_rand::pick(state->STATE, words.x, words.y, words.z, words.w);
  state->STATE = (state->STATE + 1) % 4;
  if (state->STATE == 0) __anywarp_rand::advance_philox(state, 1);
  return word;
}

ANYWARP_INLINE uint4 curand4(curandStatePhilox4_32_10_t* state) {
  using __anywarp_rand::pick;
  const uint4 a = state->output;
  __anywarp_rand::advance_philox(state, 1);
  const uint4 b = state->output;
  const unsigned used = state->STATE;
  return make_uint4(pick(used, a.x, a.y, a.z, a.w), pick(used, a.y, a.z, a.w, b.x),
                    pick(used, a.z, a.w, b.x, b.y), pick(used, a.w, b.x, b.y, b.z));
}

ANYWARP_INLINE void skipahead(unsigned long long n, curandStatePhilox4_32_10_t* state) {
  const unsigned used = state->STATE + static_cast<unsigned>(n % 4);
  state->STATE = used % 4;
  __anywarp_rand::advance_philox(state, n / 4 + used / 4);
}

/// By n * 2^66 words.
ANYWARP_INLINE void skipahead_sequence(unsigned long long n, curandStatePhilox4_32_10_t* state) {
  __anywarp_rand::add_to_halves(state->ctr.z, state->ctr.w, n);
  __anywarp_rand::advance_philox(state, 0);
}

ANYWARP_INLINE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                unsigned long long offset, curandStatePhilox4_32_10_t* state) {
  state->ctr = make_uint4(0, 0, static_cast<unsigned>(subsequence),
                          static_cast<unsigned>(subsequence >> 32));
  state->key = make_uint2(static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32));
  state->STATE = 0;
  skipahead(offset, state);
  __anywarp_rand::forget_spares(state);
}
