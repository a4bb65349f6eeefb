// The matrix product behind cuBLAS and cuBLASLt: D = alpha A B + beta C, for each member of a
// batch.
//
// OpenBLAS multiplies floats, doubles and their complex forms, on one thread. So D is cut into
// tiles for the device's threads (tiling.h), and what has another type is converted on the way, a
// panel at a time. In a product of two f16 matrices of 2048 by 2048, a thread takes a tile of 512
// by 512. Eight times it widens 512 by 256 of A and 256 by 512 of B, and has OpenBLAS add their
// product to a tile of floats. Then it rounds that into D. A thread keeps its three buffers, which
// are a few megabytes whatever the size of the product.
#pragma once

#include <functional>

#include "libraries/blas/gemm/matrices.h"

namespace anywarp::products {

/// Of a tile that goes through a buffer, as all do that have an epilogue.
constexpr std::int64_t kLongestStagedSide = 512;

/// A part of one D.
struct Tile {
  std::int64_t index;  ///< in the batch
  std::int64_t row;    ///< a multiple of 8
  std::int64_t column;
  std::int64_t rows;
  std::int64_t columns;
};

struct Product {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t count = 1;
  Matrices a;
  Matrices b;
  Matrices c;  ///< not transposed, and D itself or apart from it
  Matrices d;  ///< not transposed
  /// The type of the sums: float, double, their complex forms, or CUDA_R_32I for bytes.
  cudaDataType arithmetic = CUDA_R_32F;
};

/// Changes a finished tile before it is rounded into D. Several threads call it at once.
using Epilogue = std::function<void(const Tile& tile, const Block& sums)>;

/// Refuses the call, as not supported, if OpenBLAS cannot count that far.
void require_32_bit_sizes(const Product& product);

/// False if a matrix that is certain to be used is null.
bool has_its_matrices(const Product& product, const Factor& alpha, const Factor& beta);

/// Names its ranges. With alpha = 0 it does not read A and B, nor C with beta = 0.
void compute(libraries::Work& work, const Product& product, Number alpha, Number beta,
             const Epilogue& epilogue = nullptr);

}  // namespace anywarp::products
