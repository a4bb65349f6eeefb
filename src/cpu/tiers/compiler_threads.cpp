#include "cpu/tiers/compiler_threads.h"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>

#include "support/os.h"

namespace anywarp::cpu {
namespace {

constexpr std::size_t kCompilerStackBytes = std::size_t{16} << 20;
constexpr std::chrono::seconds kLongestWaitAtExit{2};
/// The workers keep most of the machine.
constexpr unsigned kCoresForEachCompiler = 4;

class CompilerThreads {
 public:
  /// Never destroyed, as its threads may outlive the program's static objects.
  static CompilerThreads& get() {
    static CompilerThreads& threads = *new CompilerThreads;
    return threads;
  }

  void add(std::function<void()> job, bool worth_finishing) {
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
    jobs_.insert(worth_finishing ? jobs_.begin() : jobs_.end(), {std::move(job), worth_finishing});
    unfinished_ += worth_finishing ? 1 : 0;
  }

 private:
  struct Job {
    std::function<void()> run;
    bool worth_finishing;
  };

  CompilerThreads() {
    os::at_exit([] {
      CompilerThreads& threads = get();
      std::unique_lock lock(threads.mutex_);
      threads.finished_.wait_for(lock, kLongestWaitAtExit,
                                 [&] { return threads.unfinished_ == 0; });
    });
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
      unfinished_ -= job.worth_finishing ? 1 : 0;
      finished_.notify_all();
    }
    --running_;
  }

  const unsigned most_running_ = 1 + (os::usable_cores() / kCoresForEachCompiler);
  std::mutex mutex_;
  std::condition_variable finished_;
  std::deque<Job> jobs_;
  unsigned running_ = 0;
  unsigned unfinished_ = 0;  ///< of the jobs that are worth finishing
};

}  // namespace

void compile_in_background(std::function<void()> job, bool worth_finishing) {
  CompilerThreads::get().add(std::move(job), worth_finishing);
}

}  // namespace anywarp::cpu
