// What one call asks for, and how a generator's words become those numbers.
#pragma once

#include <cstddef>
#include <memory>

namespace anywarp::rand {

class PoissonTable;

enum class Distribution { kWords, kUniform, kNormal, kLogNormal, kPoissonByTable, kRoundedNormal };

struct Request {
  Distribution distribution;
  void* output;
  std::size_t count;
  std::size_t element_bytes;
  double mean = 0;
  double stddev = 1;
  std::shared_ptr<const PoissonTable> poisson = nullptr;

  [[nodiscard]] bool is_wide() const { return element_bytes == 8; }
  [[nodiscard]] bool is_normal() const {
    return distribution == Distribution::kNormal || distribution == Distribution::kLogNormal;
  }
  [[nodiscard]] void* address_of(std::size_t index) const {
    return static_cast<char*>(output) + index * element_bytes;
  }
};

/// How the device API treats a generator's words, which the host API follows.
enum class Source {
  kXorwow,    // Normals come in pairs, and a double takes two words.
  kPhilox,    // The same, but rounded normals use both numbers of a pair.
  kResidues,  // MRG32k3a's are no full words, and a double takes one.
  kTwister,   // One word gives one number.
  kSobol,     // The same, and a greater word gives no smaller a number.
};

/// The most numbers that one conversion makes.
constexpr std::size_t kMostConverted = 512;

/// Writes `count` numbers, which must be whole pairs where they come so.
void convert(const Request& request, Source source, const unsigned* words, void* output,
             std::size_t count);
void convert(const Request& request, const unsigned long long* sobol_points, void* output,
             std::size_t count);

}  // namespace anywarp::rand
