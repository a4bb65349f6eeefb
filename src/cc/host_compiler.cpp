// What Clang needs in order to see host code as the compiler that -ccbin names would.
#include "cc/host_compiler.h"

#include <filesystem>

#include "cc/error.h"

namespace anywarp::cc {
namespace {

namespace fs = std::filesystem;

/// The folders that GCC or Clang lists under -v, each after one space.
std::vector<fs::path> include_folders(std::string_view report) {
  std::vector<fs::path> folders;
  bool listing = false;
  for (const std::string_view line : split_lines(report)) {
    listing = line.starts_with("#include <...>") || (listing && line.starts_with(' '));
    if (listing && line.starts_with(' ')) folders.emplace_back(line.substr(1));
  }
  return folders;
}

}  // namespace

std::string host_compiler_program(const std::string& value) {
  std::error_code ignored;
  const bool is_folder = value.find('/') != std::string::npos && fs::is_directory(value, ignored);
  return is_folder ? (fs::path(value) / "g++").string() : value;
}

Words host_compiler_flags(const std::string& program, Steps& steps) {
  const std::string report = steps.temporary("report");
  if (!succeeds(steps.start({program, "-E", "-v", "-x", "c++", "/dev/null", "-o", "/dev/null"},
                            {.error_file = report}))) {
    throw Error("the host compiler {} does not work:\n{}", program, steps.read(report));
  }
  Words flags;
  // A wrapper's folders come before the C++ library's.
  bool is_added = true;
  for (const fs::path& folder : include_folders(steps.read(report))) {
    is_added = is_added && folder.string().find("/include/c++/") == std::string::npos;
    if (is_added) append(flags, {"-isystem", folder});
    std::error_code ignored;
    if (fs::exists(folder.parent_path() / "crtbegin.o", ignored)) {
      flags.push_back("--gcc-install-dir=" + folder.parent_path().string());
      break;
    }
  }
  return flags;
}

}  // namespace anywarp::cc
