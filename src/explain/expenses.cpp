#include "explain/expenses.h"

#include "support/internal_error.h"

namespace anywarp::explain {

Advice advice_on(Expense expense) {
  constexpr std::string_view kJoinsFields =
      "Tuning already joins a thread's accesses to neighbouring fields.";
  switch (expense) {
    case Expense::kScalar:
      return {"scalar work", "This is cheap already, so only doing less of it would help."};
    case Expense::kArithmetic:
      return {"vector arithmetic", "This is the best form, so only less arithmetic would help."};
    case Expense::kVectorAccess:
      return {"vector accesses", "This is the best form, so only moving less data would help."};
    case Expense::kMaskedAccess:
      return {
          "masked vector accesses",
          "These cost little more than unmasked ones, so only moving less data would help much.",
          "Tuning already drops the masks of a bounds check away from the edges."};
    case Expense::kFloatDivision:
      return {"division or square roots",
              "Where a divisor is used again, multiply by its reciprocal."};
    case Expense::kIntegerDivision:
      return {"integer division", "If it proves slow, make the divisor a constant.",
              "Tuning already handles flat indices and unchanging arguments, so measure first."};
    case Expense::kShuffledAccess:
      return {"vector accesses that need shuffles", "A struct of arrays would need no shuffles.",
              kJoinsFields};
    case Expense::kFixedStride:
      return {"with lanes a fixed distance apart",
              "Let neighbouring threads use neighbouring elements, as in a struct of arrays.",
              kJoinsFields};
    case Expense::kRunTimeStride:
      return {"with a stride that is known only at run time",
              "Let threadIdx.x index the last dimension.",
              "Tuning already makes a constant of a stride that is an unchanging argument."};
    case Expense::kClampOrFlatIndex:
      return {"with a clamped or divided index",
              "If it proves slow, treat the edges apart, or use a grid of two dimensions.",
              "Tuning already turns most of these into vector accesses, so measure first."};
    case Expense::kIndexFromData:
      return {"with an index that comes from data",
              "Order the data so that neighbouring threads use neighbouring elements.",
              kJoinsFields};
    case Expense::kLocalArray:
      return {"in a thread's own array",
              "Index the array by constants, or by the same value in all threads."};
    case Expense::kSharedLayout:
      return {"in shared memory",
              "Lay the array out so that neighbouring threads use neighbouring elements.",
              kJoinsFields};
    case Expense::kOrderedAccess:
      return {"as the access is volatile or ordered", "Use volatile only for flags."};
    case Expense::kArgument:
      return {"in a function that was not inlined", "Mark the function __forceinline__."};
    case Expense::kIrregular:
      return {"with addresses that follow no known pattern",
              "Make the address threadIdx.x plus something that all threads share.",
              "Tuning already handles most clamps, flat indices and neighbouring fields."};
    case Expense::kAtomic:
      return {"atomics", "Accumulate in a register or in shared memory, and add the result once.",
              "Tuning may already merge those that every block ends with on the same addresses."};
    case Expense::kLongDivision:
      return {"a lane loop for 64-bit division", "Use 32 bits, or a constant divisor.",
              "Tuning already makes constants of integer arguments that do not change."};
    case Expense::kCallForEachLane:
      return {"a lane loop for a call", "If it runs often, move it out of the hot code."};
    case Expense::kCall:
      return {"a call that was not inlined", "If the function is yours, mark it __forceinline__."};
    case Expense::kDivergence:
      return {"divergent branches", "Give neighbouring threads the same path and amount of work.",
              "Tuning already drops a bounds check away from the edges."};
    case Expense::kWarpOperation:
      return {"warp operations", "Do more work in each thread before the warp combines it."};
    case Expense::kMatrixOperation:
      return {"matrix operations",
              "These run as vector routines, so only fewer of them would help."};
    case Expense::kCut:
      return {"a cut", "Do more work between cuts, and keep few values alive across them."};
  }
  throw support::InternalError("an expense has no advice");
}

}  // namespace anywarp::explain
