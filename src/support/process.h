// Other programs, and the scratch space and signals that go with running them. Commands are lists
// of words and never meet a shell. Failures throw std::system_error.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace anywarp::support {

using Command = std::vector<std::string>;

/// As in a shell, a program that a signal has ended has this status plus the signal's number.
constexpr int kSignalStatusBase = 128;

/// A running program. One that nobody has waited for is stopped when this goes.
class Child {
 public:
  struct Streams {
    bool piped_input = false;  ///< standard input comes from `feed`
    std::string error_file;    ///< if given, standard error goes there
    std::string output_file;   ///< likewise for standard output
    /// If more than this process may have. Not for processes with threads that start programs.
    std::size_t stack_bytes = 0;
  };

  Child(const Command& command, const Streams& streams);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Writes all of the child's input. It need not read it.
  void feed(std::string_view bytes);
  /// Whether `wait` has returned, or would at once.
  [[nodiscard]] bool has_ended() const;
  /// The exit status, or kSignalStatusBase plus the signal that ended it.
  int wait();

 private:
  int id_ = 0;  ///< 0 once it has ended
  int input_ = -1;
};

/// While one of these lives, a signal to terminate makes Child throw, so that
/// destructors run. The signal takes its usual effect when this goes.
class DeferredTermination {
 public:
  DeferredTermination();
  DeferredTermination(const DeferredTermination&) = delete;
  DeferredTermination& operator=(const DeferredTermination&) = delete;
  ~DeferredTermination();
};

/// A new, private folder, removed with its contents when this goes.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] std::string file(std::string_view name) const;

 private:
  std::string path_;
};

/// Another path to a folder, made of nothing but digits and fixed words, while this lives. Other
/// programs of the same user can use it too.
class FolderAlias {
 public:
  explicit FolderAlias(const std::string& folder);
  FolderAlias(const FolderAlias&) = delete;
  FolderAlias& operator=(const FolderAlias&) = delete;
  ~FolderAlias();

  [[nodiscard]] std::string file(std::string_view name) const;

 private:
  int descriptor_;
};

/// Turns this process into `command`, which is looked up on PATH.
[[noreturn]] void become(const Command& command);
/// Turns this process into the executable whose bytes are `image`.
[[noreturn]] void become(std::string_view image, const Command& command);

bool errors_go_to_terminal();
void set_variable(const char* variable, const std::string& value);
/// Puts `folder` at the front of a variable such as PATH.
void prepend_search_path(const char* variable, const std::string& folder);

}  // namespace anywarp::support
