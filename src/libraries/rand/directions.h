// The direction vectors of Sobol sequences, from Joe and Kuo's numbers (2008).
#pragma once

#include <curand.h>

#include <cstddef>

namespace anywarp::rand {

constexpr std::size_t kMostDimensions = 20'000;

/// Writes as many vectors as the word has bits. A 32-bit vector is the top of the 64-bit one.
void write_directions(std::size_t dimension, bool is_scrambled, unsigned* vectors);
void write_directions(std::size_t dimension, bool is_scrambled, unsigned long long* vectors);

unsigned long long scramble_bits(std::size_t dimension, unsigned index);
template <class Word>
Word scramble_constant(std::size_t dimension) {
  return scramble_bits(dimension, 64) >> (64 - 8 * sizeof(Word));
}

// The tables are made at the first call, and last as long as the process.
void get_direction_vectors(curandDirectionVectors32_t** vectors, curandDirectionVectorSet_t set);
void get_direction_vectors(curandDirectionVectors64_t** vectors, curandDirectionVectorSet_t set);
void get_scramble_constants(unsigned** constants);
void get_scramble_constants(unsigned long long** constants);

}  // namespace anywarp::rand
