// The types of a matrix's elements, and conversions between them.
#pragma once

#include <library_types.h>

#include <complex>
#include <cstddef>
#include <cstdint>

namespace anywarp::products {

/// Holds an element of any type exactly.
using Number = std::complex<double>;

/// 0 for a type that no function of cuBLAS takes.
constexpr std::int64_t bytes_in(cudaDataType type) {
  switch (type) {
    case CUDA_R_8I:
    case CUDA_R_8F_E4M3:
    case CUDA_R_8F_E5M2:
      return 1;
    case CUDA_C_8I:
    case CUDA_R_16F:
    case CUDA_R_16BF:
      return 2;
    case CUDA_R_32F:
    case CUDA_R_32I:
      return 4;
    case CUDA_R_64F:
    case CUDA_R_64I:
    case CUDA_C_32F:
      return 8;
    case CUDA_C_64F:
      return 16;
    default:
      return 0;
  }
}

constexpr bool is_complex(cudaDataType type) {
  return type == CUDA_C_8I || type == CUDA_C_32F || type == CUDA_C_64F;
}

constexpr bool is_fp8(cudaDataType type) {
  return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2;
}

Number read_number(const void* element, cudaDataType type);
/// Rounds to the nearest, with ties to even. Integers and 8-bit floats saturate.
void write_number(void* element, cudaDataType type, Number value);

/// The corner of some elements that are stored by columns.
struct Block {
  std::byte* start = nullptr;
  cudaDataType type = CUDA_R_32F;
  std::int64_t leading = 0;

  [[nodiscard]] std::byte* column(std::int64_t index) const {
    return start + index * leading * bytes_in(type);
  }
};

/// Rounds as `write_number` does. To and from float it works on whole vectors.
void convert(const Block& from, const Block& to, std::int64_t rows, std::int64_t columns);

}  // namespace anywarp::products
