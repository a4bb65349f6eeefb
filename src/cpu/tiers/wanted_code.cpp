#include "cpu/tiers/wanted_code.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cpu/tiers/compiler_threads.h"
#include "ptx/module.h"
#include "support/internal_error.h"

namespace anywarp::cpu {

using namespace std::chrono_literals;

WantedCode::WantedCode(std::shared_ptr<jit::KernelCache> cache, const ptx::Function& kernel,
                       jit::Specialization specialization, CompilePolicy policy)
    : cache_(std::move(cache)),
      kernel_(kernel),
      specialization_(std::move(specialization)),
      policy_(policy) {}

void WantedCode::miss(Duration time) {
  const Duration::rep missed = missed_ += time.count();
  Duration::rep due = next_review_;
  if (missed < due || !next_review_.compare_exchange_strong(due, Duration::max().count())) return;
  try {
    review(Duration(missed));
  } catch (const std::runtime_error&) {
    // Stored code could not be loaded, for lack of memory say. The launches have other code.
    return;
  }
}

void WantedCode::review(Duration missed) {
  if (!missed_earlier_) {
    code_ = cache_->stored_kernel(kernel_, specialization_);
    if (code_ != nullptr) return;
    missed_earlier_ = cache_->time_without(kernel_, specialization_);
  }
  const Duration total = *missed_earlier_ + missed;
  // Where nothing can be kept, each run is on its own.
  if (total >= 1ms && !cache_->store_time_without(kernel_, specialization_, total))
    missed_earlier_ = 0ns;
  const auto [left, patience] = policy_.judge(missed, *missed_earlier_);
  if (left > 0ns) {
    next_review_ = (missed + std::min<Duration>(missed + 1ms, left)).count();
    return;
  }
  if (!std::exchange(is_ordered_, true))
    compile_in_background([self = shared_from_this()] { self->compile(); }, kernel_.name, patience);
  // The program may end before the compile does, and the next run should know what this one lost.
  next_review_ = ((2 * missed) + 1ms).count();
}

void WantedCode::compile() noexcept {
  try {
    code_ = &cache_->kernel(kernel_, specialization_);
  } catch (const support::InternalError& error) {
    std::fprintf(stderr, "anywarp: %s\nanywarp: the kernel goes on with slower code\n",
                 error.what());
  } catch (const std::exception&) {
    // It is past a limit, or there is no memory. The launches have other code.
    return;
  }
}

}  // namespace anywarp::cpu
