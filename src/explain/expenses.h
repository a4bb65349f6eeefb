// The kinds of work on which a line spends its time, and what a user can do about each.
#pragma once

#include <cstdint>
#include <string_view>

namespace anywarp::explain {

enum class Expense : std::uint8_t {
  // The forms that cannot be bettered.
  kScalar,
  kArithmetic,
  kVectorAccess,
  kMaskedAccess,

  kFloatDivision,
  kIntegerDivision,
  kShuffledAccess,
  // Gathers and lane loops, by what scatters their addresses.
  kFixedStride,
  kRunTimeStride,
  kClampOrFlatIndex,
  kIndexFromData,
  kLocalArray,
  kSharedLayout,
  kOrderedAccess,
  kArgument,
  kIrregular,

  kAtomic,
  kLongDivision,
  kCallForEachLane,
  kCall,
  kDivergence,
  kWarpOperation,
  kMatrixOperation,
  kCut,
};

constexpr bool has_better_form(Expense expense) { return expense > Expense::kMaskedAccess; }

struct Advice {
  std::string_view reason;
  std::string_view help;
  /// What tuned code does about it unasked (see simt/tune/passes.h), if anything.
  std::string_view tuning{};
};

Advice advice_on(Expense expense);

}  // namespace anywarp::explain
