// nvcc's command line, parsed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cc/images.h"
#include "cc/words.h"

namespace anywarp::cc {

enum class Goal {
  kLink,
  kObject,
  kArchive,
  kDeviceLink,
  kPtx,
  kCubin,
  kFatBinary,
  kPreprocess,
  kDependencies,
  kHelp,
  kVersion,
  kSettings,
  kVirtualArchitectures,
  kRealArchitectures,
};

/// These need no input.
constexpr bool is_question(Goal goal) { return goal >= Goal::kHelp; }

enum class Language { kCuda, kCxx, kC, kLinkerInput };

enum class Runtime { kStatic, kShared, kNone };

struct Input {
  std::string path;
  Language language;
};

struct DependencyOptions {
  bool beside_output = false;  ///< -MD or -MMD
  bool system_headers = true;
  bool phony_targets = false;
  std::string file;
  std::string target;
};

/// What is unset follows --use_fast_math.
struct FloatOptions {
  bool fast_math = false;
  bool contract = true;
  std::optional<bool> flush_denormals;
  std::optional<bool> precise_division;
  std::optional<bool> precise_square_root;
};

struct Options {
  Goal goal = Goal::kLink;
  std::vector<Input> inputs;
  std::string output;
  std::string output_folder;

  std::string standard = "gnu++17";
  Words include_folders;
  Words system_include_folders;
  Words common_flags;         ///< Clang's, for every compilation
  Words cuda_flags;           ///< Clang's, for both sides of CUDA source
  Words host_flags;           ///< Clang's, for host code and the link
  std::string host_compiler;  ///< if given, it links, and its headers are used
  DependencyOptions dependencies;

  std::vector<Image> images = plan_images({});
  bool builds_optional_images = true;
  std::uint8_t register_limit = 0;  ///< 0 if there is none
  /// A pass over heavy templates takes gigabytes, and builds already run several compilers at once.
  unsigned parallel_passes = 2;
  FloatOptions floats;
  bool relocatable = false;
  bool device_debug = false;
  bool optimize_debug_code = false;
  bool for_check = false;

  Words link_flags;
  Words libraries;
  Runtime runtime = Runtime::kStatic;
  bool shared = false;

  bool verbose = false;
  bool dry_run = false;
  bool keep_ptx = false;
  std::string keep_folder;
  bool run = false;
  Words run_arguments;
};

/// Throws Error for what is unknown, unsupported or contradictory. Reads no input but option files,
/// and for -arch=native asks the GPU.
Options parse_options(const Words& arguments);

/// By its extension.
std::optional<Language> language_of(const std::string& path);

}  // namespace anywarp::cc
