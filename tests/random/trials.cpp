#include "trials.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "generator.h"

namespace anywarp::random {

namespace {

// A busy machine must not look like a hang, so the tight limit is on processor time.
constexpr int kProcessorSeconds = 10;
constexpr int kWallSeconds = 900;
constexpr int kDriverError = 3;
constexpr int kWrongResult = 4;

/// Where the child has got to, in memory that its parent sees.
struct Progress {
  std::size_t trial;
  std::size_t build;
};

Progress& progress() {
  static void* const memory =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  return *static_cast<Progress*>(memory);
}

/// Ends the process if the trial fails: an error may have spoilt the context.
std::uint64_t run_or_exit(const Trial& trial) {
  std::optional<std::uint64_t> expected = trial.expected;
  for (std::size_t& next = progress().build = 0; next < trial.builds.size(); ++next) {
    const itimerval limit{.it_value = {.tv_sec = kProcessorSeconds}};
    setitimer(ITIMER_PROF, &limit, nullptr);
    alarm(kWallSeconds);
    try {
      const std::uint64_t result = run_case(trial.ptx, trial.builds[next]);
      if (result != expected.value_or(result)) _exit(kWrongResult);
      expected = result;
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(kDriverError);
    }
  }
  return expected.value();
}

/// Gives the child's wait status.
int in_child(const std::function<void()>& work) {
  progress().build = 0;
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    work();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

std::string describe(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status) == kWrongResult ? "wrong result" : "error";
  const int signal = WTERMSIG(status);
  return signal == SIGPROF || signal == SIGALRM ? "hang" : strsignal(signal);
}

/// The position after the mark that closes the one at `open`.
std::size_t end_of_statement(const std::string& ptx, std::size_t open) {
  std::size_t position = open + 1;
  while (ptx.find(kOpenMark, position) < ptx.find(kCloseMark, position))
    position = end_of_statement(ptx, ptx.find(kOpenMark, position));
  const std::size_t end = ptx.find('\n', ptx.find(kCloseMark, position));
  if (end == std::string::npos) throw std::runtime_error("a statement's mark is not closed");
  return end + 1;
}

}  // namespace

std::size_t run_trials(std::size_t count, const std::function<Trial(std::size_t)>& make) {
  std::size_t failures = 0;
  std::size_t& next = progress().trial;
  for (next = 0; next < count; ++next) {
    const int status = in_child([&] {
      for (; next < count; ++next) {
        const Trial trial = make(next);
        fmt::print("{} {:016x} {:016x}\n", trial.name, hash_of(trial.ptx), run_or_exit(trial));
        std::fflush(stdout);
      }
    });
    if (status == 0) break;
    ++failures;
    const Trial failed = make(next);
    const Build build = failed.builds.at(std::min(progress().build, failed.builds.size() - 1));
    fmt::print(stderr, "FAILED {} as {}:{}: {}\n", failed.name, build.tier, build.width,
               describe(status));
  }
  return failures;
}

std::string shrink(Trial trial) {
  const auto outcome = [&] {
    const int status = in_child([&] {
      if (std::freopen("/dev/null", "w", stderr) != nullptr) run_or_exit(trial);
    });
    return std::pair(status, progress().build);
  };
  const auto failure = outcome();
  if (failure.first == 0) throw std::runtime_error(trial.name + " does not fail");
  for (std::size_t size = 0; std::exchange(size, trial.ptx.size()) != trial.ptx.size();) {
    for (std::size_t open = 0; (open = trial.ptx.find(kOpenMark, open)) != std::string::npos;) {
      const std::string before = trial.ptx;
      trial.ptx.erase(open, end_of_statement(trial.ptx, open) - open);
      if (outcome() == failure) continue;
      trial.ptx = before;
      ++open;
    }
  }
  return trial.ptx;
}

}  // namespace anywarp::random
