#include "libraries/blas/gemm/tiling.h"

#include <algorithm>

namespace anywarp::products {
namespace {

// Costs are counted in multiplications, of which a core does about 40 in a nanosecond.
constexpr double kCostOfCall = 4000;
constexpr double kCostOfFetch = 8;
constexpr double kCostWorthThread = 500'000;

/// A float holds a sum of this many products of bytes exactly.
constexpr std::int64_t kDeepestPanel = 1024;
constexpr std::int64_t kShallowestPanel = 256;
/// Elements that stay in a core's second cache between their conversion and their use.
constexpr std::int64_t kCachedElements = 1 << 16;
constexpr std::int64_t kWidestSkinny = 16;
constexpr std::int64_t kSideMultiple = 16;

std::int64_t pieces_of(std::int64_t length, std::int64_t piece) {
  return (length + piece - 1) / piece;
}

std::int64_t half_of(std::int64_t side) {
  return pieces_of(side, 2 * kSideMultiple) * kSideMultiple;
}

/// OpenBLAS packs its panels anew for each tile. On one core that costs 3% with tiles of 1024, 6%
/// with 512, 10% with 256 and 17% with 128, so the smaller a tile is, the fewer must be at hand to
/// make it worth cutting again.
bool is_worth_halving(std::int64_t side, std::int64_t tiles) {
  return side > 1024 || (side > 512 && tiles < 64) || (side > 256 && tiles < 16) ||
         (side > 128 && tiles < 8) || (side > 32 && tiles < 2);
}

}  // namespace

Tiling::Tiling(const Product& product, bool is_staged)
    : m_(product.m), n_(product.n), k_(product.k), count_(product.count), depth_(k_) {
  if (std::min(m_, n_) <= kWidestSkinny) {
    cut_skinny(product);
  } else {
    cut_evenly(is_staged);
  }
}

/// One matrix is far the larger, and the time goes into fetching it. So a panel of it is long in
/// the direction in which it is stored.
void Tiling::cut_skinny(const Product& product) {
  const bool is_tall = m_ >= n_;
  const bool is_stored_along_k = is_tall ? product.a.is_transposed : !product.b.is_transposed;
  const std::int64_t side =
      is_stored_along_k ? kCachedElements / kDeepestPanel : kLongestStagedSide;
  set_sides(is_tall ? std::min(m_, side) : m_, is_tall ? n_ : std::min(n_, side));
  depth_ = std::min(kDeepestPanel, kCachedElements / std::max(rows_, columns_));
}

void Tiling::cut_evenly(bool is_staged) {
  set_sides(m_, n_);
  for (;;) {
    const std::int64_t side = std::max(rows_, columns_);
    const bool must = is_staged && side > kLongestStagedSide;
    if (!must && (cost() < 2 * kCostWorthThread || !is_worth_halving(side, tiles()))) break;
    if (columns_ == side) {
      set_sides(rows_, half_of(side));
    } else {
      set_sides(half_of(side), columns_);
    }
  }
  if (is_staged)
    depth_ = std::clamp(kCachedElements / (rows_ + columns_), kShallowestPanel, kDeepestPanel);
}

void Tiling::set_sides(std::int64_t rows, std::int64_t columns) {
  rows_ = rows;
  columns_ = columns;
  down_ = pieces_of(m_, rows);
  across_ = pieces_of(n_, columns);
}

double Tiling::cost() const {
  const auto area = static_cast<double>(rows_ * columns_);
  const auto edge = static_cast<double>(rows_ + columns_);
  return kCostOfCall + static_cast<double>(k_) * (area + kCostOfFetch * edge) + kCostOfFetch * area;
}

std::int64_t Tiling::grain() const {
  return 1 + static_cast<std::int64_t>(kCostWorthThread / cost());
}

Tile Tiling::tile(std::int64_t number) const {
  const std::int64_t row = number % down_ * rows_, column = number / down_ % across_ * columns_;
  return {number / down_ / across_, row, column, std::min(rows_, m_ - row),
          std::min(columns_, n_ - column)};
}

}  // namespace anywarp::products
