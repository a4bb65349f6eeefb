// What code built with -G tells the CPU device about its source. All of it is ordinary PTX, which a
// GPU ignores and a linker keeps.
//
// Each file has a table: a .global array that holds LLVM bitcode with Clang's own debug metadata.
// A mark is an instruction that writes a register with one of the names below, which nothing reads.
#pragma once

namespace anywarp::abi::debug {

/// The number is this format's version. Marks that a reader does not know do nothing.
constexpr const char* kTableName = "__anywarp_debug_table1";
/// The table's named metadata: a list of DILocation.
constexpr const char* kPlaces = "anywarp.places";
/// Likewise, a list of {DILocalVariable, DIExpression, DILocation}.
constexpr const char* kVariables = "anywarp.variables";

/// `add MARK, ADDRESS, N`: variable N is at this generic address until the function returns.
constexpr const char* kVariableMark = "%anywarp_variable1";
/// `mov MARK, N`: the code that follows comes from place N.
constexpr const char* kPlaceMark = "%anywarp_place1";
/// `mov MARK, TABLE`, once in each function that has marks.
constexpr const char* kTableMark = "%anywarp_table1";

}  // namespace anywarp::abi::debug
