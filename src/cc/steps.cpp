// Runs the commands of one build, shows them if asked, and holds their temporary files.
#include "cc/steps.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "abi/nesting_limit.h"
#include "cc/error.h"
#include "support/files.h"

namespace anywarp::cc {

Steps::Steps(const Options& options)
    : dry_(options.dry_run), verbose_(options.verbose || options.dry_run) {
  // Clang makes temporary files of its own there; see output_for_llvm.
  const std::string folder = output_for_llvm(scratch_.file(""));
  if (folder != scratch_.file("")) environment_ = {"env", "TMPDIR=" + folder};
}

std::string Steps::temporary(std::string_view name) {
  return scratch_.file(fmt::format("{}-{}", ++temporary_count_, name));
}

bool Steps::is_temporary(const std::string& path) const {
  std::error_code ignored;
  return std::filesystem::equivalent(std::filesystem::path(path).parent_path(), scratch_.file(""),
                                     ignored);
}

std::string Steps::output_for_llvm(const std::string& path) {
  const std::filesystem::path output(path);
  const std::string folder = output.parent_path();
  if (dry_ || folder.find('%') == std::string::npos) return path;
  return aliases_.emplace_back(folder).file(output.filename().string());
}

std::unique_ptr<support::Child> Steps::start(const Words& command,
                                             const support::Child::Streams& streams) const {
  if (verbose_) fmt::print(stderr, "#$ {}\n", shell_line(command));
  Words whole = environment_;
  append(whole, command);
  return dry_ ? nullptr : std::make_unique<support::Child>(whole, streams);
}

void Steps::run(const Words& command) const {
  if (!succeeds(start(command, {}))) throw StepFailed();
}

std::string Steps::read(const std::string& path) const {
  if (dry_) return {};
  std::optional<std::string> bytes = support::read_file(path);
  if (!bytes) throw Error("cannot read {}: {}", path, std::strerror(errno));
  return std::move(*bytes);
}

void Steps::write(const std::string& path, std::string_view bytes) const {
  if (dry_) return;
  const bool written = path == "-"
                           ? std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() &&
                                 std::fflush(stdout) == 0
                           : support::write_file(path, bytes);
  if (!written) throw Error("cannot write {}: {}", path, std::strerror(errno));
}

bool succeeds(const std::unique_ptr<support::Child>& step) {
  const int status = step ? step->wait() : 0;
  const int signal = status - support::kSignalStatusBase;
  if (signal > 0) {
    fmt::print(stderr, "anywarp-cc: error: a step of the build was ended by a signal: {}\n",
               strsignal(signal));
  }
  if (signal == SIGSEGV) {
    fmt::print(stderr, "anywarp-cc: note: one cause is that {}\n", abi::kNestingLimit);
  }
  return status == 0;
}

PendingOutput::PendingOutput(const Steps& steps, const std::string& path)
    : path_(steps.dry() ? "" : path) {}

PendingOutput::~PendingOutput() {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(std::filesystem::symlink_status(path_, ignored))) {
    std::filesystem::remove(path_, ignored);
  }
}

}  // namespace anywarp::cc
