// Runs the commands of one build, shows them if asked, and holds their temporary files.
#pragma once

#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "cc/options.h"
#include "support/process.h"

namespace anywarp::cc {

class Steps {
 public:
  explicit Steps(const Options& options);

  /// In a dry run, commands succeed without running, and files are neither read nor written.
  [[nodiscard]] bool dry() const { return dry_; }

  /// A new path that ends with `name`.
  std::string temporary(std::string_view name);
  [[nodiscard]] bool is_temporary(const std::string& path) const;

  /// How to name an output to the linker or the archiver. They write a temporary file beside it,
  /// and replace each % in that file's path by a random digit, also in the names of its folders.
  std::string output_for_llvm(const std::string& path);

  /// Null in a dry run.
  std::unique_ptr<support::Child> start(const Words& command,
                                        const support::Child::Streams& streams) const;
  /// Throws StepFailed.
  void run(const Words& command) const;

  [[nodiscard]] std::string read(const std::string& path) const;
  /// "-" is standard output.
  void write(const std::string& path, std::string_view bytes) const;

 private:
  support::DeferredTermination termination_;
  support::ScratchFolder scratch_;
  std::list<support::FolderAlias> aliases_;
  Words environment_;  ///< goes before each command
  unsigned temporary_count_ = 0;
  bool dry_;
  bool verbose_;
};

/// Whether a step that `start` gave succeeds.
bool succeeds(const std::unique_ptr<support::Child>& step);

/// Removes an output unless its step completes, so that make never takes it for a finished one.
class PendingOutput {
 public:
  PendingOutput(const Steps& steps, const std::string& path);
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;
  ~PendingOutput();

  void complete() { path_.clear(); }

 private:
  std::string path_;
};

}  // namespace anywarp::cc
