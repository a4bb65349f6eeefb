// MTGP32 (Saito and Matsumoto, "Variants of Mersenne Twister suitable for graphic processors").
//
// A block shares one state, a ring whose last 351 words count. Up to 256 threads each add a word.
#pragma once

#include <assert.h>

#include "common.h"

#define MTGPDC_MEXP 11213
#define MTGPDC_N 351
#define MTGP32_STATE_SIZE 1024
#define MTGP32_STATE_MASK 1023
#define CURAND_NUM_MTGP32_PARAMS 200

typedef struct mtgp32_params_fast {
  int mexp, pos, sh1, sh2;
  unsigned int tbl[16], tmp_tbl[16], flt_tmp_tbl[16];
  unsigned int mask;
  unsigned char poly_sha1[21];
} mtgp32_params_fast_t;

typedef struct mtgp32_kernel_params {
  unsigned int pos_tbl[CURAND_NUM_MTGP32_PARAMS];
  unsigned int param_tbl[CURAND_NUM_MTGP32_PARAMS][16];
  unsigned int temper_tbl[CURAND_NUM_MTGP32_PARAMS][16];
  unsigned int single_temper_tbl[CURAND_NUM_MTGP32_PARAMS][16];
  unsigned int sh1_tbl[CURAND_NUM_MTGP32_PARAMS];
  unsigned int sh2_tbl[CURAND_NUM_MTGP32_PARAMS];
  unsigned int mask[1];
} mtgp32_kernel_params_t;

typedef struct curandStateMtgp32 {
  unsigned int s[MTGP32_STATE_SIZE];
  int offset;
  int pIdx;
  mtgp32_kernel_params_t* k;
} curandStateMtgp32_t;

namespace __anywarp_rand {

/// The first MTGPDC_N words of generator `index`.
inline void seed_mtgp(unsigned* words, const mtgp32_params_fast_t& set, unsigned long long seed,
                      unsigned index) {
  const unsigned hidden = set.tbl[4] ^ set.tbl[8] << 16;
  const unsigned halves = hidden + (hidden >> 16);
  const unsigned filler = ((halves + (halves >> 8)) & 0xff) * 0x01010101U;
  words[0] = static_cast<unsigned>(seed ^ seed >> 32) + index + 1;
  for (unsigned i = 1; i < MTGPDC_N; ++i) {
    words[i] = (i == 1 ? hidden : filler) ^ (1812433253U * (words[i - 1] ^ words[i - 1] >> 30) + i);
  }
}

/// A new word, but for the entry of the recursion table that its low four bits choose.
ANYWARP_INLINE unsigned mix_mtgp(unsigned masked_oldest, unsigned second, unsigned middle,
                                 unsigned left_shift, unsigned right_shift) {
  const unsigned joined = masked_oldest ^ second;
  return joined ^ joined << left_shift ^ middle >> right_shift;
}

ANYWARP_INLINE unsigned tempering_entry(unsigned before_middle) {
  const unsigned halves = before_middle ^ before_middle >> 16;
  return (halves ^ halves >> 8) % 16;
}

#ifdef __CUDA__
/// All of the block's threads call this. With kAsFloat it gives the bits of a float in [1, 2).
template <bool kAsFloat>
ANYWARP_DEVICE_INLINE unsigned next_mtgp(curandStateMtgp32_t* state, unsigned index,
                                         unsigned count) {
  const mtgp32_kernel_params_t& sets = *state->k;
  const int set = state->pIdx;
  const unsigned start = state->offset;
  const unsigned oldest = start + index;
  const unsigned middle = oldest + sets.pos_tbl[set];
  unsigned* const ring = state->s;
  unsigned word = mix_mtgp(ring[oldest & MTGP32_STATE_MASK] & sets.mask[0],
                           ring[(oldest + 1) & MTGP32_STATE_MASK], ring[middle & MTGP32_STATE_MASK],
                           sets.sh1_tbl[set], sets.sh2_tbl[set]);
  word ^= sets.param_tbl[set][word % 16];
  ring[(oldest + MTGPDC_N) & MTGP32_STATE_MASK] = word;
  const unsigned entry = tempering_entry(ring[(middle - 1) & MTGP32_STATE_MASK]);
  __syncthreads();
  if (index == 0) state->offset = (start + count) & MTGP32_STATE_MASK;
  __syncthreads();
  return kAsFloat ? word >> 9 ^ sets.single_temper_tbl[set][entry]
                  : word ^ sets.temper_tbl[set][entry];
}

template <bool kAsFloat>
ANYWARP_DEVICE_INLINE unsigned next_mtgp(curandStateMtgp32_t* state) {
  const unsigned count = blockDim.x * blockDim.y * blockDim.z;
  assert(count <= 256 && "at most 256 threads can share an MTGP32 state");
  const unsigned index = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  return next_mtgp<kAsFloat>(state, index, count);
}
#endif

}  // namespace __anywarp_rand

#ifdef __CUDA__
ANYWARP_DEVICE_INLINE unsigned int curand(curandStateMtgp32_t* state) {
  return __anywarp_rand::next_mtgp<false>(state);
}
ANYWARP_DEVICE_INLINE unsigned int curand_mtgp32_specific(curandStateMtgp32_t* state,
                                                          unsigned char index, unsigned char n) {
  return __anywarp_rand::next_mtgp<false>(state, index, n);
}
ANYWARP_DEVICE_INLINE float curand_mtgp32_single(curandStateMtgp32_t* state) {
  return __uint_as_float(__anywarp_rand::next_mtgp<true>(state));
}
ANYWARP_DEVICE_INLINE float curand_mtgp32_single_specific(curandStateMtgp32_t* state,
                                                          unsigned char index, unsigned char n) {
  return __uint_as_float(__anywarp_rand::next_mtgp<true>(state, index, n));
}
#endif
