// anywarp: the command.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "cc/error.h"
#include "cc/installation.h"
#include "cli/explain.h"
#include "cli/info.h"
#include "cli/run.h"
#include "cli/watch.h"
#include "support/process.h"

namespace anywarp::cli {
namespace {

constexpr const char* kRunUsage = R"(  anywarp run [FLAGS] FILE.cu... [-- ARGS]
        Compile with anywarp-cc's FLAGS, unless nothing has changed, and run.
  anywarp run COMMAND [ARGS]
        Run any program with anywarp's libraries and tools found first.)";

constexpr const char* kExplainUsage = R"(  anywarp explain [--block X[,Y[,Z]]] [FLAGS] FILE.cu
        Compile with anywarp-cc's FLAGS, and run nothing. The block is by default
        a kernel's launch bounds, or else 256 threads.)";

constexpr const char* kCheckUsage = R"(  anywarp check [OPTIONS] [FLAGS] FILE.cu... [-- ARGS]
  anywarp check [OPTIONS] COMMAND [ARGS]
        As run, on the CPU. The status is not 0 if there is a finding.
  --json FILE           write the findings as JSON
  --sarif FILE          write them as SARIF, for code review
  --suppressions FILE   leave out those that match a line "KIND PATTERN"
  --seed N              run warps and blocks in another order)";

constexpr const char* kProfileUsage = R"(  anywarp profile [OPTIONS] [FLAGS] FILE.cu... [-- ARGS]
  anywarp profile [OPTIONS] COMMAND [ARGS]
        As run, on the CPU.
  --json FILE           write the counts as JSON
  --html FILE           write a page with the source and pictures of warps)";

int carry_out(cc::Words arguments) {
  if (!arguments.empty() && arguments[0] == "json") {
    arguments[0] = cc::installed_path("bin/anywarp-json");
    support::become(arguments);
  }
  CLI::App app("CUDA C++ on an NVIDIA GPU or on the CPU.", "anywarp");
  app.set_version_flag("--version", "anywarp " ANYWARP_VERSION);
  app.require_subcommand(0, 1);
  app.footer("ANYWARP_DEVICE=auto|cpu|gpu picks the device.");
  const CLI::App* run_command =
      app.add_subcommand("run", "Compile and run CUDA source, or run a command")->footer(kRunUsage);
  const CLI::App* check_command =
      app.add_subcommand("check", "Run, and find bugs in kernels")->footer(kCheckUsage);
  const CLI::App* profile_command =
      app.add_subcommand("profile", "Run, and count what warps do")->footer(kProfileUsage);
  const CLI::App* explain_command =
      app.add_subcommand("explain", "Show what the CPU device makes of each line of each kernel")
          ->footer(kExplainUsage);
  app.add_subcommand("json", "Validate, minify or query JSON on the device");
  const CLI::App* info_command = app.add_subcommand("info", "Show the devices and the versions");

  // What follows these commands is for the compiler or the program, so CLI11 must not see it.
  auto own_end = arguments.end();
  if (arguments.size() > 1 &&
      std::ranges::count(std::array{"run", "check", "profile", "explain"}, arguments[0]) != 0 &&
      arguments[1] != "--help" && arguments[1] != "-h") {
    own_end = arguments.begin() + 1;
  }
  try {
    app.parse(cc::Words(std::make_reverse_iterator(own_end), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  if (run_command->parsed()) run({own_end, arguments.end()});
  if (check_command->parsed()) return watch(abi::Tool::kCheck, {own_end, arguments.end()});
  if (profile_command->parsed()) return watch(abi::Tool::kProfile, {own_end, arguments.end()});
  if (explain_command->parsed()) return explain({own_end, arguments.end()});
  if (info_command->parsed()) return info();
  fmt::print(stderr, "{}", app.help());
  return 1;
}

}  // namespace
}  // namespace anywarp::cli

int main(int argc, char** argv) {
  try {
    return anywarp::cli::carry_out({argv + 1, argv + argc});
  } catch (const anywarp::cc::StepFailed&) {
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "anywarp: error: %s\n", error.what());
    return 1;
  }
}
