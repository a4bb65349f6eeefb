// Where anywarp's own files and LLVM's tools are.
#include "cc/installation.h"

#include <filesystem>

#include "support/os.h"

namespace anywarp::cc {

std::string installed_path(std::string_view relative) {
  static const auto& tree = *new std::filesystem::path(
      std::filesystem::path(os::locate_code(reinterpret_cast<const void*>(&installed_path)).image)
          .parent_path()
          .parent_path());
  return tree / relative;
}

std::string llvm_tool(std::string_view name) {
  return std::filesystem::path(ANYWARP_LLVM_TOOLS) / name;
}

}  // namespace anywarp::cc
