// How a product is cut up.
//
// OpenBLAS's order of summation depends on the sizes that it is given. So the cuts follow from the
// product's shape alone, and a result has the same bits on any number of threads.
#pragma once

#include "libraries/blas/gemm/product.h"

namespace anywarp::products {

/// With at most this many rows or columns, it is faster to take them one by one as vectors.
constexpr std::int64_t kMostVectors = 3;

class Tiling {
 public:
  /// `is_staged` if a tile or a panel goes through a buffer. No size but k may be 0.
  Tiling(const Product& product, bool is_staged);

  [[nodiscard]] std::int64_t tiles() const { return count_ * down_ * across_; }
  [[nodiscard]] Tile tile(std::int64_t number) const;
  /// The most terms of a sum that one panel holds.
  [[nodiscard]] std::int64_t depth() const { return depth_; }
  /// The fewest tiles that are worth another thread.
  [[nodiscard]] std::int64_t grain() const;

 private:
  void cut_skinny(const Product& product);
  void cut_evenly(bool is_staged);
  void set_sides(std::int64_t rows, std::int64_t columns);
  [[nodiscard]] double cost() const;

  std::int64_t m_;
  std::int64_t n_;
  std::int64_t k_;
  std::int64_t count_;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t depth_;
  std::int64_t down_ = 1;
  std::int64_t across_ = 1;
};

}  // namespace anywarp::products
