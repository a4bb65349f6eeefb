// Where the elements of a batch of arrays lie in memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "libraries/common/work.h"

namespace anywarp::fft {

enum class Precision { kHalf, kBfloat, kSingle, kDouble };

constexpr std::int64_t bytes_in(Precision precision) {
  return precision == Precision::kDouble ? 8 : precision == Precision::kSingle ? 4 : 2;
}

/// Axis 0 is the batch. A transform of rank r has the last r axes, and any between have one
/// element.
constexpr int kAxes = 4;
constexpr int kLastAxis = kAxes - 1;
using PerAxis = std::array<std::int64_t, kAxes>;

struct Layout {
  Precision precision = Precision::kSingle;
  int parts = 2;  ///< of an element: 1 if it is real
  PerAxis counts{};
  PerAxis strides{};  ///< in elements, and never negative

  [[nodiscard]] std::int64_t element_bytes() const { return parts * bytes_in(precision); }
  [[nodiscard]] std::int64_t pitch(int axis) const { return strides[axis] * element_bytes(); }
  [[nodiscard]] std::int64_t elements() const {
    return counts[0] * counts[1] * counts[2] * counts[3];
  }
  /// From the first element to the end of the last, in bytes.
  [[nodiscard]] std::int64_t extent() const;
  /// False where two elements may share an address, as in the windows of a spectrogram.
  [[nodiscard]] bool is_one_to_one() const;
  /// The same elements with no gaps, but for rows that are `row` elements apart if that is given.
  [[nodiscard]] Layout packed(std::int64_t row = 0) const;
};

/// Ranges that together hold the elements, and none of the gaps.
void for_each_range(const void* start, const Layout& layout,
                    const std::function<void(const libraries::Range&)>& use);

/// Between arrays of the same counts. The precisions are the same, or one is single and the other
/// less.
void copy_elements(libraries::Work& work, const std::byte* from, const Layout& source,
                   std::byte* to, const Layout& target);

}  // namespace anywarp::fft
