// What a program asks a plan to do, checked and put in one form.
#pragma once

#include <cufftXt.h>

#include <optional>

#include "libraries/fft/layout.h"

namespace anywarp::fft {

enum class Kind { kComplex, kRealToComplex, kComplexToReal };

struct Elements {
  Kind kind;
  Precision precision;
};

/// These refuse types that no transform has.
Elements elements_of(cufftType type);
Elements elements_of(cudaDataType input, cudaDataType output, cudaDataType execution);

struct Problem {
  Elements elements{};
  int rank = 0;
  PerAxis counts{};                      ///< of the real side, if there is one
  std::optional<PerAxis> input_strides;  ///< none in the basic layout
  std::optional<PerAxis> output_strides;

  /// In the basic layout and in place, a real row is padded to the size of its spectrum.
  [[nodiscard]] Layout input(bool is_in_place) const;
  [[nodiscard]] Layout output(bool is_in_place) const;
};

/// One side of cuFFT's advanced layout.
template <class Int>
struct Embedding {
  const Int* sizes = nullptr;
  Int stride = 1;
  Int distance = 0;
};

/// For `int` and `long long`. It refuses bad sizes.
template <class Int>
Problem problem_of(Elements elements, int rank, const Int* n, Int batch = 1,
                   Embedding<Int> input = {}, Embedding<Int> output = {});

}  // namespace anywarp::fft
