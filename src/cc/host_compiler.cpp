// What Clang needs in order to stand in for the host compiler that a build was written for.
#include "cc/host_compiler.h"

#include <algorithm>
#include <array>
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

/// How these begin, after -f or -fno-. Under -flto, Clang would write objects that g++ cannot link.
// clang-format off
constexpr auto kOnlyForGcc = std::to_array<std::string_view>({
  "aggressive-loop-", "allow-store-data-races", "analyzer", "canonical-system-headers",
  "code-hoisting", "concepts", "diagnostics-plain-", "diagnostics-show-caret", "diagnostics-urls",
  "dump-", "ext-numeric-literals", "extern-tls-init", "fat-lto-", "gnu-unique", "graphite", "ipa-",
  "ira-", "lifetime-dse", "loop-", "lto", "opt-info", "predictive-commoning", "pretty-templates",
  "profile-abs-path", "sched", "split-loops", "split-paths", "toplevel-reorder",
  "track-macro-expansion", "tree-", "use-linker-plugin", "var-tracking",
});
// clang-format on

bool is_only_for_gcc(std::string_view flag) {
  if (!flag.starts_with("-f")) return false;
  flag.remove_prefix(flag.starts_with("-fno-") ? 5 : 2);
  return std::ranges::any_of(kOnlyForGcc, [&](auto start) { return flag.starts_with(start); });
}

bool enables_openmp(const std::string& flag) {
  return flag == "-fopenmp" || flag.starts_with("-fopenmp=");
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
    is_added = is_added && folder.string().find("/include/c++") == std::string::npos;
    if (is_added) append(flags, {"-isystem", folder});
    std::error_code ignored;
    if (fs::exists(folder.parent_path() / "crtbegin.o", ignored)) {
      flags.push_back("--gcc-install-dir=" + folder.parent_path().string());
      break;
    }
  }
  return flags;
}

Words flags_for_clang(const Words& host_flags) {
  Words flags = host_flags;
  std::erase_if(flags, is_only_for_gcc);
  // For libgomp, Clang writes serial code and says nothing.
  std::ranges::replace_if(flags, enables_openmp, "-fopenmp=libomp");
  return flags;
}

bool uses_openmp(const Words& host_flags) {
  bool enabled = false;
  for (const std::string& flag : host_flags) {
    enabled = enables_openmp(flag) || (enabled && flag != "-fno-openmp");
  }
  return enabled;
}

}  // namespace anywarp::cc
