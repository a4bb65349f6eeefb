#include "libraries/rand/directions.h"

#include <curand_kernel.h>

#include <bit>
#include <cstring>

#include "libraries/common/call.h"

namespace anywarp::rand {
namespace {

struct SobolRecord {
  unsigned polynomial;  // Bit i is the coefficient of x^i.
  unsigned first_numbers[18];
};

constexpr unsigned char kSobolRecords[] = {
#embed "sobol_records.bin"
};
static_assert(sizeof kSobolRecords == kMostDimensions * sizeof(SobolRecord));

template <class Word>
void write_plain_directions(std::size_t dimension, Word* vectors) {
  constexpr int kBits = 8 * sizeof(Word);
  SobolRecord record{};
  std::memcpy(&record, kSobolRecords + dimension * sizeof record, sizeof record);
  const int degree = std::bit_width(record.polynomial) - 1;
  for (int i = 0; i < kBits; ++i) {
    if (degree == 0 || i < degree) {
      vectors[i] = Word{degree == 0 ? 1 : record.first_numbers[i]} << (kBits - 1 - i);
      continue;
    }
    Word vector = vectors[i - degree] >> degree;
    for (int power = 0; power < degree; ++power) {
      vector ^= vectors[i - degree + power] & (0 - Word{record.polynomial >> power & 1});
    }
    vectors[i] = vector;
  }
}

/// Matoušek's linear scrambling: each bit of a point also flips a random choice of those below it.
template <class Word>
void scramble_directions(std::size_t dimension, Word* vectors) {
  constexpr int kBits = 8 * sizeof(Word);
  Word flips[kBits];
  for (int depth = 0; depth < kBits; ++depth) {
    flips[depth] = (scramble_bits(dimension, depth) | 1ULL << 63) >> (64 - kBits + depth);
  }
  for (int i = 0; i < kBits; ++i) {
    Word vector = 0;
    for (Word rest = vectors[i]; rest != 0; rest &= rest - 1) {
      vector ^= flips[kBits - 1 - std::countr_zero(rest)];
    }
    vectors[i] = vector;
  }
}

template <class Vectors, bool kIsScrambled>
Vectors* all_directions() {
  static Vectors* const table = [] {
    auto* const made = new Vectors[kMostDimensions];
    for (std::size_t i = 0; i < kMostDimensions; ++i) write_directions(i, kIsScrambled, made[i]);
    return made;
  }();
  return table;
}

template <class Vectors>
void give_directions(Vectors** vectors, bool is_plain, bool is_scrambled) {
  libraries::require(vectors != nullptr && (is_plain || is_scrambled), CURAND_STATUS_OUT_OF_RANGE);
  *vectors = is_plain ? all_directions<Vectors, false>() : all_directions<Vectors, true>();
}

template <class Word>
void give_constants(Word** constants) {
  libraries::require(constants != nullptr, CURAND_STATUS_OUT_OF_RANGE);
  static Word* const table = [] {
    auto* const made = new Word[kMostDimensions];
    for (std::size_t i = 0; i < kMostDimensions; ++i) made[i] = scramble_constant<Word>(i);
    return made;
  }();
  *constants = table;
}

}  // namespace

unsigned long long scramble_bits(std::size_t dimension, unsigned index) {
  const uint4 bits = curand_Philox4x32_10(make_uint4(index, 0, dimension, 0), make_uint2(0, 0));
  return static_cast<unsigned long long>(bits.x) << 32 | bits.y;
}

void write_directions(std::size_t dimension, bool is_scrambled, unsigned* vectors) {
  write_plain_directions(dimension, vectors);
  if (is_scrambled) scramble_directions(dimension, vectors);
}

void write_directions(std::size_t dimension, bool is_scrambled, unsigned long long* vectors) {
  write_plain_directions(dimension, vectors);
  if (is_scrambled) scramble_directions(dimension, vectors);
}

void get_direction_vectors(curandDirectionVectors32_t** vectors, curandDirectionVectorSet_t set) {
  give_directions(vectors, set == CURAND_DIRECTION_VECTORS_32_JOEKUO6,
                  set == CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6);
}

void get_direction_vectors(curandDirectionVectors64_t** vectors, curandDirectionVectorSet_t set) {
  give_directions(vectors, set == CURAND_DIRECTION_VECTORS_64_JOEKUO6,
                  set == CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6);
}

void get_scramble_constants(unsigned** constants) { give_constants(constants); }

void get_scramble_constants(unsigned long long** constants) { give_constants(constants); }

}  // namespace anywarp::rand
