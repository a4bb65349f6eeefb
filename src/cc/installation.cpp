// Where anywarp's own files and LLVM's tools are.
#include "cc/installation.h"

#include <filesystem>

#include "support/process.h"

namespace anywarp::cc {

std::string installed_path(std::string_view relative) {
  return std::filesystem::path(support::executable_path()).parent_path().parent_path() / relative;
}

std::string llvm_tool(std::string_view name) {
  return std::filesystem::path(ANYWARP_LLVM_TOOLS) / name;
}

}  // namespace anywarp::cc
