// Poisson numbers: for any mean with curand_poisson, or from a table with curand_discrete.
#pragma once

#include "normal.h"

// curandCreatePoissonDistribution makes these. On a GPU that is NVIDIA's, so the layouts are too.
struct curandHistogramM2_st {
  curandHistogramM2V_t V, host_V;
  curandHistogramM2K_t K, host_K;
  unsigned int host_gen;
};
struct curandDistributionM2Shift_st {
  curandHistogramM2_t histogram, host_histogram;
  unsigned int shift, length, host_gen;
};
struct curandDiscreteDistribution_st {
  curandDiscreteDistribution_t self_host_ptr;
  curandDistributionM2Shift_t M2, host_M2;
  double stddev, mean;
  curandMethod_t method;
  unsigned int host_gen;
};

namespace __anywarp_rand {

/// Above this, a rounded normal number serves.
const int kLargestExactMean = 4000;

ANYWARP_INLINE unsigned round_count(double mean, double stddev, double normal) {
  return static_cast<unsigned>(stddev * normal + mean + 0.5);
}

/// Knuth's: counts uniform factors until their product is small.
template <class State>
ANYWARP_INLINE unsigned poisson_by_products(State* state, float mean) {
  float product = expf(mean);
  unsigned count = 0;
  while ((product *= curand_uniform(state)) > 1) ++count;
  return count;
}

/// Hörmann's PTRS ("The transformed rejection method for generating Poisson random variables").
template <class State>
ANYWARP_INLINE unsigned poisson_by_rejection(State* state, double mean) {
  const double b = 0.931 + 2.53 * sqrt(mean);
  const double a = 0.02483 * b - 0.059;
  for (;;) {
    const double u = curand_uniform(state) - 0.5;
    const double v = curand_uniform(state);
    const double margin = 0.5 - fabs(u);
    const double k = floor((2 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return static_cast<unsigned>(k);
    if (k < 1 || (margin < 0.013 && v > margin)) continue;
    const double hat = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    // With Stirling's series for k!, whose error matters only where a mean of 64 never gets.
    const double bound = k - mean - k * log(k / mean) - 1 / (12 * k);
    if (log(hat * sqrt(CURAND_2PI_DOUBLE * k)) <= bound) return static_cast<unsigned>(k);
  }
}

/// Sums the probabilities from nine standard deviations below the mean.
ANYWARP_INLINE unsigned poisson_by_inversion(double uniform, double mean) {
  double k = floor(fmax(0.0, mean - 9 * sqrt(mean)));
  double term = exp(k == 0 ? -mean : k * log(mean) - mean - lgamma(k + 1));
  for (double rest = uniform - term; rest > 0 && (k < mean || term > 1e-15); rest -= term) {
    term *= mean / ++k;
  }
  return static_cast<unsigned>(k);
}

template <class State>
ANYWARP_INLINE unsigned poisson_of_many_words(State* state, double mean) {
  if (mean < 64) return poisson_by_products(state, static_cast<float>(mean));
  if (mean <= kLargestExactMean) return poisson_by_rejection(state, mean);
  return round_count(mean, sqrt(mean), curand_normal_double(state));
}

/// A square histogram (Marsaglia, Tsang and Wang, 2004) has columns of equal probability. Column j
/// gives j below its division, and its alias above.
ANYWARP_INLINE unsigned from_histogram(double uniform, unsigned columns, const double* divisions,
                                       const unsigned* aliases) {
  const unsigned scaled = static_cast<unsigned>(uniform * columns);
  const unsigned column = scaled < columns ? scaled : columns - 1;
  const unsigned alias = aliases[column];
  return ANYWARP_RAND_UNPREDICTABLE(uniform < divisions[column]) ? column : alias;
}

ANYWARP_INLINE unsigned from_histogram(double uniform, const curandDistributionM2Shift_st* table) {
  return table->shift +
         from_histogram(uniform, table->length, table->histogram->V, table->histogram->K);
}

}  // namespace __anywarp_rand

/// Takes one word, as Sobol's points and the threads that share an MTGP32 state need.
template <class State>
ANYWARP_INLINE unsigned int curand_poisson(State* state, double lambda) {
  using namespace __anywarp_rand;
  const auto word = curand(state);
  if (lambda < 1000) return poisson_by_inversion(middle_of(word), lambda);
  return round_count(lambda, sqrt(lambda), normal_double_of_word(word));
}
ANYWARP_INLINE unsigned int curand_poisson(curandStateXORWOW_t* state, double lambda) {
  return __anywarp_rand::poisson_of_many_words(state, lambda);
}
ANYWARP_INLINE unsigned int curand_poisson(curandStateMRG32k3a_t* state, double lambda) {
  return __anywarp_rand::poisson_of_many_words(state, lambda);
}
ANYWARP_INLINE unsigned int curand_poisson(curandStatePhilox4_32_10_t* state, double lambda) {
  return __anywarp_rand::poisson_of_many_words(state, lambda);
}

namespace __anywarp_rand {

ANYWARP_INLINE uint4 round_counts(double mean, double stddev, double4 z) {
  return make_uint4(round_count(mean, stddev, z.x), round_count(mean, stddev, z.y),
                    round_count(mean, stddev, z.z), round_count(mean, stddev, z.w));
}

}  // namespace __anywarp_rand

ANYWARP_INLINE uint4 curand_poisson4(curandStatePhilox4_32_10_t* state, double lambda) {
  if (lambda > __anywarp_rand::kLargestExactMean) {
    return __anywarp_rand::round_counts(lambda, sqrt(lambda), curand_normal4_double(state));
  }
  uint4 counts = make_uint4(0, 0, 0, 0);
  ANYWARP_RAND_NO_UNROLL
  for (int i = 0; i < 4; ++i) {
    counts = make_uint4(counts.y, counts.z, counts.w, curand_poisson(state, lambda));
  }
  return counts;
}

template <class State>
ANYWARP_INLINE unsigned int curand_discrete(State* state, curandDiscreteDistribution_t table) {
  if (table->method == CURAND_M2) {
    return __anywarp_rand::from_histogram(_curand_uniform_double(curand(state)), table->M2);
  }
  return __anywarp_rand::round_count(table->mean, table->stddev, curand_normal_double(state));
}

ANYWARP_INLINE uint4 curand_discrete4(curandStatePhilox4_32_10_t* state,
                                      curandDiscreteDistribution_t table) {
  using __anywarp_rand::from_histogram;
  if (table->method != CURAND_M2) {
    return __anywarp_rand::round_counts(table->mean, table->stddev, curand_normal4_double(state));
  }
  const uint4 words = curand4(state);
  return make_uint4(from_histogram(_curand_uniform_double(words.x), table->M2),
                    from_histogram(_curand_uniform_double(words.y), table->M2),
                    from_histogram(_curand_uniform_double(words.z), table->M2),
                    from_histogram(_curand_uniform_double(words.w), table->M2));
}
