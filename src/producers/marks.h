// Marks carry facts that PTX has no syntax for, from whoever knows them to the CPU device.
//
// A mark is a `mov` into a register that has one of the names below, and that nothing reads. So it
// is ordinary PTX, which a linker keeps and a GPU drops. Marks are stored in users' programs: a
// name keeps its meaning for good, and one that a reader does not know does nothing.
#pragma once

#include <string>
#include <string_view>

namespace anywarp::producers {

// Of the function that holds the mark.
constexpr std::string_view kTrustedMark = "%anywarp_trusted1";
constexpr std::string_view kPrivateAddressMark = "%anywarp_private_address1";

// Of the variable whose address the mark moves.
constexpr std::string_view kWarpModesMark = "%anywarp_warp_modes1";
constexpr std::string_view kWarpStacksMark = "%anywarp_warp_stacks1";

/// Of the function's instructions that have the same file, line and column as the mark. It does not
/// stand beside them, where it would keep the code generator from merging loads.
constexpr std::string_view kReadsAheadMark = "%anywarp_reads_ahead1";

/// Of the same instructions: they were inlined, and their column was made up to tell them from the
/// other copies of that code. The mark moves the true column.
constexpr std::string_view kInlinedMark = "%anywarp_inlined1";
/// These follow that mark, with the positions of the calls, innermost first.
constexpr std::string_view kCallerMark = "%anywarp_caller1";

/// The name of each local array that `--for-check` has kept apart from the others.
constexpr std::string_view kSeparateArray = "array";

/// The mark as a statement, on one line.
inline std::string mark_text(std::string_view mark, std::string_view operand = "0") {
  const std::string name(mark);
  return "{ .reg .u64 " + name + "; mov.u64 " + name + ", " + std::string(operand) + "; }";
}

}  // namespace anywarp::producers
