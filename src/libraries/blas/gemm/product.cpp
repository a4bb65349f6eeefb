#include "libraries/blas/gemm/product.h"

#include <climits>
#include <utility>
#include <vector>

#include "libraries/blas/gemm/panels.h"
#include "libraries/blas/gemm/tiling.h"
#include "libraries/common/call.h"

namespace anywarp::products {
namespace {

/// Aligned, so that OpenBLAS takes the same path through it on every thread.
class Buffer {
 public:
  Block hold(cudaDataType type, std::int64_t rows, std::int64_t columns) {
    const std::size_t lines = rows * columns * bytes_in(type) / sizeof(Line) + 1;
    if (lines > lines_.size()) lines_ = std::vector<Line>(lines);
    return {lines_.data()->bytes, type, rows};
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  std::vector<Line> lines_;
};

struct Buffers {
  Buffer a;
  Buffer b;
  Buffer sums;
  Buffer integers;
};
thread_local Buffers buffers;

Panel panel_of(const Matrices& matrices, const Tile& part, cudaDataType type, Buffer& buffer) {
  Panel panel{matrices.at(part.index, part.row, part.column), matrices.is_transposed,
              matrices.is_conjugated};
  if (matrices.type == type) return panel;
  const std::int64_t rows = matrices.is_transposed ? part.columns : part.rows;
  const std::int64_t columns = matrices.is_transposed ? part.rows : part.columns;
  const Block stored = std::exchange(panel.block, buffer.hold(type, rows, columns));
  convert(stored, panel.block, rows, columns);
  return panel;
}

bool is_same_place(const Matrices& c, const Matrices& d) {
  return c.start == d.start && c.type == d.type && c.leading == d.leading && c.stride == d.stride;
}

class Run {
 public:
  Run(const Product& product, Number alpha, Number beta, const Epilogue& epilogue)
      : product_(product),
        alpha_(alpha),
        beta_(beta),
        epilogue_(epilogue),
        terms_(alpha == 0.0 ? 0 : product.k),
        has_staged_sums_(epilogue || product.d.type != product.arithmetic),
        is_staged_(has_staged_sums_ || product.a.type != product.arithmetic ||
                   product.b.type != product.arithmetic),
        tiling_(product, is_staged_) {}

  void on(libraries::Work& work) const {
    if (tiling_.tiles() == 1) return compute_tile(0);
    if (tiling_.grain() == 1)
      return work.for_each(tiling_.tiles(), [this](std::size_t number) { compute_tile(number); });
    work.for_stretches(tiling_.tiles(), tiling_.grain(),
                       [this](std::size_t first, std::size_t end) {
                         if (has_tiny_members())
                           return multiply_members(product_, first, end, alpha_, beta_);
                         for (; first < end; ++first) compute_tile(first);
                       });
  }

 private:
  [[nodiscard]] bool has_tiny_members() const {
    constexpr std::int64_t kLongestTinySide = 32;
    return !is_staged_ && !is_complex(product_.arithmetic) && terms_ > 0 &&
           std::max({product_.m, product_.n, product_.k}) <= kLongestTinySide &&
           is_same_place(product_.c, product_.d);
  }

  /// sums = alpha (the panels that start at the term `first`) + beta sums.
  void add_panels(const Tile& tile, std::int64_t first, Number alpha, Number beta,
                  const Block& sums) const {
    const std::int64_t depth = std::min(tiling_.depth(), terms_ - first);
    multiply(
        tile.rows, tile.columns, depth, alpha,
        panel_of(product_.a, {tile.index, tile.row, first, tile.rows, depth}, sums.type, buffers.a),
        panel_of(product_.b, {tile.index, first, tile.column, depth, tile.columns}, sums.type,
                 buffers.b),
        beta, sums);
  }

  void compute_tile(std::int64_t number) const {
    const Tile tile = tiling_.tile(number);
    if (product_.arithmetic == CUDA_R_32I) return compute_integers(tile);
    const Block d = product_.d.at(tile.index, tile.row, tile.column);
    const Block sums =
        has_staged_sums_ ? buffers.sums.hold(product_.arithmetic, tile.rows, tile.columns) : d;
    if (beta_ != 0.0) {
      const Block c = product_.c.at(tile.index, tile.row, tile.column);
      if (c.start != sums.start) convert(c, sums, tile.rows, tile.columns);
    }
    // With no terms OpenBLAS only scales, and looks at nothing of the panels but their sizes.
    if (terms_ == 0) multiply(tile.rows, tile.columns, 0, 0, {sums}, {sums}, beta_, sums);
    for (std::int64_t first = 0; first < terms_; first += tiling_.depth())
      add_panels(tile, first, alpha_, first == 0 ? beta_ : 1, sums);
    if (epilogue_) epilogue_(tile, sums);
    if (has_staged_sums_) convert(sums, d, tile.rows, tile.columns);
  }

  /// OpenBLAS has no product of integers, but that of two panels of bytes is exact in floats. The
  /// rest wraps around, in unsigned arithmetic.
  void compute_integers(const Tile& tile) const {
    const std::int64_t area = tile.rows * tile.columns;
    const Block floats = buffers.sums.hold(CUDA_R_32F, tile.rows, tile.columns);
    const Block integers = buffers.integers.hold(CUDA_R_32I, tile.rows, tile.columns);
    const auto* part = reinterpret_cast<const float*>(floats.start);
    auto* total = reinterpret_cast<std::uint32_t*>(integers.start);
    const std::uint32_t alpha = static_cast<std::int32_t>(alpha_.real());
    const std::uint32_t beta = static_cast<std::int32_t>(beta_.real());
    if (beta != 0)
      convert(product_.c.at(tile.index, tile.row, tile.column), integers, tile.rows, tile.columns);
    for (std::int64_t index = 0; index < area; ++index) total[index] *= beta;
    for (std::int64_t first = 0; first < terms_; first += tiling_.depth()) {
      add_panels(tile, first, 1, 0, floats);
      for (std::int64_t index = 0; index < area; ++index)
        total[index] += alpha * static_cast<std::int32_t>(part[index]);
    }
    convert(integers, product_.d.at(tile.index, tile.row, tile.column), tile.rows, tile.columns);
  }

  const Product& product_;
  Number alpha_;
  Number beta_;
  const Epilogue& epilogue_;
  std::int64_t terms_;
  bool has_staged_sums_;
  bool is_staged_;
  Tiling tiling_;
};

}  // namespace

void require_32_bit_sizes(const Product& product) {
  if (std::max({product.m, product.n, product.k, product.count, product.a.leading,
                product.b.leading, product.c.leading, product.d.leading}) > INT_MAX)
    libraries::unsupported("a size or leading dimension of 2^31 or more");
}

bool has_its_matrices(const Product& product, const Factor& alpha, const Factor& beta) {
  const bool has_inputs = product.a.start != nullptr && product.b.start != nullptr;
  return (has_inputs || product.k == 0 || !alpha.is_known_nonzero()) &&
         (product.c.start != nullptr || !beta.is_known_nonzero()) && product.d.start != nullptr;
}

void compute(libraries::Work& work, const Product& product, Number alpha, Number beta,
             const Epilogue& epilogue) {
  using libraries::Work;
  const std::int64_t m = product.m, n = product.n, count = product.count;
  if (m == 0 || n == 0 || count == 0) return;
  if (alpha != 0.0) {
    name_ranges(work, &Work::reads, product.a, m, product.k, count);
    name_ranges(work, &Work::reads, product.b, product.k, n, count);
  }
  const bool is_update = beta != 0.0 && is_same_place(product.c, product.d);
  if (beta != 0.0 && !is_update) name_ranges(work, &Work::reads, product.c, m, n, count);
  name_ranges(work, is_update ? &Work::updates : &Work::writes, product.d, m, n, count);
  Run(product, alpha, beta, epilogue).on(work);
}

}  // namespace anywarp::products
