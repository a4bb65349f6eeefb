// Runs the commands of one build, shows them if asked, and holds their temporary files.
#include "cc/steps.h"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "cc/error.h"
#include "support/files.h"

namespace anywarp::cc {

Steps::Steps(const Options& options)
    : dry_(options.dry_run), verbose_(options.verbose || options.dry_run) {}

std::string Steps::temporary(std::string_view name) {
  return scratch_.file(fmt::format("{}-{}", ++temporary_count_, name));
}

bool Steps::is_temporary(const std::string& path) const {
  std::error_code ignored;
  return std::filesystem::equivalent(std::filesystem::path(path).parent_path(), scratch_.file(""),
                                     ignored);
}

std::unique_ptr<support::Child> Steps::start(const Words& command,
                                             const support::Child::Streams& streams) const {
  if (verbose_) fmt::print(stderr, "#$ {}\n", shell_line(command));
  return dry_ ? nullptr : std::make_unique<support::Child>(command, streams);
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
  constexpr int kFirstSignalStatus = 129;
  const int status = step ? step->wait() : 0;
  if (status >= kFirstSignalStatus) {
    fmt::print(stderr, "anywarp-cc: a step of the build was killed, with status {}\n", status);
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
