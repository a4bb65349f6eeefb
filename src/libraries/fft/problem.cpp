#include "libraries/fft/problem.h"

#include <bit>

#include "libraries/common/call.h"

namespace anywarp::fft {
namespace {

using libraries::require;

/// Refuses a product so large that a size in bytes, or a sum of a few, could overflow.
std::int64_t bounded_product(std::int64_t a, std::int64_t b) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 56;
  std::int64_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product) && product <= kMostElements, CUFFT_INVALID_SIZE);
  return product;
}

Layout layout_of(const Problem& problem, Kind real_in, const std::optional<PerAxis>& strides,
                 bool is_in_place) {
  const bool is_real = problem.elements.kind == real_in;
  const std::int64_t bins = problem.counts[kLastAxis] / 2 + 1;
  Layout layout{problem.elements.precision, is_real ? 1 : 2, problem.counts};
  if (!is_real && problem.elements.kind != Kind::kComplex) layout.counts[kLastAxis] = bins;
  if (!strides) return layout.packed(is_real && is_in_place ? 2 * bins : 0);
  layout.strides = *strides;
  return layout;
}

template <class Int>
PerAxis strides_of(const Problem& problem, const Embedding<Int>& embedding) {
  require(embedding.sizes != nullptr && embedding.stride > 0 && embedding.distance > 0,
          CUFFT_INVALID_VALUE);
  PerAxis strides{problem.counts[0] > 1 ? embedding.distance : 0, 0, 0, embedding.stride};
  for (int dimension = problem.rank - 1, axis = kLastAxis; dimension > 0; --dimension, --axis) {
    require(embedding.sizes[dimension] >= 0, CUFFT_INVALID_VALUE);
    strides[axis - 1] = bounded_product(strides[axis], embedding.sizes[dimension]);
  }
  for (int axis = 0; axis < kAxes; ++axis) bounded_product(strides[axis], problem.counts[axis]);
  return strides;
}

}  // namespace

Elements elements_of(cufftType type) {
  switch (type) {
    case CUFFT_C2C:
      return {Kind::kComplex, Precision::kSingle};
    case CUFFT_R2C:
      return {Kind::kRealToComplex, Precision::kSingle};
    case CUFFT_C2R:
      return {Kind::kComplexToReal, Precision::kSingle};
    case CUFFT_Z2Z:
      return {Kind::kComplex, Precision::kDouble};
    case CUFFT_D2Z:
      return {Kind::kRealToComplex, Precision::kDouble};
    case CUFFT_Z2D:
      return {Kind::kComplexToReal, Precision::kDouble};
  }
  throw libraries::Refusal{CUFFT_INVALID_TYPE};
}

Elements elements_of(cudaDataType input, cudaDataType output, cudaDataType execution) {
  struct Types {
    Precision precision;
    cudaDataType real;
    cudaDataType complex;
  };
  for (const auto [precision, real, complex] : {Types{Precision::kHalf, CUDA_R_16F, CUDA_C_16F},
                                                {Precision::kBfloat, CUDA_R_16BF, CUDA_C_16BF},
                                                {Precision::kSingle, CUDA_R_32F, CUDA_C_32F},
                                                {Precision::kDouble, CUDA_R_64F, CUDA_C_64F}}) {
    if (execution != complex && execution != real) continue;
    if (input == complex && output == complex) return {Kind::kComplex, precision};
    if (input == real && output == complex) return {Kind::kRealToComplex, precision};
    if (input == complex && output == real) return {Kind::kComplexToReal, precision};
  }
  throw libraries::Refusal{CUFFT_INVALID_TYPE};
}

Layout Problem::input(bool is_in_place) const {
  return layout_of(*this, Kind::kRealToComplex, input_strides, is_in_place);
}

Layout Problem::output(bool is_in_place) const {
  return layout_of(*this, Kind::kComplexToReal, output_strides, is_in_place);
}

template <class Int>
Problem problem_of(Elements elements, int rank, const Int* n, Int batch, Embedding<Int> input,
                   Embedding<Int> output) {
  require(rank >= 1 && rank <= 3 && n != nullptr, CUFFT_INVALID_VALUE);
  require(batch > 0, CUFFT_INVALID_SIZE);
  Problem problem{.elements = elements, .rank = rank, .counts = {batch, 1, 1, 1}};
  std::int64_t total = batch;
  for (int dimension = 0; dimension < rank; ++dimension) {
    require(n[dimension] > 0, CUFFT_INVALID_SIZE);
    if (bytes_in(elements.precision) == 2)
      require(std::has_single_bit<std::uint64_t>(n[dimension]), CUFFT_NOT_SUPPORTED);
    total = bounded_product(total, n[dimension]);
    problem.counts[kAxes - rank + dimension] = n[dimension];
  }
  if (input.sizes != nullptr || output.sizes != nullptr) {
    problem.input_strides = strides_of(problem, input);
    problem.output_strides = strides_of(problem, output);
  }
  return problem;
}

template Problem problem_of(Elements, int, const int*, int, Embedding<int>, Embedding<int>);
template Problem problem_of(Elements, int, const long long*, long long, Embedding<long long>,
                            Embedding<long long>);

}  // namespace anywarp::fft
