#include "check/company.h"

#include <algorithm>

#include "support/brief_lock.h"

namespace anywarp::check {

void Company::join(Seat& seat) {
  const auto lock = support::lock_briefly(mutex_);
  seats_.push_back(&seat);
}

void Company::leave(Seat& seat) {
  const auto lock = support::lock_briefly(mutex_);
  end_lease(seat);
  std::erase(seats_, &seat);
}

void Company::end_lease(Seat& seat) {
  list_turns(seat);
  state_.live_blocks.erase(seat.lease_start);
  seat.lease_start = seat.last_used = seat.lease_end = 0;
}

void Company::list_turns(Seat& seat) {
  for (Turn& turn : seat.unlisted) turn.job = job_;
  state_.timeline.insert_turns(seat.unlisted, state_.oldest_live_block());
  seat.unlisted.clear();
}

Ticks Company::start_block(Seat& seat, const std::array<unsigned, 3>& index) {
  constexpr Tick kShortestLease = 1024;
  // Ticks can run out, so only this part of a lease may be left unused.
  constexpr Tick kWastedPart = 8;
  const Tick enough = (2 * seat.most_for_block) + Ticks::kMostForEvent + 1;
  if (seat.lease_end - seat.last_used < enough) {
    const auto lock = support::lock_briefly(mutex_);
    end_lease(seat);
    const Ticks lease = state_.timeline.lease(std::max(kShortestLease, kWastedPart * enough));
    seat.last_used = lease.now();
    seat.lease_start = lease.now() + 1;
    seat.lease_end = lease.end();
    state_.live_blocks.insert(seat.lease_start);
  }
  Ticks ticks(seat.last_used, seat.lease_end);
  const Tick start = ticks.tick();
  seat.unlisted.push_back({.start = start, .block = start, .block_index = index});
  return ticks;
}

void Company::list_all_turns() {
  for (Seat* seat : seats_) list_turns(*seat);
}

std::optional<std::array<std::uint64_t, 2>> Company::unmade_store(const Turn& turn, Record earlier,
                                                                  std::uint64_t address,
                                                                  unsigned size) const {
  const unsigned lane = earlier.thread() % abi::kWarpSize;
  for (const Seat* seat : seats_) {
    const auto& [site, id, block, warp, operands] = seat->store_in_hand;
    if (site != nullptr && block == turn.block && id == earlier.site() && warp == earlier.warp() &&
        site->size == size && (*operands)[0][lane] == address)
      return std::array{(*operands)[1][lane], size > 8 ? (*operands)[2][lane] : 0};
  }
  return std::nullopt;
}

}  // namespace anywarp::check
