// anywarp run: builds and runs source files, or runs any command with anywarp found first.
#include "cli/run.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "abi/tool_request.h"
#include "cc/build_cache.h"
#include "cc/commands.h"
#include "cc/error.h"
#include "cc/installation.h"
#include "cc/options.h"
#include "cc/toolkit.h"
#include "runtime/backends.h"
#include "support/disk_cache.h"
#include "support/process.h"

namespace anywarp::cli {
namespace {

using cc::Words;

void put_anywarp_first() {
  support::prepend_search_path("PATH", cc::toolkit_path("bin"));
  support::prepend_search_path("PATH", cc::installed_path("bin"));
  support::prepend_search_path("LD_LIBRARY_PATH", cc::installed_path("lib"));
  support::prepend_search_path("LD_LIBRARY_PATH", cc::toolkit_path("run"));
}

/// For programs that load libcuda.so.1 themselves.
void stand_in_for_driver() {
  const char* setting = std::getenv("ANYWARP_DEVICE");
  const std::string wanted = setting != nullptr && *setting != '\0' ? setting : "auto";
  if (wanted != "auto" && wanted != "cpu" && wanted != "gpu") {
    throw cc::Error("ANYWARP_DEVICE is '{}'; it must be auto, cpu or gpu", wanted);
  }
  if (wanted != "cpu" && !runtime::gpu_names().empty()) return;
  if (wanted == "gpu") throw cc::Error("ANYWARP_DEVICE is gpu, but no GPU can be used");
  support::prepend_search_path("LD_LIBRARY_PATH", cc::toolkit_path("run/cpu"));
}

/// Numba's cache does not know which compiler filled it, nor that a tool wants other code.
void separate_numba_cache() {
  const char* own = std::getenv("NUMBA_CACHE_DIR");
  const char* tool = std::getenv(abi::kToolVariable);
  const std::string parent = own != nullptr && *own != '\0' ? own : support::cache_folder();
  support::set_variable("NUMBA_CACHE_DIR",
                        fmt::format("{}/numba-anywarp-{}-{}", parent.empty() ? "." : parent,
                                    ANYWARP_VERSION, tool != nullptr ? tool : "run"));
  if (tool != nullptr) support::prepend_search_path("PYTHONPATH", cc::toolkit_path("python"));
}

/// PyCUDA runs nvcc with these flags, which are also in the key of its cache.
void pass_flags_to_pycuda(const Words& flags) {
  if (flags.empty()) return;
  const char* own = std::getenv("PYCUDA_DEFAULT_NVCC_FLAGS");
  support::set_variable("PYCUDA_DEFAULT_NVCC_FLAGS",
                        fmt::format("{} {}", own != nullptr ? own : "", fmt::join(flags, " ")));
}

void name_the_toolkit() {
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_BIN_PATH", "CUDAToolkit_ROOT"}) {
    support::set_variable(variable, cc::toolkit_path());
  }
  support::prepend_search_path("CMAKE_PREFIX_PATH", cc::toolkit_path());
  support::set_variable("CUDACXX", cc::toolkit_path("bin/nvcc"));
}

cc::Options program_options(const Words& arguments) {
  cc::Options options;
  try {
    options = cc::parse_options(arguments);
  } catch (const cc::Error& error) {
    throw cc::Error("{}\nThe program's own arguments go after --.", error.what());
  }
  const cc::DependencyOptions& rule = options.dependencies;
  if (options.goal != cc::Goal::kLink || options.shared || options.dry_run || options.run ||
      options.keep_ptx || !options.output.empty() || rule.beside_output) {
    throw cc::Error("run leaves no files, and takes no flag that asks for one; use anywarp-cc");
  }
  // The program runs only here, so code for a GPU that nobody named would be compiled in vain.
  options.builds_optional_images = cc::has_gpu_driver();
  return options;
}

std::string cached_program(const cc::Options& options) {
  support::Hash key;
  Words paths;
  for (const cc::Input& input : options.inputs) {
    paths.push_back(input.path);
    key = key.with(cc::shell_line(cc::host_command(options, input)));
    for (const cc::Image& image : options.images) {
      if (image.is_optional && !options.builds_optional_images) continue;
      key = key.with(cc::shell_line(cc::device_command(options, input, image.architecture)))
                .with(abi::write_bundle(cc::sections_of(image, {})));
    }
  }
  return cc::cached_build(key.with(cc::shell_line(cc::link_command(options, paths))), options,
                          [&] { return cc::build_program(options); });
}

PreparedProgram from_source(const Words& arguments, Words flags) {
  const auto separator = std::ranges::find(arguments, "--");
  flags.insert(flags.end(), arguments.begin(), separator);
  const cc::Options options = program_options(flags);
  PreparedProgram program{cached_program(options),
                          {std::filesystem::path(options.inputs.front().path).replace_extension()}};
  if (separator != arguments.end())
    program.command.insert(program.command.end(), separator + 1, arguments.end());
  put_anywarp_first();
  return program;
}

}  // namespace

bool is_compiler_argument(const std::string& word) {
  return word != "--" && (word.starts_with('-') || word.starts_with('@') || cc::language_of(word));
}

PreparedProgram prepare_program(const Words& arguments, const Words& flags) {
  if (!arguments.empty() && is_compiler_argument(arguments.front()))
    return from_source(arguments, flags);
  const bool has_separator = !arguments.empty() && arguments.front() == "--";
  const Words command(arguments.begin() + (has_separator ? 1 : 0), arguments.end());
  if (command.empty()) throw cc::Error("this needs a source file or a command");
  put_anywarp_first();
  name_the_toolkit();
  stand_in_for_driver();
  separate_numba_cache();
  pass_flags_to_pycuda(flags);
  return {.command = command};
}

void run(const Words& arguments) {
  const PreparedProgram program = prepare_program(arguments);
  if (program.image) support::become(*program.image, program.command);
  support::become(program.command);
}

}  // namespace anywarp::cli
