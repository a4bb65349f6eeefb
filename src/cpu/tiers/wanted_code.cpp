#include "cpu/tiers/wanted_code.h"

#include <cstdio>

#include "cpu/tiers/compiler_threads.h"
#include "support/internal_error.h"

namespace anywarp::cpu {

WantedCode::WantedCode(std::shared_ptr<jit::KernelCache> cache, const ptx::Function& kernel,
                       jit::Specialization specialization, Duration price)
    : cache_(std::move(cache)),
      kernel_(kernel),
      specialization_(std::move(specialization)),
      price_(price) {}

void WantedCode::miss(Duration time) {
  const Duration::rep missed = missed_ += time.count();
  Duration::rep due = next_review_;
  if (missed < due || !next_review_.compare_exchange_strong(due, Duration::max().count())) return;
  try {
    review(Duration(missed));
  } catch (const std::runtime_error&) {
    // Stored code could not be loaded, for lack of memory say. The launches have other code.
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
  // A program that has been run before will be run again, so then the work should not be lost.
  compile_in_background([self = shared_from_this()] { self->compile(); }, *missed_earlier_ > 0ns);
}

void WantedCode::compile() noexcept {
  try {
    code_ = &cache_->kernel(kernel_, specialization_);
  } catch (const support::InternalError& error) {
    std::fprintf(stderr, "anywarp: %s\nanywarp: the kernel goes on with slower code\n",
                 error.what());
  } catch (const std::exception&) {
    // It is past a limit, or there is no memory. The launches have other code.
  }
}

}  // namespace anywarp::cpu
