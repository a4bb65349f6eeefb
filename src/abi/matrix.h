// The matrix operations of thread IR, which a whole warp performs together.
//
// One is a call to a function that has a MatrixOp's bytes as its attribute kMatrixAttribute, just
// after a `simt.warp` kSync of all lanes. Its arguments are those of each operand in turn (see
// MatrixPlace), except for a result in registers: that is read by `simt.matrix_result`.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "abi/block.h"

namespace anywarp::abi {

constexpr const char* kMatrixAttribute = "simt.matrix";
/// i32 or i64 (i32 the operation's call, i32 constant register); the width ends its name.
constexpr const char* kMatrixResult = "simt.matrix_result";

/// Every layout permutes the bits of an element's index. An *order* has a character for each bit of
/// an element's position, lowest first, which says what bit of which coordinate it is.
enum class Axis : char { kM = 'a', kN = 'h', kK = 'o', kProduct = 'x' };

/// The bits `first` up to `end` of a coordinate.
inline std::string bits_of(Axis axis, unsigned first, unsigned end) {
  std::string order;
  for (unsigned bit = first; bit < end; ++bit)
    order += static_cast<char>(static_cast<unsigned>(axis) + bit);
  return order;
}

enum class Element : std::uint8_t {
  kBit,
  kS4,
  kU4,
  kS8,
  kU8,
  kF16,
  kBf16,
  kTf32,
  kF32,
  kS32,
  kF64
};

constexpr unsigned width_of(Element element) {
  constexpr std::array kWidths{1U, 4U, 4U, 8U, 8U, 16U, 16U, 32U, 32U, 32U, 64U};
  return kWidths.at(static_cast<std::size_t>(element));
}

enum class MatrixPlace : std::uint8_t {
  /// An integer argument for each register. Positions run through one register's elements, then
  /// through the lanes, then through the registers.
  kRegisters,
  kStrided,  ///< two i64 arguments: the first row's host address, and the bytes between rows
  kRows,     ///< an i64 argument, which in lane i is the host address of row i
};

struct MatrixOperand {
  MatrixPlace place;
  Element element;
  std::uint8_t row_bits;       ///< in memory: how many of the order's bits lie within a row
  std::array<char, 16> order;  ///< ends with a zero

  [[nodiscard]] unsigned bytes() const {
    return (width_of(element) << std::char_traits<char>::length(order.data())) / 8;
  }
  [[nodiscard]] unsigned register_bits() const { return element == Element::kF64 ? 64 : 32; }
  [[nodiscard]] unsigned registers() const { return bytes() * 8 / kWarpSize / register_bits(); }
};

enum class MatrixKind : std::uint8_t {
  kMove,      ///< result = a
  kMultiply,  ///< result = a * b + c, as are the rest
  kMultiplySaturating,
  kCountAnd,
  kCountXor,
};

struct MatrixOp {
  MatrixKind kind;
  MatrixOperand result, a, b, c;
};

}  // namespace anywarp::abi
