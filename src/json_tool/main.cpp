// anywarp-json: the program behind `anywarp json`.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "json_tool/request.h"

namespace anywarp::json_tool {
namespace {

int run(int argc, char** argv) {
  CLI::App app("Parse JSON on the device.", "anywarp json");
  app.require_subcommand(1);
  Request request;
  bool by_lines = false;
  bool concatenated = false;
  const auto add = [&](const char* name, const char* purpose, Request::Command which) {
    CLI::App* command = app.add_subcommand(name, purpose);
    command->callback([&request, which] { request.command = which; });
    if (which == Request::Command::kGet) {
      command->add_option("POINTER", request.pointer, "Such as /users/*/name")->required();
    }
    command->add_option("FILE", request.path, "A file, or - for standard input")->required();
    CLI::Option* lines = command->add_flag(kLinesOption, by_lines, "Each line is a record");
    CLI::Option* in_a_row = command->add_flag(
        kConcatenatedOption, concatenated, "Each document in a row is a record, as jq writes them");
    command->add_flag("--skip-bad", request.skip_bad, "Report bad lines, and still succeed")
        ->needs(lines)
        ->excludes(in_a_row);
    command->add_flag(kAllowNanOption, request.dialect.allow_nan,
                      "Read NaN, Infinity and -Infinity, as Python writes them");
    command->add_flag(kRoundBigIntegersOption, request.dialect.big_integers_as_doubles,
                      "Read integers past 64 bits as doubles");
  };
  add("validate", "Report the first error, or each bad line", Request::Command::kValidate);
  add("minify", "Write the parsed document with no spaces", Request::Command::kMinify);
  add("get", "Write what a JSON Pointer leads to, a row on each line", Request::Command::kGet);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  // With both, the wider one holds, so that an advised option can be added to any command.
  request.dialect.layout = concatenated ? Layout::kConcatenated
                           : by_lines   ? Layout::kLines
                                        : Layout::kSingle;
  return carry_out(request);
}

}  // namespace
}  // namespace anywarp::json_tool

int main(int argc, char** argv) {
  try {
    return anywarp::json_tool::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "anywarp: error: %s\n", error.what());
    return 1;
  }
}
