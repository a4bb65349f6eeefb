#include "cpu/tiers/compiler_threads.h"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <system_error>

#include "cpu/tiers/compile_notice.h"
#include "support/demangle.h"
#include "support/os.h"

namespace anywarp::cpu {
namespace {

constexpr std::size_t kCompilerStackBytes = std::size_t{16} << 20;
/// The workers keep most of the machine.
constexpr unsigned kCoresForEachCompiler = 4;

class CompilerThreads {
 public:
  /// Never destroyed, as its threads may outlive the program's static objects.
  static CompilerThreads& get() {
    static CompilerThreads& threads = *new CompilerThreads;
    return threads;
  }

  void add(std::function<void()> job, std::string_view kernel, std::chrono::nanoseconds patience) {
    const std::scoped_lock lock(mutex_);
    if (running_ < most_running_) {
      try {
        os::start_thread("anywarp compile", kCompilerStackBytes, [this] { work(); });
        ++running_;
      } catch (const std::system_error&) {
        // At the process's limit of threads, kernels go on with the code that they have.
        if (running_ == 0) return;
      }
    }
    if (patience.count() == 0) {
      jobs_.push_back({std::move(job), awaited_.end()});
    } else {
      jobs_.push_front({std::move(job), awaited_.emplace(patience, kernel)});
    }
  }

 private:
  /// The kernels of the unfinished jobs that an exit waits for, by their patience.
  using Awaited = std::multimap<std::chrono::nanoseconds, std::string>;
  struct Job {
    std::function<void()> run;
    Awaited::iterator awaited;
  };

  CompilerThreads() {
    os::at_exit([] { get().finish(); });
  }

  void finish() {
    std::unique_lock lock(mutex_);
    if (awaited_.empty()) return;
    const auto [patience, kernel] = *awaited_.rbegin();
    const CompileNotice notice(support::demangle(kernel));
    finished_.wait_for(lock, patience, [&] { return awaited_.empty(); });
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (!jobs_.empty()) {
      Job job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job.run();
      job.run = nullptr;
      lock.lock();
      if (job.awaited != awaited_.end()) awaited_.erase(job.awaited);
      finished_.notify_all();
    }
    --running_;
  }

  const std::size_t most_running_ = most_compiler_threads();
  std::mutex mutex_;
  std::condition_variable finished_;
  std::deque<Job> jobs_;
  unsigned running_ = 0;
  Awaited awaited_;
};

}  // namespace

std::size_t most_compiler_threads() { return 1 + (os::usable_cores() / kCoresForEachCompiler); }

void compile_in_background(std::function<void()> job, std::string_view kernel,
                           std::chrono::nanoseconds patience) {
  CompilerThreads::get().add(std::move(job), kernel, patience);
}

}  // namespace anywarp::cpu
