#include "libraries/fft/layout.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace anywarp::fft {
namespace {

struct Axis {
  std::int64_t pitch = 0;
  std::int64_t count = 1;
};

std::array<Axis, kAxes> axes_by_pitch(const Layout& layout) {
  std::array<Axis, kAxes> axes;
  for (int axis = 0; axis < kAxes; ++axis) {
    if (layout.counts[axis] > 1) axes[axis] = {layout.pitch(axis), layout.counts[axis]};
  }
  std::ranges::sort(axes, {}, &Axis::pitch);
  return axes;
}

struct Bfloat {
  explicit Bfloat(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    // To the nearest, and in a tie to the even one.
    bits = std::isnan(value) ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

  std::uint16_t bits;
};

template <class From, class To>
void copy_row(const std::byte* from, const Layout& source, std::byte* to, const Layout& target) {
  for (std::int64_t index = 0; index < source.counts[kLastAxis]; ++index) {
    const auto* in = reinterpret_cast<const From*>(from + index * source.pitch(kLastAxis));
    auto* out = reinterpret_cast<To*>(to + index * target.pitch(kLastAxis));
    out[0] = static_cast<To>(in[0]);
    if (source.parts == 2) out[1] = static_cast<To>(in[1]);
  }
}

auto row_copier(Precision from, Precision to) {
  if (from == Precision::kHalf) return copy_row<_Float16, float>;
  if (from == Precision::kBfloat) return copy_row<Bfloat, float>;
  if (to == Precision::kHalf) return copy_row<float, _Float16>;
  if (to == Precision::kBfloat) return copy_row<float, Bfloat>;
  return from == Precision::kSingle ? copy_row<float, float> : copy_row<double, double>;
}

std::int64_t offset_of_row(const Layout& layout, std::int64_t row) {
  std::int64_t offset = 0;
  for (int axis = kLastAxis - 1; axis >= 0; row /= layout.counts[axis--])
    offset += row % layout.counts[axis] * layout.pitch(axis);
  return offset;
}

}  // namespace

std::int64_t Layout::extent() const {
  std::int64_t bytes = element_bytes();
  for (int axis = 0; axis < kAxes; ++axis) bytes += (counts[axis] - 1) * pitch(axis);
  return bytes;
}

bool Layout::is_one_to_one() const {
  std::int64_t bytes = element_bytes();
  for (const Axis& axis : axes_by_pitch(*this)) {
    if (axis.count > 1 && axis.pitch < bytes) return false;
    bytes += (axis.count - 1) * axis.pitch;
  }
  return true;
}

Layout Layout::packed(std::int64_t row) const {
  if (row == 0) row = counts[kLastAxis];
  return {precision, parts, counts, {counts[1] * counts[2] * row, counts[2] * row, row, 1}};
}

void for_each_range(const void* start, const Layout& layout,
                    const std::function<void(const libraries::Range&)>& use) {
  // From the inside out, an axis makes the piece longer, or makes more pieces, or more ranges.
  std::int64_t length = layout.element_bytes();
  Axis pieces;
  std::array<Axis, kAxes - 1> outer;
  std::size_t outer_count = 0;
  for (const Axis& axis : axes_by_pitch(layout)) {
    if (pieces.count == 1 && axis.pitch <= length) {
      length += (axis.count - 1) * axis.pitch;
    } else if (pieces.count == 1) {
      pieces = axis;
    } else if (axis.pitch == pieces.pitch * pieces.count) {
      pieces.count *= axis.count;
    } else {
      outer[outer_count++] = axis;
    }
  }
  for (std::int64_t i = 0; i < outer[2].count; ++i) {
    for (std::int64_t j = 0; j < outer[1].count; ++j) {
      for (std::int64_t k = 0; k < outer[0].count; ++k) {
        const std::int64_t offset = i * outer[2].pitch + j * outer[1].pitch + k * outer[0].pitch;
        use(libraries::matrix_of(static_cast<const std::byte*>(start) + offset, length,
                                 pieces.count, pieces.pitch, 1));
      }
    }
  }
}

void copy_elements(libraries::Work& work, const std::byte* from, const Layout& source,
                   std::byte* to, const Layout& target) {
  constexpr std::int64_t kElementsWorthAThread = 16384;
  const auto copy = row_copier(source.precision, target.precision);
  const std::int64_t row_length = source.counts[kLastAxis];
  const auto copy_rows = [&](std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row)
      copy(from + offset_of_row(source, row), source, to + offset_of_row(target, row), target);
  };
  work.for_stretches(source.elements() / row_length, kElementsWorthAThread / row_length, copy_rows);
}

}  // namespace anywarp::fft
