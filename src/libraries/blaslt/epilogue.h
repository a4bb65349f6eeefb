// The body of cublasLtMatmul: its product, and all that is done to each tile of it.
#pragma once

#include "libraries/blaslt/matmul.h"

namespace anywarp::blaslt {

/// Alpha and beta. Where one is a vector, with an element for each row of D, its number is 1.
struct Factors {
  products::Number alpha;
  products::Number beta;
  const void* alpha_vector = nullptr;
  const void* beta_vector = nullptr;
};

void run_matmul(libraries::Work& work, const Matmul& matmul, Factors factors);

}  // namespace anywarp::blaslt
