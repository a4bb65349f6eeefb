// Other programs, on Linux.
#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace anywarp::support {
namespace {

constexpr std::array kDeferredSignals = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};

volatile std::sig_atomic_t pending_signal = 0;

[[noreturn]] void fail(const std::string& what, int error = errno) {
  throw std::system_error(error, std::generic_category(), what);
}

void throw_if_interrupted() {
  if (pending_signal != 0) fail("stopped", EINTR);
}

// A child that leaves its input unread is no reason to stop.
void note_signal(int signal) {
  if (signal != SIGPIPE) pending_signal = signal;
}

/// A signal that the caller ignores, as nohup does, stays ignored.
void handle_deferred_signals(void (*handler)(int)) {
  for (const int signal : kDeferredSignals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = handler;
    sigaction(signal, &action, nullptr);
  }
}

std::vector<char*> argument_vector(const Command& command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  return words;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    throw_if_interrupted();
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace

Child::Child(const Command& command, const Streams& streams) {
  throw_if_interrupted();
  std::array<int, 2> pipe_ends = {-1, -1};
  if (streams.piped_input && pipe2(pipe_ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe");

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (streams.piped_input) posix_spawn_file_actions_adddup2(&actions, pipe_ends[0], STDIN_FILENO);
  if (!streams.error_file.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, streams.error_file.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  }
  if (!streams.output_file.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, streams.output_file.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  }
  // A program inherits its limit, and the system lays out its memory by that as it starts.
  rlimit own_stack{};
  getrlimit(RLIMIT_STACK, &own_stack);
  const rlimit its_stack{std::min<rlim_t>(streams.stack_bytes, own_stack.rlim_max),
                         own_stack.rlim_max};
  const bool needs_more_stack = its_stack.rlim_cur > own_stack.rlim_cur;
  if (needs_more_stack) setrlimit(RLIMIT_STACK, &its_stack);
  pid_t id = 0;
  const int error = posix_spawnp(&id, command.front().c_str(), &actions, nullptr,
                                 argument_vector(command).data(), environ);
  if (needs_more_stack) setrlimit(RLIMIT_STACK, &own_stack);
  posix_spawn_file_actions_destroy(&actions);

  if (streams.piped_input) close(pipe_ends[0]);
  input_ = pipe_ends[1];
  if (error != 0) {
    if (input_ >= 0) close(input_);
    fail("cannot run " + command.front(), error);
  }
  id_ = id;
}

Child::~Child() {
  if (id_ != 0) kill(id_, SIGTERM);
  if (input_ >= 0) close(input_);
  if (id_ != 0) waitpid(id_, nullptr, 0);
}

void Child::feed(std::string_view bytes) {
  if (!write_all(input_, bytes) && errno != EPIPE) fail("cannot write to a pipe");
  close(input_);
  input_ = -1;
}

bool Child::has_ended() const {
  throw_if_interrupted();
  siginfo_t state{};
  return id_ == 0 || waitid(P_PID, id_, &state, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         state.si_pid != 0;
}

int Child::wait() {
  int status = 0;
  throw_if_interrupted();
  while (waitpid(id_, &status, 0) < 0) {
    if (errno != EINTR) fail("cannot wait for a program");
    throw_if_interrupted();
  }
  id_ = 0;
  throw_if_interrupted();
  return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatusBase + WTERMSIG(status);
}

DeferredTermination::DeferredTermination() { handle_deferred_signals(note_signal); }

DeferredTermination::~DeferredTermination() {
  handle_deferred_signals(SIG_DFL);
  if (pending_signal != 0) std::raise(pending_signal);
}

ScratchFolder::ScratchFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  path_ = parent + "/anywarp-XXXXXX";
  if (mkdtemp(path_.data()) == nullptr) fail("cannot make a temporary folder in " + parent);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::file(std::string_view name) const {
  return path_ + "/" + std::string(name);
}

FolderAlias::FolderAlias(const std::string& folder)
    : descriptor_(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail("cannot open the folder " + folder);
}

FolderAlias::~FolderAlias() { close(descriptor_); }

std::string FolderAlias::file(std::string_view name) const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor_) + "/" +
         std::string(name);
}

void become(const Command& command) {
  execvp(command.front().c_str(), argument_vector(command).data());
  fail("cannot run " + command.front());
}

void become(std::string_view image, const Command& command) {
  const int descriptor = memfd_create("anywarp-run", MFD_CLOEXEC);
  if (descriptor >= 0 && write_all(descriptor, image)) {
    fexecve(descriptor, argument_vector(command).data(), environ);
  }
  fail("cannot run " + command.front());
}

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0; }

void set_variable(const char* variable, const std::string& value) {
  if (setenv(variable, value.c_str(), 1) != 0) fail(std::string("cannot set ") + variable);
}

void prepend_search_path(const char* variable, const std::string& folder) {
  const char* rest = std::getenv(variable);
  set_variable(variable, rest != nullptr && *rest != '\0' ? folder + ":" + rest : folder);
}

}  // namespace anywarp::support
