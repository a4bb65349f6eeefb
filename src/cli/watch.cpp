#include "cli/watch.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>

#include "abi/tool_request.h"
#include "cc/error.h"
#include "cc/options.h"
#include "cli/run.h"
#include "report/report.h"
#include "support/files.h"
#include "support/process.h"

namespace anywarp::cli {
namespace {

namespace fs = std::filesystem;
using cc::Words;

/// Takes the tool's own flags, which may stand among the compiler's, but not after a command.
std::multimap<std::string, std::string> take_flags(Words& arguments, const Words& names) {
  std::multimap<std::string, std::string> flags;
  bool compiles = false;
  for (auto word = arguments.begin(); word != arguments.end() && *word != "--";) {
    const std::string name = word->substr(0, word->find('='));
    if (std::ranges::count(names, name) == 0) {
      compiles = compiles || is_compiler_argument(*word);
      if (!compiles) break;
      ++word;
      continue;
    }
    const bool is_joined = name != *word;
    const std::string value =
        is_joined ? word->substr(name.size() + 1) : (word + 1 != arguments.end() ? word[1] : "");
    if (value.empty()) throw cc::Error("{} needs a value", name);
    flags.emplace(name, value);
    word = arguments.erase(word, word + (is_joined ? 1 : 2));
  }
  return flags;
}

void check_seed(const std::string& text) {
  unsigned seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || end != text.data() + text.size())
    throw cc::Error("--seed is '{}'; it must be a number from 0 to {}", text, ~0U);
}

/// Before the run, which may be long. `--json kernel.cu` must not cost the user that file.
void check_output(const std::string& flag, const std::string& path) {
  if (cc::language_of(path).has_value() || fs::is_directory(path))
    throw cc::Error("{} takes the file to write, and {} does not look like one", flag, path);
  if (!fs::is_directory(fs::absolute(path).parent_path()))
    throw cc::Error("cannot write {}: there is no such folder", path);
}

/// The source, program or script that the user has named.
std::string file_of(const Words& arguments) {
  const auto file = std::ranges::find_if(arguments, [](const std::string& word) {
    std::error_code ignored;
    return fs::is_regular_file(word, ignored);
  });
  return file != arguments.end() ? support::short_path(*file) : arguments.front();
}

int run_to_end(const Words& command) {
  support::Child program(command, {});
  try {
    return program.wait();
  } catch (const std::exception&) {
    return 1;  // interrupted; what has been found so far is still worth a report
  }
}

}  // namespace

int watch(abi::Tool tool, Words arguments) {
  const bool checks = tool == abi::Tool::kCheck;
  report::Outputs outputs;
  std::vector<report::Suppression> suppressions;
  std::string seed = "0";
  for (const auto& [flag, value] :
       take_flags(arguments, checks ? Words{"--json", "--sarif", "--seed", "--suppressions"}
                                    : Words{"--json", "--html"})) {
    if (flag == "--seed") {
      check_seed(seed = value);
    } else if (flag == "--suppressions") {
      std::ranges::move(report::read_suppressions(value), std::back_inserter(suppressions));
    } else {
      check_output(flag, value);
      (flag == "--json" ? outputs.json : (checks ? outputs.sarif : outputs.html)) = value;
    }
  }

  support::set_variable("ANYWARP_DEVICE", "cpu");
  support::set_variable(abi::kToolVariable, checks ? "check" : "profile");
  PreparedProgram program = prepare_program(arguments, checks ? Words{"--for-check"} : Words{});
  const support::DeferredTermination termination;
  const support::ScratchFolder folder;
  if (program.image) {
    // It needs a file, in which its host lines can be looked up afterwards.
    fs::create_directory(folder.file("bin"));
    const std::string path =
        fs::path(folder.file("bin")) / fs::path(program.command.front()).filename();
    if (!support::write_file(path, *program.image))
      throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    fs::permissions(path, fs::perms::owner_all);
    program.command.front() = path;
  }
  support::set_variable(abi::kToolFolderVariable, folder.file(""));
  support::set_variable(abi::kToolSeedVariable, seed);

  const int status = run_to_end(program.command);
  if (status != 0) fmt::print(stderr, "anywarp: the program ended with status {}\n", status);
  if (!checks) {
    report::report_profile(folder.file(""), outputs);
    return status;
  }
  const bool has_findings =
      report::report_findings(folder.file(""), suppressions, outputs, file_of(arguments));
  return status == 0 && has_findings ? 1 : status;
}

}  // namespace anywarp::cli
