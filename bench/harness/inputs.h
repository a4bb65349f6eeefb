// Seeded inputs, bit-identical whichever compiler builds them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

struct Random {
  uint64_t state;
  uint32_t next() {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return static_cast<uint32_t>(state >> 32);
  }
  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(uint64_t{next()} * limit >> 32); }
};

inline std::vector<float> random_floats(size_t count, uint64_t seed, float low, float high) {
  Random random{seed};
  std::vector<float> values(count);
  // The product is exact in double, so FMA contraction cannot change the result.
  const double step = static_cast<double>(high - low) / (1 << 24);
  for (float& value : values) value = static_cast<float>(low + step * (random.next() >> 8));
  return values;
}

template <class T>
std::vector<T> random_ints(size_t count, uint64_t seed, uint32_t limit) {
  Random random{seed};
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.below(limit));
  return values;
}

}  // namespace bench
