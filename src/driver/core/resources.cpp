#include "driver/core/resources.h"

#include <iterator>
#include <utility>

#include "support/internal_error.h"

namespace anywarp::driver {

bool Resources::Ticket::release() const {
  support::ensure(owner != nullptr, "a ticket comes from an owner");
  std::unique_lock lock(owner->mutex_);
  const auto taken = owner->by_number_.extract(number);
  lock.unlock();
  return !taken.empty();
}

Resources::Ticket Resources::own(std::unique_ptr<Resource>&& resource) {
  const std::scoped_lock lock(mutex_);
  by_number_.emplace_hint(by_number_.end(), next_number_, std::move(resource));
  return {this, next_number_++};
}

// One at a time, since a destructor may release others.
void Resources::destroy_all() {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (by_number_.empty()) return;
    const auto newest = by_number_.extract(std::prev(by_number_.end()));
    lock.unlock();
  }
}

Resources& process_resources() {
  static Resources& all = *new Resources;
  return all;
}

}  // namespace anywarp::driver
