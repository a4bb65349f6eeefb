// Feeding lines to pocketfft, one in each lane of a vector.
//
// pocketfft's own loops over arrays plan at each call and bring their own threads, so only its
// plans for one line are used. Those take any type that has arithmetic. A group of lines is
// gathered so that vector i holds number i of each, transformed, and scattered again:
//
//     line a: a0 a1 a2 a3                  (a0 b0) (a1 b1) (a2 b2) (a3 b3)
//     line b: b0 b1 b2 b3
//
// This file is compiled once for each set of instructions, so all its names are private.
#pragma once

#define POCKETFFT_NO_MULTITHREADING
#include <pocketfft_hdronly.h>

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "libraries/fft/lines.h"

namespace anywarp::fft {
namespace {

/// One line of the input or of the output.
struct LineShape {
  std::int64_t count;
  int parts;
  std::int64_t step;
};

template <class T, int kLanes>
struct Lanes {
  using Vector [[gnu::vector_size(kLanes * sizeof(T))]] = T;
  static constexpr auto kEachLane = std::make_integer_sequence<int, kLanes>();

  static Vector load(const T* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof vector);
    return vector;
  }
  static void store(T* to, Vector vector) { std::memcpy(to, &vector, sizeof vector); }

  /// Of a square of numbers. Each round swaps the blocks of one size across the diagonal.
  template <int kSize = kLanes / 2, int... kLane>
  [[gnu::always_inline]] static void transpose(Vector* rows,
                                               std::integer_sequence<int, kLane...> lanes) {
#pragma unroll
    for (int row = 0; row < kLanes; ++row) {
      if ((row & kSize) != 0) continue;
      const Vector a = rows[row];
      const Vector b = rows[row + kSize];
      rows[row] =
          __builtin_shufflevector(a, b, (kLane & kSize ? kLane + kLanes - kSize : kLane)...);
      rows[row + kSize] =
          __builtin_shufflevector(a, b, (kLane & kSize ? kLane + kLanes : kLane + kSize)...);
    }
    if constexpr (kSize > 1) transpose<kSize / 2>(rows, lanes);
  }

  template <int... kLane>
  static void split_parts(const T* from, Vector* to, std::integer_sequence<int, kLane...>) {
    const Vector low = load(from);
    const Vector high = load(from + kLanes);
    to[0] = __builtin_shufflevector(low, high, (2 * kLane)...);
    to[1] = __builtin_shufflevector(low, high, (2 * kLane + 1)...);
  }

  template <int... kLane>
  static void join_parts(const Vector* from, T* to, std::integer_sequence<int, kLane...>) {
    store(to, __builtin_shufflevector(from[0], from[1], (kLane / 2 + kLane % 2 * kLanes)...));
    store(to + kLanes, __builtin_shufflevector(from[0], from[1],
                                               ((kLane + kLanes) / 2 + kLane % 2 * kLanes)...));
  }

  /// Whether the lines are neighbouring columns of complex numbers.
  static bool are_columns(const T* const* lines, LineShape shape) {
    for (int lane = 1; lane < kLanes; ++lane) {
      if (lines[lane] != lines[0] + 2 * lane) return false;
    }
    return shape.parts == 2;
  }

  /// The place of a line's number, where each part of an element counts as one.
  static std::int64_t place(LineShape shape, std::int64_t number) {
    return shape.parts == 1 ? number * shape.step : (number >> 1) * shape.step + (number & 1);
  }

  static void gather(const T* const* lines, LineShape shape, Vector* to) {
    const std::int64_t numbers = shape.count * shape.parts;
    std::int64_t done = 0;
    if (shape.step == shape.parts) {
      for (; done + kLanes <= numbers; done += kLanes) {
        Vector rows[kLanes];
        for (int lane = 0; lane < kLanes; ++lane) rows[lane] = load(lines[lane] + done);
        transpose(rows, kEachLane);
        for (int lane = 0; lane < kLanes; ++lane) to[done + lane] = rows[lane];
      }
    } else if (are_columns(lines, shape)) {
      for (const T* from = lines[0]; done < numbers; done += 2, from += shape.step)
        split_parts(from, to + done, kEachLane);
    }
    for (; done < numbers; ++done) {
      Vector vector;
      for (int lane = 0; lane < kLanes; ++lane) vector[lane] = lines[lane][place(shape, done)];
      to[done] = vector;
    }
  }

  static void scatter(const Vector* from, T* const* lines, LineShape shape) {
    const std::int64_t numbers = shape.count * shape.parts;
    std::int64_t done = 0;
    if (shape.step == shape.parts) {
      for (; done + kLanes <= numbers; done += kLanes) {
        Vector rows[kLanes];
        for (int lane = 0; lane < kLanes; ++lane) rows[lane] = from[done + lane];
        transpose(rows, kEachLane);
        for (int lane = 0; lane < kLanes; ++lane) store(lines[lane] + done, rows[lane]);
      }
    } else if (are_columns(lines, shape)) {
      for (T* to = lines[0]; done < numbers; done += 2, to += shape.step)
        join_parts(from + done, to, kEachLane);
    }
    for (; done < numbers; ++done) {
      const Vector vector = from[done];
      for (int lane = 0; lane < kLanes; ++lane) lines[lane][place(shape, done)] = vector[lane];
    }
  }
};

/// `shape.step` is that of `from`.
template <class T>
void copy_line(const T* from, LineShape shape, T* to, std::int64_t step) {
  if (from == to && shape.step == step) return;
  if (shape.step == shape.parts && step == shape.parts) {
    std::memcpy(to, from, shape.count * shape.parts * sizeof(T));
    return;
  }
  for (std::int64_t index = 0; index < shape.count; ++index, from += shape.step, to += step) {
    to[0] = from[0];
    if (shape.parts == 2) to[1] = from[1];
  }
}

/// Goes through the lines in their order.
class LineCursor {
 public:
  LineCursor(const Lines& lines, std::int64_t line) : lines_(lines) {
    for (int axis = 2; axis >= 0; line /= lines.counts[axis--])
      at_[axis] = line % lines.counts[axis];
  }

  template <class T>
  void take(const T*& input, T*& output) {
    input = static_cast<const T*>(lines_.input) + offset(lines_.from);
    output = static_cast<T*>(lines_.output) + offset(lines_.to);
    for (int axis = 2; axis >= 0 && ++at_[axis] == lines_.counts[axis]; --axis) at_[axis] = 0;
  }

 private:
  [[nodiscard]] std::int64_t offset(const Lines::Side& side) const {
    return at_[0] * side.strides[0] + at_[1] * side.strides[1] + at_[2] * side.strides[2];
  }

  const Lines& lines_;
  std::array<std::int64_t, 3> at_{};
};

template <class T, bool kIsReal, int kLanes>
class VectorLines final : public LineTransform {
 public:
  explicit VectorLines(std::int64_t length) : length_(length), plan_(length) {}

  [[nodiscard]] std::int64_t group() const override {
    // A group of longer lines would overflow the caches, and leave few groups to share out.
    constexpr std::int64_t kLongestInLanes = 1 << 17;
    return length_ <= kLongestInLanes ? kLanes : 1;
  }

  void run(const Lines& lines, std::int64_t first, std::int64_t end) const override {
    LineCursor cursor(lines, first);
    const Ends ends = ends_of(lines);
    // A few lines are done faster one by one.
    const std::int64_t last_group = (end - first) % kLanes;
    const std::int64_t alone = group() == 1                            ? end - first
                               : last_group <= std::max(kLanes / 4, 1) ? last_group
                                                                       : 0;
    if (end - first > alone) run_in_lanes(cursor, end - first - alone, ends);
    if (alone > 0) run_alone(cursor, alone, ends);
  }

 private:
  /// pocketfft keeps the spectrum of a real line as r0 r1 i1 r2 i2 and so on, without the parts
  /// that are always zero. A real line therefore starts at number 1 of the buffer, which puts all
  /// of its spectrum but r0 where complex numbers have it.
  struct Ends {
    LineShape input;
    LineShape output;
    int input_start;
    int output_start;
    bool is_forward;
  };

  [[nodiscard]] Ends ends_of(const Lines& lines) const {
    const std::int64_t from = lines.from.step;
    const std::int64_t to = lines.to.step;
    if (!kIsReal) return {{length_, 2, from}, {length_, 2, to}, 0, 0, lines.is_forward};
    if (lines.is_forward) return {{length_, 1, from}, {length_ / 2 + 1, 2, to}, 1, 0, true};
    return {{length_ / 2 + 1, 2, from}, {length_, 1, to}, 0, 1, false};
  }

  [[nodiscard]] std::size_t buffer_size() const { return kIsReal ? length_ + 2 : 2 * length_; }

  template <class Number>
  void transform(Number* buffer, bool is_forward) const {
    if constexpr (!kIsReal) {
      plan_.exec(reinterpret_cast<pocketfft::detail::cmplx<Number>*>(buffer), 1, is_forward);
    } else if (is_forward) {
      plan_.exec(buffer + 1, 1, true);
      buffer[0] = buffer[1];
      buffer[1] = buffer[length_ + 1] = Number{};
    } else {
      buffer[1] = buffer[0];
      plan_.exec(buffer + 1, 1, false);
    }
  }

  void run_in_lanes(LineCursor& cursor, std::int64_t count, const Ends& ends) const {
    using Group = Lanes<T, kLanes>;
    pocketfft::detail::arr<typename Group::Vector> buffer(buffer_size());
    for (; count > 0; count -= kLanes) {
      const T* inputs[kLanes];
      T* outputs[kLanes];
      for (int lane = 0; lane < kLanes; ++lane) {
        if (lane < count) {
          cursor.take(inputs[lane], outputs[lane]);
        } else {  // A spare lane does the first line again.
          inputs[lane] = inputs[0];
          outputs[lane] = outputs[0];
        }
      }
      Group::gather(inputs, ends.input, buffer.data() + ends.input_start);
      transform(buffer.data(), ends.is_forward);
      Group::scatter(buffer.data() + ends.output_start, outputs, ends.output);
    }
  }

  void run_alone(LineCursor& cursor, std::int64_t count, const Ends& ends) const {
    const LineShape& to = ends.output;
    const bool needs_buffer = kIsReal || to.step != to.parts;
    pocketfft::detail::arr<T> buffer(needs_buffer ? buffer_size() : 0);
    for (; count > 0; --count) {
      const T* input = nullptr;
      T* output = nullptr;
      cursor.take(input, output);
      T* const line = needs_buffer ? buffer.data() : output;
      copy_line(input, ends.input, line + ends.input_start, ends.input.parts);
      transform(line, ends.is_forward);
      copy_line(line + ends.output_start, {to.count, to.parts, to.parts}, output, to.step);
    }
  }

  const std::int64_t length_;
  const std::conditional_t<kIsReal, pocketfft::detail::pocketfft_r<T>,
                           pocketfft::detail::pocketfft_c<T>>
      plan_;
};

template <int kVectorBytes>
std::unique_ptr<LineTransform> plan_vector_lines(const LineKind& kind) {
  constexpr int kFloats = kVectorBytes / sizeof(float);
  constexpr int kDoubles = kVectorBytes / sizeof(double);
  if (kind.is_double) {
    if (kind.is_real) return std::make_unique<VectorLines<double, true, kDoubles>>(kind.length);
    return std::make_unique<VectorLines<double, false, kDoubles>>(kind.length);
  }
  if (kind.is_real) return std::make_unique<VectorLines<float, true, kFloats>>(kind.length);
  return std::make_unique<VectorLines<float, false, kFloats>>(kind.length);
}

}  // namespace
}  // namespace anywarp::fft
