// Code that some launches would run faster with, and the decision when to compile it.
//
// Compiling costs time too, and nobody knows how long a program will go on. So the code is compiled
// once the launches that it is for have taken a fair part of what that will cost. Their time is
// kept on disk, and so a short program that is run again and again also earns its code.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "jit/kernel_cache.h"

namespace anywarp::cpu {

using Duration = std::chrono::nanoseconds;

/// Safe to use from several threads.
class WantedCode : public std::enable_shared_from_this<WantedCode> {
 public:
  /// `price` is how long launches must have taken without it. `compile_time` is an estimate.
  WantedCode(std::shared_ptr<jit::KernelCache> cache, const ptx::Function& kernel,
             jit::Specialization specialization, Duration price, Duration compile_time);

  /// Null until it is ready, and for good if it could not be compiled.
  [[nodiscard]] const jit::KernelCode* code() const {
    return code_.load(std::memory_order_acquire);
  }
  /// Counts time that was spent without it. Now and then this looks on disk, or starts the compile.
  void miss(Duration time);

 private:
  void review(Duration missed);
  /// The time missed in all runs at which the code is compiled, and an exit waits for it.
  [[nodiscard]] Duration price_of_waiting() const;
  void compile() noexcept;

  const std::shared_ptr<jit::KernelCache> cache_;
  const ptx::Function& kernel_;
  const jit::Specialization specialization_;
  const Duration price_;
  const Duration compile_time_;
  std::atomic<const jit::KernelCode*> code_ = nullptr;
  std::atomic<Duration::rep> missed_ = 0;
  /// Of `missed_`. The thread that reviews holds it at its maximum meanwhile.
  std::atomic<Duration::rep> next_review_ = 0;
  std::optional<Duration> missed_earlier_;  ///< by other processes
  bool is_ordered_ = false;
};

}  // namespace anywarp::cpu
