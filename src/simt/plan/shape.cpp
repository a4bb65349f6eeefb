#include "simt/plan/shape.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <bit>

#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

LowBits LowBits::of(std::uint64_t value, unsigned count) {
  count = std::min(count, 62U);
  return {count, value & maskTrailingOnes<std::uint64_t>(count)};
}

LowBits common(LowBits left, LowBits right) {
  return LowBits::of(left.value,
                     std::min({left.count, right.count,
                               static_cast<unsigned>(std::countr_zero(left.value ^ right.value))}));
}

LowBits Shape::low_bits() const {
  if (const APInt* constant = range.getSingleElement(); constant != nullptr && bits() <= 64)
    return LowBits::of(constant->getZExtValue(), bits());
  return alignment >= residue.count ? LowBits::of(0, alignment) : residue;
}

std::int64_t Shape::min_offset() const { return offsets.empty() ? 0 : std::ranges::min(offsets); }

std::int64_t Shape::max_offset() const { return offsets.empty() ? 0 : std::ranges::max(offsets); }

void Shape::set_offsets(LaneOffsets values) {
  for (std::int64_t& value : values) value = SignExtend64(value, bits());
  if (all_of(values, [](std::int64_t value) { return value == 0; })) values.clear();
  offsets = std::move(values);
}

Shape Shape::refined(unsigned more_rows) const {
  if (is_varying() || more_rows == rows) return *this;
  support::ensure(more_rows % rows == 0, "rows are only ever split");
  Shape result = *this;
  result.rows = more_rows;
  if (wrap) {
    const std::size_t length = wrap->distance.size() / more_rows;
    for (unsigned row = 0; row < more_rows; ++row) {
      if (wrap->distance[row * length] != 0) return varying();
    }
  }
  if (offsets.empty()) return result;

  const std::size_t length = offsets.size() / more_rows;
  LaneOffsets within_row;
  for (std::size_t first = 0; first < offsets.size(); first += length) {
    const auto start = static_cast<std::uint64_t>(offsets[first]);
    result.alignment = std::min<unsigned>(result.alignment, std::countr_zero(start));
    result.residue = common(result.residue, LowBits::of(residue.value + start, residue.count));
    result.range = result.range.unionWith(range.add(APInt(bits(), start, true)));
    for (std::size_t lane = first; lane < first + length; ++lane)
      within_row.push_back(static_cast<std::int64_t>(offsets[lane] - start));
  }
  result.set_offsets(std::move(within_row));
  return result;
}

Shape meet(const Shape& left, const Shape& right, unsigned width) {
  if (left.is_varying() || right.is_varying()) return Shape::varying();
  for (unsigned rows = std::max(left.rows, right.rows); rows <= max_rows(width); rows *= 2) {
    Shape result = left.refined(rows);
    const Shape other = right.refined(rows);
    if (result.is_varying() || other.is_varying()) break;
    if (result.offsets != other.offsets) continue;
    if (result.wrap && other.wrap && result.wrap != other.wrap) break;
    if (other.wrap) result.wrap = other.wrap;
    result.residue = common(result.low_bits(), other.low_bits());
    result.alignment = std::min(result.alignment, other.alignment);
    result.range = result.range.unionWith(other.range);
    return result;
  }
  return Shape::varying();
}

}  // namespace anywarp::simt
