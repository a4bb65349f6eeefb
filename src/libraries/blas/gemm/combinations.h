// The types that go together in a product, as cuBLAS's manual lists them.
#pragma once

#include <cublas_api.h>

#include <optional>

namespace anywarp::products {

struct Combination {
  cudaDataType scale;       ///< of alpha and beta
  cudaDataType arithmetic;  ///< of our sums, which are never less precise than those asked for
};

/// For A and B of the type `input`, and C of the type `output`.
std::optional<Combination> combination_of(int compute, cudaDataType input, cudaDataType output);

}  // namespace anywarp::products
