// Code that some launches would run faster with. It is compiled when they have earned it.
#pragma once

#include <atomic>
#include <memory>

#include "cpu/tiers/compile_policy.h"
#include "jit/kernel_cache.h"

namespace anywarp::cpu {

/// Safe to use from several threads.
class WantedCode : public std::enable_shared_from_this<WantedCode> {
 public:
  WantedCode(std::shared_ptr<jit::KernelCache> cache, const ptx::Function& kernel,
             jit::Specialization specialization, CompilePolicy policy);

  /// Null until it is ready, and for good if it could not be compiled.
  [[nodiscard]] const jit::KernelCode* code() const {
    return code_.load(std::memory_order_acquire);
  }
  /// Counts time that was spent without it. Now and then this looks on disk, or starts the compile.
  void miss(Duration time);

 private:
  void review(Duration missed);
  void compile() noexcept;

  const std::shared_ptr<jit::KernelCache> cache_;
  const ptx::Function& kernel_;
  const jit::Specialization specialization_;
  const CompilePolicy policy_;
  std::atomic<const jit::KernelCode*> code_ = nullptr;
  std::atomic<Duration::rep> missed_ = 0;
  /// Of `missed_`. The thread that reviews holds it at its maximum meanwhile.
  std::atomic<Duration::rep> next_review_ = 0;
  std::optional<Duration> missed_earlier_;  ///< by other processes
  bool is_ordered_ = false;
};

}  // namespace anywarp::cpu
