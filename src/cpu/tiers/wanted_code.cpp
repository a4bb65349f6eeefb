#include "cpu/tiers/wanted_code.h"

#include <cstdio>
#include <utility>

#include "cpu/tiers/compiler_threads.h"
#include "ptx/module.h"
#include "support/internal_error.h"

namespace anywarp::cpu {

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
  using namespace std::chrono_literals;
  if (!missed_earlier_) {
    code_ = cache_->stored_kernel(kernel_, specialization_);
    if (code_ != nullptr) return;
    missed_earlier_ = cache_->time_without(kernel_, specialization_);
  }
  const Duration total = *missed_earlier_ + missed;
  if (total >= 1ms) cache_->store_time_without(kernel_, specialization_, total);
  if (total < price_) {
    next_review_ = (missed + std::min<Duration>(missed + 1ms, price_ - total)).count();
    return;
  }
  if (!std::exchange(is_ordered_, true)) {
    compile_in_background([self = shared_from_this()] { self->compile(); }, kernel_.name,
                          patience_at_exit());
  }
  // The program may end before the compile does, and the next run should know what this one lost.
  next_review_ = ((2 * missed) + 1ms).count();
}

// A program that has been run before will be run again, so then the work should not be lost. But a
// wait that is cut short gains nothing and would come again in every run, so a long compile is
// waited for only once the runs have lost as much time, and then to its end.
Duration WantedCode::patience_at_exit() const {
  using namespace std::chrono_literals;
  constexpr Duration kShortCompile = 500ms;
  constexpr Duration kLongestCompile = 5s;
  constexpr int kMargin = 4;
  const Duration lost = missed_earlier_.value_or(0ns);
  if (lost == 0ns || compile_time_ > kLongestCompile) return 0ns;
  if (compile_time_ <= kShortCompile) return kMargin * kShortCompile;
  return lost >= compile_time_ ? kMargin * compile_time_ : 0ns;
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
