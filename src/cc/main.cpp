// anywarp-cc: the compiler.
#include <cstdlib>
#include <filesystem>

#include "cc/build.h"
#include "cc/error.h"
#include "cc/flags.h"
#include "cc/options.h"
#include "cc/toolkit.h"
#include "support/process.h"

namespace anywarp::cc {
namespace {

Words with_environment(const Words& arguments) {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  Words all;
  if (!variable("NVCC_CCBIN").empty()) all = {"-ccbin", variable("NVCC_CCBIN")};
  append(all, split_words(variable("NVCC_PREPEND_FLAGS"), " \t\r\n"));
  append(all, arguments);
  append(all, split_words(variable("NVCC_APPEND_FLAGS"), " \t\r\n"));
  return all;
}

void carry_out(const Options& options) {
  if (options.goal == Goal::kHelp) {
    fmt::print("{}", help_text());
    return;
  }
  if (options.goal == Goal::kVersion) {
    fmt::print("{}", version_text());
    return;
  }
  if (options.goal == Goal::kRealArchitectures || options.goal == Goal::kVirtualArchitectures) {
    const char* prefix = options.goal == Goal::kRealArchitectures ? "sm" : "compute";
    for (const Architecture& architecture : current_architectures()) {
      fmt::print("{}_{}\n", prefix, architecture.number);
    }
    return;
  }
  if (options.goal == Goal::kSettings || options.verbose || options.dry_run) {
    fmt::print(stderr, "{}", settings_text(options));
  }
  if (options.goal == Goal::kSettings) return;
  build(options);
  if (options.run && options.goal == Goal::kLink && !options.dry_run) {
    Words command = {std::filesystem::absolute(program_path(options))};
    append(command, options.run_arguments);
    support::become(command);
  }
}

}  // namespace
}  // namespace anywarp::cc

int main(int argc, char** argv) {
  using namespace anywarp::cc;
  try {
    carry_out(parse_options(with_environment({argv + 1, argv + argc})));
    return 0;
  } catch (const StepFailed&) {
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "anywarp-cc: error: %s\n", error.what());
    return 1;
  }
}
