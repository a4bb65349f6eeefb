// MRG32k3a (L'Ecuyer, 1999): the difference of two recurrences of order 3, each modulo a prime.
//
// It jumps as XORWOW does. With x^n = a + b x + c x^2 modulo a recurrence's polynomial, term i + n
// is a s[i] + b s[i + 1] + c s[i + 2]. The tables hold a, b and c for each digit of n.
#pragma once

#include "common.h"

struct curandStateMRG32k3a {
  unsigned int s1[3];
  unsigned int s2[3];
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
typedef struct curandStateMRG32k3a curandStateMRG32k3a_t;

namespace __anywarp_rand {

/// Arithmetic modulo 2^32 - kGap, for a gap below 2^15, without division.
template <unsigned kGap>
struct Modulo {
  static const unsigned kPrime = 0U - kGap;

  /// The same residue, below 2^47.
  static ANYWARP_INLINE unsigned long long fold(unsigned long long x) {
    return (x >> 32) * kGap + (x & 0xffffffffU);
  }
  /// For x below 2^49, whose high word times the gap fits in a word.
  static ANYWARP_INLINE unsigned reduce(unsigned long long x) {
    const unsigned low = static_cast<unsigned>(x);
    const unsigned sum = low + static_cast<unsigned>(x >> 32) * kGap;
    return sum < low || sum >= kPrime ? sum + kGap : sum;
  }
  static ANYWARP_INLINE unsigned long long times(unsigned a, unsigned b) {
    return fold(static_cast<unsigned long long>(a) * b);
  }
  /// a x - b y, for a and b below 2^21.
  static ANYWARP_INLINE unsigned difference(unsigned long long a, unsigned x, unsigned long long b,
                                            unsigned y) {
    return reduce(fold(a * x + b * (kPrime - y)));
  }
};

struct MrgFirst : Modulo<209> {
  static ANYWARP_INLINE unsigned next(unsigned oldest, unsigned middle, unsigned) {
    return difference(1403580, middle, 810728, oldest);
  }
};
struct MrgSecond : Modulo<22853> {
  static ANYWARP_INLINE unsigned next(unsigned oldest, unsigned, unsigned newest) {
    return difference(527612, newest, 1370589, oldest);
  }
};

template <class Part>
ANYWARP_INLINE unsigned step_mrg(unsigned (&s)[3]) {
  const unsigned next = Part::next(s[0], s[1], s[2]);
  s[0] = s[1];
  s[1] = s[2];
  return s[2] = next;
}

/// From 1 to the first prime.
ANYWARP_INLINE unsigned combine_mrg(unsigned first, unsigned second) {
  return first - second + (first > second ? 0U : 0U + MrgFirst::kPrime);
}

ANYWARP_INLINE unsigned next_residue(curandStateMRG32k3a_t* state) {
  return combine_mrg(step_mrg<MrgFirst>(state->s1), step_mrg<MrgSecond>(state->s2));
}

/// Stretches the residues over all words.
ANYWARP_INLINE unsigned word_of_residue(unsigned residue) {
  const double stretched = residue * 1.000000048662;
  return static_cast<unsigned>(stretched < 4294967295.0 ? stretched : 4294967295.0);
}

template <class Part>
ANYWARP_INLINE void apply_mrg(unsigned (&s)[3], const unsigned* factors) {
  unsigned terms[5] = {s[0], s[1], s[2], 0, 0};
  for (int i = 0; i < 2; ++i) terms[i + 3] = Part::next(terms[i], terms[i + 1], terms[i + 2]);
  const unsigned a = factors[0], b = factors[1], c = factors[2];
  for (int i = 0; i < 3; ++i) {
    s[i] = Part::reduce(Part::times(a, terms[i]) + Part::times(b, terms[i + 1]) +
                        Part::times(c, terms[i + 2]));
  }
}

ANYWARP_INLINE void jump_mrg(curandStateMRG32k3a_t* state, unsigned long long count,
                             const unsigned* table) {
  ANYWARP_RAND_NO_UNROLL
  for (; count != 0; count >>= kMrgDigitBits, table += 6 << kMrgDigitBits) {
    const unsigned digit = static_cast<unsigned>(count) % (1U << kMrgDigitBits);
    apply_mrg<MrgFirst>(state->s1, table + 6 * digit);
    apply_mrg<MrgSecond>(state->s2, table + 6 * digit + 3);
  }
}

template <class Part>
ANYWARP_INLINE void seed_mrg(unsigned (&s)[3], bool is_zero, unsigned outer, unsigned inner) {
  s[0] = s[2] = Part::reduce(Part::times(is_zero ? 1 : outer, 12345));
  s[1] = Part::reduce(Part::times(is_zero ? 1 : inner, 12345));
}

}  // namespace __anywarp_rand

ANYWARP_INLINE unsigned int curand(curandStateMRG32k3a_t* state) {
  return __anywarp_rand::word_of_residue(__anywarp_rand::next_residue(state));
}

ANYWARP_INLINE void skipahead(unsigned long long n, curandStateMRG32k3a_t* state) {
  __anywarp_rand::jump_mrg(state, n, __anywarp_rand::mrg_steps());
}

/// By n * 2^76 steps.
ANYWARP_INLINE void skipahead_subsequence(unsigned long long n, curandStateMRG32k3a_t* state) {
  __anywarp_rand::jump_mrg(state, n, __anywarp_rand::mrg_subsequences());
}

/// By n * 2^127 steps.
ANYWARP_INLINE void skipahead_sequence(unsigned long long n, curandStateMRG32k3a_t* state) {
  __anywarp_rand::jump_mrg(state, n, __anywarp_rand::mrg_sequences());
}

ANYWARP_INLINE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                unsigned long long offset, curandStateMRG32k3a_t* state) {
  // The seed's halves, masked as in rocRAND, scale L'Ecuyer's first state.
  const unsigned low = static_cast<unsigned>(seed) ^ 0x55555555U;
  const unsigned high = static_cast<unsigned>(seed >> 32) ^ 0xaaaaaaaaU;
  curandStateMRG32k3a_t fresh;
  __anywarp_rand::seed_mrg<__anywarp_rand::MrgFirst>(fresh.s1, seed == 0, low, high);
  __anywarp_rand::seed_mrg<__anywarp_rand::MrgSecond>(fresh.s2, seed == 0, high, low);
  skipahead(offset, &fresh);
  skipahead_subsequence(subsequence, &fresh);
  for (int i = 0; i < 3; ++i) {
    state->s1[i] = fresh.s1[i];
    state->s2[i] = fresh.s2[i];
  }
  __anywarp_rand::forget_spares(state);
}
