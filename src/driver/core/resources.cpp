#include "driver/core/resources.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "support/internal_error.h"

namespace anywarp::driver {

std::unique_ptr<Resource> Resources::Ticket::take() const {
  support::ensure(owner != nullptr, "a ticket comes from an owner");
  const std::scoped_lock lock(owner->mutex_);
  Slot& held = owner->slots_[slot];
  if (held.resource == nullptr || held.number != number) return nullptr;
  owner->free_slots_.push_back(slot);
  return std::move(held.resource);
}

Resources::Ticket Resources::own(std::unique_ptr<Resource>&& resource) {
  const std::scoped_lock lock(mutex_);
  if (free_slots_.empty()) {
    slots_.emplace_back();
    free_slots_.push_back(slots_.size() - 1);
  }
  const std::size_t slot = free_slots_.back();
  free_slots_.pop_back();
  slots_[slot] = {std::move(resource), next_number_};
  return {this, slot, next_number_++};
}

std::vector<Resources::Ticket> Resources::newest_first() {
  std::vector<Ticket> tickets;
  const std::scoped_lock lock(mutex_);
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot].resource != nullptr) tickets.push_back({this, slot, slots_[slot].number});
  }
  std::ranges::sort(tickets, std::greater(), &Ticket::number);
  return tickets;
}

// A destructor may release other resources, or make new ones.
void Resources::destroy_all() {
  for (auto tickets = newest_first(); !tickets.empty(); tickets = newest_first()) {
    for (const Ticket& ticket : tickets) ticket.release();
  }
}

Resources& process_resources() {
  static Resources& all = *new Resources;
  return all;
}

}  // namespace anywarp::driver
