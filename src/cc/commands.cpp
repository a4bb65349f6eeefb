// The Clang commands that options stand for.
#include "cc/commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "cc/host_compiler.h"
#include "cc/host_view.h"
#include "cc/installation.h"
#include "cc/toolkit.h"
#include "support/hash.h"
#include "support/process.h"

namespace anywarp::cc {
namespace {

namespace fs = std::filesystem;

/// Makefiles often name NVIDIA's headers, which must come after ours and the stand-ins for those
/// that we lack. Such a folder may hold other libraries too.
bool is_toolkit_folder(const std::string& folder) {
  std::error_code ignored;
  return fs::exists(fs::path(folder) / "crt/host_config.h", ignored);
}

Words include_flags(const Options& options) {
  Words flags;
  const auto add = [&](const char* flag, const Words& folders) {
    for (const std::string& folder : folders) {
      append(flags, {is_toolkit_folder(folder) ? "-idirafter" : flag, folder});
    }
  };
  add("-I", options.include_folders);
  append(flags, {"-isystem", toolkit_path("include")});
  add("-isystem", options.system_include_folders);
  add("-isystem", {toolkit_path("include/cccl"), toolkit_path("openmp")});
  // Clang searches a folder that is named twice only in its place among the system folders.
  if (const char* path = std::getenv("CPATH")) {
    for (const std::string& folder : split_words(path, ":")) {
      if (is_toolkit_folder(folder)) append(flags, {"-idirafter", folder});
    }
  }
  return flags;
}

/// See also plugin/undefined_behavior.h.
Words leniency_flags() {
  // Programs that work with nvcc and g++ reach the end of a function that should return a value,
  // and pass unset variables, for example to a shuffle that reads another lane.
  return {"-fno-strict-return",
          "-Xclang",
          "-no-enable-noundef-analysis",
          "-fno-strict-float-cast-overflow",
          "-fplugin=" + installed_path(kClangPlugin),
          "-fpass-plugin=" + installed_path(kClangPlugin)};
}

Words common_flags(const Options& options, Language language) {
  Words flags = {llvm_tool("clang"), "-D__ANYWARP__=1", "-Qunused-arguments"};
  if (language != Language::kC) flags.push_back("-std=" + options.standard);
  if (support::errors_go_to_terminal()) flags.emplace_back("-fcolor-diagnostics");
  // What GCC and nvcc let pass, and their flags that Clang lacks.
  append(flags, {"-Wno-error=c++11-narrowing", "-Wno-register", "-Wno-invalid-constexpr",
                 "-Wno-vla-cxx-extension", "-Wno-unknown-warning-option",
                 "-Wno-ignored-optimization-argument", "-Wno-pass-failed"});
  append(flags, include_flags(options));
  append(flags, leniency_flags());
  // GCC's value, which stands for OpenMP 4.5.
  if (uses_openmp(options.host_flags)) append(flags, {"-U_OPENMP", "-D_OPENMP=201511"});
  if (language == Language::kCuda) {
    append(flags, {"-include", toolkit_path("include/cuda_runtime.h")});
  }
  append(flags, options.common_flags);
  return flags;
}

/// Sets this unit's static kernels and variables apart from those of other units, and of the same
/// file built with other flags.
std::string unit_id(const Options& options, const Input& input) {
  return support::hash(fs::absolute(input.path).string())
      .with(options.output)
      .with(shell_line(options.common_flags))
      .hex();
}

/// As nvcc's, in ascending order. Libraries name namespaces after it, so all passes must agree.
std::string architecture_list(const Options& options) {
  std::set<unsigned> numbers;
  for (const Image& image : options.images) numbers.insert(image.architecture.number * 10);
  return fmt::format("{}", fmt::join(numbers, ","));
}

/// Clang lacks these macros, which libraries test before they use what a suffix adds.
Words suffix_macros(const Architecture& architecture) {
  Words flags;
  if (architecture.reach != abi::Reach::kAllLater) {
    flags.push_back(fmt::format("-D__CUDA_ARCH_FAMILY_SPECIFIC__={}0", architecture.number));
  }
  if (architecture.reach == abi::Reach::kExact) {
    flags.push_back(fmt::format("-D__CUDA_ARCH_SPECIFIC__={}0", architecture.number));
  }
  return flags;
}

Words cuda_flags(const Options& options, const Input& input, const Architecture& architecture) {
  // Clang knows no families. Their features are used in inline PTX, which needs only the target.
  const Architecture for_clang =
      architecture.reach == abi::Reach::kFamily ? Architecture{architecture.number} : architecture;
  Words flags = {"-x", "cuda", "--offload-arch=" + for_clang.name(), "--no-offload-new-driver",
                 fmt::format("--cuda-feature=+ptx{}", architecture.ptx_version()),
                 // Clang searches for a toolkit unless it is told where one is.
                 "--cuda-path=/dev/null", "-nocudainc", "-nocudalib",
                 // This picks the launch interface, which has not changed since.
                 "-Xclang", "-target-sdk-version=12.8", "-D__CUDACC__", "-D__CUDACC_VER_MAJOR__=13",
                 "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_VER_BUILD__=0",
                 "-D__CUDA_API_VER_MAJOR__=13", "-D__CUDA_API_VER_MINOR__=0", "-Xclang",
                 "-U__CUDA_ARCH_LIST__", "-Xclang",
                 "-D__CUDA_ARCH_LIST__=" + architecture_list(options)};
  if (options.relocatable) {
    append(flags, {"-fgpu-rdc", "-D__CUDACC_RDC__", "-cuid=" + unit_id(options, input)});
  }
  if (options.device_debug) flags.emplace_back("-D__CUDACC_DEBUG__");
  if (options.device_debug && !options.optimize_debug_code) {
    append(flags, {"-mllvm", "-anywarp-device-debug"});
  }
  append(flags, options.cuda_flags);
  return flags;
}

Words float_flags(const FloatOptions& floats) {
  // Without -fmath-errno, Clang turns calls such as expf into intrinsics that NVPTX lacks.
  Words flags = {"-Xclang",      "-mlink-builtin-bitcode",
                 "-Xclang",      installed_path(kDeviceMath),
                 "-fmath-errno", floats.contract ? "-ffp-contract=fast" : "-ffp-contract=off"};
  if (floats.contract) append(flags, {"-mllvm", "-anywarp-contract"});
  if (floats.flush_denormals.value_or(floats.fast_math)) {
    flags.emplace_back("-fgpu-flush-denormals-to-zero");
  }
  if (!floats.precise_division.value_or(!floats.fast_math)) {
    append(flags, {"-mllvm", floats.fast_math ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1"});
  }
  if (!floats.precise_square_root.value_or(!floats.fast_math)) {
    append(flags, {"-mllvm", "-nvptx-prec-sqrtf32=0"});
  }
  if (floats.fast_math) flags.emplace_back("-fgpu-approx-transcendentals");
  return flags;
}

/// Our runtime stands for these.
bool is_toolkit_runtime(const std::string& library) {
  return library == "cudart" || library == "cudart_static" || library == "cudadevrt" ||
         library == "culibos" || library == "cuda";
}

}  // namespace

Words device_command(const Options& options, const Input& input, const Architecture& architecture) {
  Words command = common_flags(options, input.language);
  append(command, cuda_flags(options, input, architecture));
  append(command, suffix_macros(architecture));
  if (options.register_limit != 0) {
    append(command, {"-mllvm", fmt::format("-anywarp-register-limit={}", options.register_limit)});
  }
  append(command, flags_for_device_pass(flags_for_clang(options.host_flags)));
  append(command, float_flags(options.floats));
  // nvcc does not tell accesses apart by type, and kernels copy floats as int4.
  command.emplace_back("-fno-strict-aliasing");
  // A kernel's `new` gives null when the heap is full, and nvcc keeps every test for null.
  append(command, {"-fcheck-new", "-fno-delete-null-pointer-checks"});
  // There is no library for conversions between 128-bit integers and floating point.
  append(command, {"-mllvm", "-expand-fp-convert-bits=64"});
  if (!options.relocatable) append(command, {"-mllvm", "-anywarp-whole-program"});
  const bool is_for_driver = options.goal == Goal::kPtx || options.goal == Goal::kCubin ||
                             options.goal == Goal::kFatBinary;
  if (is_for_driver) append(command, {"-mllvm", "-anywarp-for-driver"});
  if (options.device_debug && !options.optimize_debug_code) {
    append(command, {"-O0", "-g"});
  } else {
    append(command, {"-O3", "-gline-directives-only"});
    if (options.for_check)
      append(command, {"-mllvm", "-anywarp-for-check", "-mllvm", "-enable-tail-merge=false"});
    Words libraries = options.system_include_folders;
    libraries.push_back(toolkit_path("include"));
    for (const std::string& folder : libraries) {
      append(command, {"-mllvm", "-anywarp-library-folder=" + folder});
    }
  }
  append(command, {"--cuda-device-only", "-fno-verbose-asm", input.path});
  return command;
}

Words ptx_goal(const std::string& ptx_file, const std::string& side_table_file) {
  return {"-mllvm", "-anywarp-side-table=" + side_table_file, "-S", "-o", ptx_file};
}

Words host_command(const Options& options, const Input& input) {
  Words command = common_flags(options, input.language);
  if (input.language == Language::kCuda) {
    append(command, cuda_flags(options, input, options.images.back().architecture));
    command.emplace_back("--cuda-host-only");
  } else {
    append(command, {"-x", input.language == Language::kC ? "c" : "c++",
                     "-D__CUDA_ARCH_LIST__=" + architecture_list(options)});
  }
  if (options.shared) command.emplace_back("-fPIC");
  // Findings name the lines of allocations and launches. A library's inlined function is known by
  // its mangled name, which line tables only hold for profiling.
  if (options.for_check)
    append(command,
           {"-gline-tables-only", "-fdebug-info-for-profiling", "-fno-optimize-sibling-calls",
            "-mllvm", "-enable-tail-merge=false", "-mllvm", "-anywarp-host-for-check"});
  append(command, flags_for_clang(options.host_flags));
  if (uses_openmp(options.host_flags)) {
    append(command, {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", installed_path(kOpenMp),
                     "-mllvm", "-openmp-opt-disable"});
  }
  command.push_back(input.path);
  return command;
}

Words link_command(const Options& options, const Words& objects) {
  Words command = {options.host_compiler};
  if (options.host_compiler.empty()) {
    command = {llvm_tool("clang++"), "-fuse-ld=lld", "-Qunused-arguments",
               "-Wno-ignored-optimization-argument"};
  }
  // Before any folder of NVIDIA's that the build names.
  command.push_back(toolkit_library_flag());
  if (options.shared) command.emplace_back("-shared");
  append(command,
         options.host_compiler.empty() ? flags_for_clang(options.host_flags) : options.host_flags);
  if (options.host_compiler.empty() && uses_openmp(options.host_flags)) {
    command.emplace_back("-fopenmp=libgomp");
  }
  append(command, options.link_flags);
  append(command, objects);
  // By name, so that the program does not record where the library was. It comes first, or -lcublas
  // would bring in the static runtime.
  if (options.runtime == Runtime::kShared)
    append(command, {"-L" + installed_path("lib"), "-lanywarp_cudart"});
  for (const std::string& library : options.libraries) {
    if (!is_toolkit_runtime(library)) command.push_back("-l" + library);
  }
  if (options.runtime == Runtime::kStatic ||
      (options.runtime != Runtime::kShared &&
       (std::ranges::count(options.libraries, "cudart") != 0 ||
        std::ranges::count(options.libraries, "cudart_static") != 0))) {
    command.emplace_back("-lcudart_static");
  }
  // -ccbin may name a C compiler.
  if (!options.host_compiler.empty()) append(command, {"-lstdc++", "-lm"});
  // The runtime finds the CPU device's library by this path.
  append(command, {"-Xlinker", "-rpath", "-Xlinker", installed_path("lib"), "-ldl", "-lpthread"});
  return command;
}

}  // namespace anywarp::cc
