// The addresses of one access by all the lanes of a gang.
#pragma once

#include "simt/widen/gang.h"

namespace anywarp::simt {

/// Addresses that follow no pattern, as `base + indices * scale`. The indices are 32 bits wide
/// where they can be, which halves the work of making and using them.
struct ScatteredAddresses {
  llvm::Value* base = nullptr;     ///< a pointer
  llvm::Value* indices = nullptr;  ///< a vector of signed integers
  std::uint64_t scale = 1;

  static ScatteredAddresses of(Gang& gang, const llvm::Instruction& access);
  /// `index` is one of the indices, or all of them.
  [[nodiscard]] llvm::Value* at(llvm::IRBuilderBase& builder, llvm::Value* index) const;
};

/// Runs `body` for each lane that is on, with the lane's own address.
void for_each_address(Gang& gang, const llvm::Instruction& access,
                      const ScatteredAddresses& addresses,
                      llvm::function_ref<void(llvm::Value* lane, llvm::Value* pointer)> body);

/// Whether no lane of a value with these parts has wrapped.
llvm::Value* stays_unwrapped(Gang& gang, const Shape& shape, const Parts& parts);

/// The elements that one row of lanes touches, counted from the lowest.
struct Span {
  std::int64_t start = 0;  ///< in bytes from the row's base
  unsigned elements = 0;
  llvm::SmallVector<int, abi::kWarpSize> element_of_lane;
  bool has_gaps = false;

  [[nodiscard]] bool is_single() const { return elements == 1; }
  [[nodiscard]] bool is_permutation() const {
    return !has_gaps && elements == element_of_lane.size();
  }
  [[nodiscard]] bool is_in_order() const {
    return is_permutation() && llvm::is_sorted(element_of_lane);
  }
};

/// An address as few rows as possible, each of which touches a short span that passes `accept`.
struct Spans {
  Shape shape;
  llvm::SmallVector<Span, 4> rows;

  static std::optional<Spans> of(const Shape& address, std::uint64_t size, unsigned width,
                                 llvm::function_ref<bool(const Span&)> accept);
};

}  // namespace anywarp::simt
