#include "libraries/rand/request.h"

#include <curand_kernel.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "libraries/rand/box_muller.h"
#include "libraries/rand/poisson.h"
#include "libraries/rand/vectorised.h"
#include "support/internal_error.h"

namespace anywarp::rand {
namespace {

namespace device = __anywarp_rand;

// All of this is inlined, so that `vectorised` can compile it for each instruction set.

template <class Real, class Word>
[[gnu::always_inline]] inline void make_uniform(Source source, const Word* __restrict words,
                                                Real* __restrict out, std::size_t count) {
  if (source == Source::kResidues) {
    for (std::size_t i = 0; i < count; ++i) out[i] = device::uniform_of_residue(words[i]);
  } else if (std::is_same_v<Real, float>) {
    for (std::size_t i = 0; i < count; ++i) out[i] = _curand_uniform(words[i]);
  } else if (source == Source::kXorwow || source == Source::kPhilox) {
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = device::uniform_of_pair(words[2 * i], words[2 * i + 1]);
    }
  } else {
    for (std::size_t i = 0; i < count; ++i) out[i] = _curand_uniform_double(words[i]);
  }
}

template <class Real, class Word>
[[gnu::always_inline]] inline void make_normal(Source source, const Word* __restrict words,
                                               Real* __restrict out, std::size_t count) {
  if (source == Source::kXorwow || source == Source::kPhilox || source == Source::kResidues) {
    make_uniform(source, words, out, count);
    for (std::size_t i = 0; i < count / 2; ++i) box_muller(out[2 * i], out[2 * i + 1]);
  } else if (std::is_same_v<Real, float>) {
    for (std::size_t i = 0; i < count; ++i) out[i] = device::normal_of_word(words[i]);
  } else {
    for (std::size_t i = 0; i < count; ++i) out[i] = device::normal_double_of_word(words[i]);
  }
}

template <class Real, class Word>
[[gnu::always_inline]] inline void make_reals(const Request& request, Source source,
                                              const Word* words, Real* out, std::size_t count) {
  if (!request.is_normal()) return make_uniform(source, words, out, count);
  make_normal(source, words, out, count);
  const Real mean = request.mean;
  const Real stddev = request.stddev;
  for (std::size_t i = 0; i < count; ++i) out[i] = mean + stddev * out[i];
  if (request.distribution == Distribution::kLogNormal) {
    for (std::size_t i = 0; i < count; ++i) out[i] = std::exp(out[i]);
  }
}

template <class Word>
[[gnu::always_inline]] inline void make_counts(const Request& request, Source source,
                                               const Word* words, unsigned* out,
                                               std::size_t count) {
  if (request.distribution == Distribution::kRoundedNormal) {
    const std::size_t stride = source == Source::kXorwow || source == Source::kResidues ? 2 : 1;
    float normals[2 * kMostConverted];
    make_normal(source, words, normals, stride * count);
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = device::round_count(request.mean, request.stddev, normals[stride * i]);
    }
  } else if (source == Source::kSobol) {
    const PoissonTable& table = *request.poisson;
    for (std::size_t i = 0; i < count; ++i) out[i] = table.invert(device::middle_of(words[i]));
  } else {
    const PoissonTable& table = *request.poisson;
    for (std::size_t i = 0; i < count; ++i) {
      out[i] = table.draw(source == Source::kResidues ? device::uniform_of_residue(words[i])
                                                      : device::middle_of(words[i]));
    }
  }
}

template <class Word>
[[gnu::always_inline]] inline void make_any(const Request& request, Source source,
                                            const Word* words, void* output, std::size_t count) {
  switch (request.distribution) {
    case Distribution::kWords:
      if (source == Source::kResidues) {
        std::transform(words, words + count, static_cast<Word*>(output), device::word_of_residue);
      } else {
        std::copy_n(words, count, static_cast<Word*>(output));
      }
      return;
    case Distribution::kPoissonByTable:
    case Distribution::kRoundedNormal:
      return make_counts(request, source, words, static_cast<unsigned*>(output), count);
    default:
      return request.is_wide()
                 ? make_reals(request, source, words, static_cast<double*>(output), count)
                 : make_reals(request, source, words, static_cast<float*>(output), count);
  }
}

}  // namespace

void convert(const Request& request, Source source, const unsigned* words, void* output,
             std::size_t count) {
  support::ensure(count <= kMostConverted, "a conversion fits its buffers");
  vectorised<make_any<unsigned>>(request, source, words, output, count);
}

void convert(const Request& request, const unsigned long long* sobol_points, void* output,
             std::size_t count) {
  support::ensure(count <= kMostConverted, "a conversion fits its buffers");
  make_any(request, Source::kSobol, sobol_points, output, count);
}

}  // namespace anywarp::rand
