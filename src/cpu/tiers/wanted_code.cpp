#include "cpu/tiers/wanted_code.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cpu/tiers/compiler_threads.h"
#include "ptx/module.h"
#include "support/internal_error.h"

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortCompile = 500ms;
constexpr Duration kLongestCompileToAwait = 5s;

}  // namespace

WantedCode::WantedCode(std::shared_ptr<jit::KernelCache> cache, const ptx::Function& kernel,
                       jit::Specialization specialization, Duration price, Duration compile_time)
    : cache_(std::move(cache)),
      kernel_(kernel),
      specialization_(std::move(specialization)),
      price_(price),
      compile_time_(compile_time) {}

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
  if (total >= 1ms) cache_->store_time_without(kernel_, specialization_, total);
  const Duration left_to_wait = price_of_waiting() - total;
  const Duration left = std::min(price_ - missed, left_to_wait);
  if (left > 0ns) {
    next_review_ = (missed + std::min<Duration>(missed + 1ms, left)).count();
    return;
  }
  if (!std::exchange(is_ordered_, true)) {
    // A wait that is cut short gains nothing, and would come again in every run.
    const Duration patience = 4 * std::max(compile_time_, kShortCompile);
    compile_in_background([self = shared_from_this()] { self->compile(); }, kernel_.name,
                          left_to_wait > 0ns ? 0ns : patience);
  }
  // The program may end before the compile does, and the next run should know what this one lost.
  next_review_ = ((2 * missed) + 1ms).count();
}

// A program that has been run before will be run again, so its exit waits for the compile, which
// would otherwise be begun and lost in every run. A long compile must first have been earned: the
// runs must have taken about as long as it will, which is often a fifth of the estimate.
Duration WantedCode::price_of_waiting() const {
  if (missed_earlier_.value_or(0ns) == 0ns || compile_time_ > kLongestCompileToAwait)
    return Duration::max();
  return compile_time_ <= kShortCompile ? price_ : std::max(price_, compile_time_ / 5);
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
