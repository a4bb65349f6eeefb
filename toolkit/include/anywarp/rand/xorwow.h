// XORWOW (Marsaglia, "Xorshift RNGs", 2003): 160 bits of xorshift plus a counter.
//
// Each thread starts 2^67 steps after the one before, so jumping must be cheap. A step is a linear
// map A over GF(2). With P its characteristic polynomial, A^n is q(A) for q = x^n mod P, which has
// degree below 160. So n steps are the XOR of those of the next 160 states that q selects
// (Haramoto and others, 2008). The tables hold q for each value of each digit of n. That takes 20
// bytes where a matrix takes 3200, and no loads in the inner loop, which suits SIMD lanes.
#pragma once

#include "common.h"

struct curandStateXORWOW {
  unsigned int d, v[5];
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
typedef struct curandStateXORWOW curandStateXORWOW_t, curandState_t, curandState;

namespace __anywarp_rand {

const unsigned kXorwowIncrement = 362437;

/// The word that follows five words.
ANYWARP_INLINE unsigned xorshift(unsigned oldest, unsigned newest) {
  const unsigned mixed = oldest ^ oldest >> 2;
  return (mixed ^ mixed << 1) ^ (newest ^ newest << 4);
}

ANYWARP_INLINE void step_xorwow(unsigned (&v)[5]) {
  const unsigned next = xorshift(v[0], v[4]);
  for (int i = 0; i < 4; ++i) v[i] = v[i + 1];
  v[4] = next;
}

ANYWARP_INLINE void jump_xorwow(unsigned (&state)[5], unsigned long long count,
                                const unsigned* table) {
  unsigned v[5] = {state[0], state[1], state[2], state[3], state[4]};
  ANYWARP_RAND_NO_UNROLL
  for (; count != 0; count >>= kXorwowDigitBits, table += 5 << kXorwowDigitBits) {
    const unsigned digit = static_cast<unsigned>(count) % (1U << kXorwowDigitBits);
    if (digit == 0) continue;
    unsigned sum[5] = {0, 0, 0, 0, 0};
    // By Horner's rule only the sum changes, which halves the registers that a wide gang spills.
    ANYWARP_RAND_NO_UNROLL
    for (int word = 4; word >= 0; --word) {
      unsigned terms = table[5 * digit + word];
      ANYWARP_RAND_NO_UNROLL
      for (int bit = 0; bit < 32; ++bit, terms <<= 1) {
        const unsigned mask = 0U - (terms >> 31);
        step_xorwow(sum);
        for (int i = 0; i < 5; ++i) sum[i] ^= v[i] & mask;
      }
    }
    for (int i = 0; i < 5; ++i) v[i] = sum[i];
  }
  for (int i = 0; i < 5; ++i) state[i] = v[i];
}

}  // namespace __anywarp_rand

ANYWARP_INLINE unsigned int curand(curandStateXORWOW_t* state) {
  __anywarp_rand::step_xorwow(state->v);
  state->d += __anywarp_rand::kXorwowIncrement;
  return state->v[4] + state->d;
}

ANYWARP_INLINE void skipahead(unsigned long long n, curandStateXORWOW_t* state) {
  __anywarp_rand::jump_xorwow(state->v, n, __anywarp_rand::xorwow_steps());
  state->d += __anywarp_rand::kXorwowIncrement * static_cast<unsigned>(n);
}

/// By n * 2^67 steps, after which the counter is where it was.
ANYWARP_INLINE void skipahead_sequence(unsigned long long n, curandStateXORWOW_t* state) {
  __anywarp_rand::jump_xorwow(state->v, n, __anywarp_rand::xorwow_subsequences());
}

ANYWARP_INLINE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                unsigned long long offset, curandStateXORWOW_t* state) {
  // The seed disturbs Marsaglia's first state as it does in rocRAND. These four constants are the
  // solution for the states that NVIDIA's programs give.
  const unsigned low = (static_cast<unsigned>(seed) ^ 0xaad26b49U) * 1099087573U;
  const unsigned high = (static_cast<unsigned>(seed >> 32) ^ 0xf7dcefddU) * 2591861531U;
  state->d = 6615241U + low + high;
  state->v[0] = 123456789U + low;
  state->v[1] = 362436069U ^ low;
  state->v[2] = 521288629U + high;
  state->v[3] = 88675123U ^ high;
  state->v[4] = 5783321U + low;
  // Jumps commute. The offset is mostly the same in all lanes, so that the first is done once.
  skipahead(offset, state);
  skipahead_sequence(subsequence, state);
  __anywarp_rand::forget_spares(state);
}
