// The calls of OpenBLAS that a product is made of.
#pragma once

#include "libraries/blas/gemm/product.h"

namespace anywarp::products {

/// A part of A or B, with the type of the sums.
struct Panel {
  Block block;
  bool is_transposed = false;
  bool is_conjugated = false;
};

/// sums = alpha a b + beta sums, where `a` is `rows` by `depth`. The depth may be 0.
void multiply(std::int64_t rows, std::int64_t columns, std::int64_t depth, Number alpha,
              const Panel& a, const Panel& b, Number beta, const Block& sums);

/// Whole members of a batch, all float or all double, where C is D. For tiny ones it saves
/// OpenBLAS's work on each call, and the lock that its calls share.
void multiply_members(const Product& product, std::int64_t first, std::int64_t end, Number alpha,
                      Number beta);

}  // namespace anywarp::products
