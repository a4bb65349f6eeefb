#include "cpu/memory/budget.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cpu/error.h"
#include "support/internal_error.h"

namespace anywarp::cpu {
namespace {

/// Asking the system means reading several files, which is worth it after this much allocation.
constexpr std::size_t kBytesBetweenChecks = std::size_t{64} << 20;
/// The accounts stand until they are out by more than one part in this many.
constexpr std::size_t kToleratedPart = 4;

}  // namespace

MemoryBudget::MemoryBudget(unsigned devices, System system)
    : system_(std::move(system)),
      used_(devices),
      usable_(std::min(system_.total, system_.free_bytes())) {}

std::size_t MemoryBudget::measure() const {
  const std::size_t held = system_.shed_and_count();
  return std::min(system_.total, held + system_.free_bytes());
}

std::size_t MemoryBudget::left(int slot, std::size_t usable) const {
  const std::size_t share = usable / used_.size();
  return share - std::min(share, used_.at(slot));
}

std::size_t MemoryBudget::available(int slot) {
  const std::scoped_lock lock(mutex_);
  const auto is_out = [&](std::size_t least, std::size_t most) {
    const std::size_t tolerance = usable_ / kToleratedPart;
    return most < usable_ - tolerance || least > usable_ + tolerance;
  };
  // The devices have touched somewhere between none and all of what they have taken.
  const std::size_t free_now = std::min(system_.total, system_.free_bytes());
  if (is_out(free_now, std::accumulate(used_.begin(), used_.end(), free_now))) {
    const std::size_t measured = measure();
    if (is_out(measured, measured)) usable_ = measured;
  }
  return left(slot, usable_);
}

std::size_t MemoryBudget::available_by_accounts(int slot) {
  const std::scoped_lock lock(mutex_);
  return left(slot, usable_);
}

void MemoryBudget::take(int slot, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  require(bytes <= left(slot, system_.total), CUDA_ERROR_OUT_OF_MEMORY);
  const bool fits_accounts = bytes <= left(slot, usable_);
  bool seems_to_fit = fits_accounts;
  taken_unchecked_ += bytes;
  if (fits_accounts && taken_unchecked_ >= kBytesBetweenChecks) {
    taken_unchecked_ = 0;
    seems_to_fit = bytes <= system_.free_bytes();
  }
  if (!seems_to_fit) {
    const std::size_t measured = measure();
    const bool fits = bytes <= left(slot, measured);
    if (fits != fits_accounts) usable_ = measured;
    require(fits, CUDA_ERROR_OUT_OF_MEMORY);
  }
  used_.at(slot) += bytes;
}

void MemoryBudget::give_back(int slot, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  support::ensure(used_.at(slot) >= bytes, "no more memory is given back than was taken");
  used_.at(slot) -= bytes;
}

}  // namespace anywarp::cpu
