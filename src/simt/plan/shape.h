// How a value differs between the lanes of a gang.
//
// A value is *varying*, or else known from a few scalars and compile-time constants:
//
//     value(lane) = base[row of lane] + offsets[lane]
//
// A gang is split into one or a few equal *rows*, such as the two rows of a 16-wide block that a
// warp spans. A base is the value of its row's first lane, so it is computed by the same scalar
// instruction as one thread would run, and only the offsets need proof. One row with no offsets is
// *uniform*. The equation defines the values of idle lanes too.
//
// PTX has no no-overflow flags, so extending a strided 32-bit index may not be strided. Where that
// cannot be ruled out, the shape stays exact by a *wrap*: each row has one more scalar, its
// headroom, and lanes whose `distance` exceeds it add `jump`. An access tests it once.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/ConstantRange.h>

#include <cstdint>
#include <optional>

namespace anywarp::simt {

/// One entry for each lane, or none if all are zero.
using LaneOffsets = llvm::SmallVector<std::int64_t, 0>;

struct Wrap {
  LaneOffsets distance;
  std::int64_t jump = 0;

  bool operator==(const Wrap&) const = default;
};

/// The lowest `count` bits of a number are those of `value`.
struct LowBits {
  unsigned count = 0;
  std::uint64_t value = 0;

  static LowBits of(std::uint64_t value, unsigned count);
  /// What holds for two numbers.
  friend LowBits common(LowBits left, LowBits right);
  bool operator==(const LowBits&) const = default;
};

struct Shape {
  unsigned rows = 0;  ///< 0 if varying
  LaneOffsets offsets;
  std::optional<Wrap> wrap;
  /// What is known of the bases: their trailing zero bits, and their range.
  unsigned alignment = 0;
  llvm::ConstantRange range{1, true};
  /// Says more than the alignment about a base such as `32 * gang - 1`. Use `low_bits()`.
  LowBits residue;

  static Shape varying() { return {}; }
  static Shape uniform(unsigned bits) {
    return {.rows = 1, .range = llvm::ConstantRange::getFull(bits)};
  }
  static Shape constant(const llvm::APInt& value) {
    return {.rows = 1, .alignment = value.countr_zero(), .range = value};
  }

  [[nodiscard]] bool is_varying() const { return rows == 0; }
  /// The lanes of each row agree.
  [[nodiscard]] bool is_flat() const { return rows != 0 && offsets.empty() && !wrap; }
  [[nodiscard]] bool is_uniform() const { return rows == 1 && is_flat(); }
  [[nodiscard]] const llvm::APInt* as_constant() const {
    return is_flat() ? range.getSingleElement() : nullptr;
  }
  [[nodiscard]] unsigned bits() const { return range.getBitWidth(); }
  [[nodiscard]] std::int64_t offset(unsigned lane) const {
    return offsets.empty() ? 0 : offsets[lane];
  }
  [[nodiscard]] LowBits low_bits() const;
  [[nodiscard]] std::int64_t min_offset() const;
  [[nodiscard]] std::int64_t max_offset() const;

  /// Wraps the offsets to the value's width, and drops them if all are zero.
  void set_offsets(LaneOffsets values);
  /// The same values described with more rows; varying if they cannot be.
  [[nodiscard]] Shape refined(unsigned more_rows) const;

  bool operator==(const Shape&) const = default;
};

/// The most rows worth keeping apart: below four lanes each, vectors are cheaper than scalars.
constexpr unsigned max_rows(unsigned width) { return width < 8 ? 1 : width == 8 ? 2 : 4; }

/// A shape that describes both.
Shape meet(const Shape& left, const Shape& right, unsigned width);

}  // namespace anywarp::simt
