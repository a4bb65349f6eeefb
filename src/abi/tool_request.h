// The environment through which `anywarp check` and `anywarp profile` reach every process below
// them.
#pragma once

namespace anywarp::abi {

constexpr const char* kToolVariable = "ANYWARP_TOOL";  ///< "check" or "profile"
/// Each process leaves its results there, in a file of its own.
constexpr const char* kToolFolderVariable = "ANYWARP_TOOL_FOLDER";
constexpr const char* kToolSeedVariable = "ANYWARP_TOOL_SEED";

}  // namespace anywarp::abi
