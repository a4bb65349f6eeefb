// A block's life, its barriers and its collectives.
#include "check/block_checker.h"

#include <algorithm>

#include "abi/device_model.h"
#include "abi/thread_ir.h"
#include "support/internal_error.h"

namespace anywarp::check {

using abi::EventKind;
using abi::kWarpSize;

namespace {

unsigned first_thread(unsigned warp, std::uint32_t lanes) {
  return (warp * kWarpSize) + std::countr_zero(lanes);
}

/// The number may come from a register. One that is too large wraps around, as it does on the
/// device.
unsigned barrier_number(std::uint64_t operand) { return operand % abi::kBarriers; }

std::uint32_t lanes_with(std::uint64_t wanted, const abi::LaneValues& values) {
  std::uint64_t differences = 0;
  for (const std::uint64_t value : values) differences |= value ^ wanted;
  if (differences == 0) return ~0U;
  std::uint32_t lanes = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    lanes |= std::uint32_t{values[lane] == wanted} << lane;
  return lanes;
}

bool share_address(std::uint32_t lanes, const abi::LaneValues& addresses) {
  bool same = true;
  for_each_bit(lanes, [&](unsigned lane) {
    same = same && addresses[lane] == addresses[std::countr_zero(lanes)];
  });
  return same;
}

}  // namespace

BlockChecker::BlockChecker(SharedState& state, Launch& launch) : state_(state), launch_(launch) {
  support::ensure(!launch.shared_arrays.empty(),
                  "a launch lists at least its dynamic shared memory");
  for (const Launch::SharedArray& array : launch.shared_arrays) {
    shared_.push_back(
        variable_region(Region::Kind::kShared, 0, array.size, kVariableGap, array.name));
    shared_.back().is_per_warp = array.is_per_warp;
  }
}

void BlockChecker::enter(const abi::BlockContext& context) {
  context_ = &context;
  company_ = nullptr;
  state_.timeline.tick();
  ticks_ = state_.timeline.borrow_rest();
  if (context.resuming == 0) start_block();
  if (launch_.first_block == 0) launch_.first_block = number();
  forget_moved_regions();
  turn_.start = ticks_.now();
  state_.start_turn(turn_);
}

void BlockChecker::enter(const abi::BlockContext& context, Company& company, Seat& seat) {
  support::ensure(context.resuming == 0 && launch_.first_block != 0,
                  "a launch starts alone, and blocks in company never yield");
  context_ = &context;
  company_ = &company;
  seat_ = &seat;
  ticks_ = company.start_block(seat, context.block_index);
  start_block();
  forget_moved_regions();
}

void BlockChecker::start_block() {
  order_.start(*launch_.job);
  turn_.job = launch_.job;
  turn_.start = turn_.block = number();
  turn_.block_index = context_->block_index;
  for (std::size_t index = 0; Region& array : shared_) {
    array.start = address_of(context_->shared) + launch_.shared_arrays[index++].offset;
    array.span_start = array.start - (kVariableGap / 2);
    array.shadow.clear();
  }
  shared_channels_.clear();
  lent_arrays_.clear();
  empty_reads_.clear();
  polls_.clear();
  observed_.clear();
  copy_groups_.clear();
  copied_words_.clear();
  arrived_ = {};
  first_arrivals_ = {};
  absences_ = {};
  bad_accesses_ = 0;
}

void BlockChecker::forget_moved_regions() {
  if (std::exchange(known_erasures_, state_.regions.erasures()) != state_.regions.erasures())
    recent_ = {};
  // A block may have its shared memory elsewhere than the last.
  if (std::exchange(last_shared_, context_->shared) != context_->shared) recent_ = {};
}

void BlockChecker::leave_seat() {
  seat_->last_used = ticks_.now();
  seat_->most_for_block = std::max(seat_->most_for_block, ticks_.now() - number());
  seat_->store_in_hand = {};
  seat_ = nullptr;
}

void BlockChecker::go_alone() {
  if (seat_ == nullptr) return;
  state_.mutex.go_alone();
  leave_seat();
  company_->list_all_turns();
  state_.timeline.tick();
  ticks_ = state_.timeline.borrow_rest();
  turn_.start = ticks_.now();
  state_.start_turn(turn_);
}

std::uint64_t BlockChecker::leave() {
  if (seat_ != nullptr) {
    leave_seat();
  } else {
    state_.timeline.give_back(ticks_);
  }
  return std::exchange(events_, 0);
}

/// After a finding, the order of the blocks is the same in every run, as far as it still can be.
Reports& BlockChecker::reports() {
  go_alone();
  launch_.policy.forbid();
  return state_.reports;
}

SiteId BlockChecker::identify(const abi::Site& site) {
  std::vector<SiteId>& ids = launch_.site_ids;
  if (site.index < ids.size() && ids[site.index] != 0) return ids[site.index];
  go_alone();
  if (site.index >= ids.size()) ids.resize(site.index + 1);
  return ids[site.index] = state_.sites.identify(site);
}

void BlockChecker::hear_any(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                            const abi::Operands& operands) noexcept {
  const auto each_thread = [&](auto report) {
    for_each_bit(lanes, [&](unsigned lane) {
      report(actor(identify(site), (warp * kWarpSize) + lane), operands[0][lane]);
    });
  };
  if (site.kind > EventKind::kAtomic) reserve_ticks();
  switch (site.kind) {
    case EventKind::kLoad:
    case EventKind::kStore:
    case EventKind::kAtomic:
      if (launch_.warp_modes) return access_as_one_thread(site, warp, lanes, operands);
      return access(site, warp, lanes, operands);
    case EventKind::kArrive:
      return arrive(site, warp, lanes, operands);
    case EventKind::kDepart:
      return depart(site, warp, lanes, operands);
    case EventKind::kFence:
      return order_.fence(site, warp, lanes);
    case EventKind::kCollective:
      return meet(site, warp, lanes, operands[0]);
    case EventKind::kCommitCopies:
      return for_each_bit(lanes, [&](unsigned lane) {
        auto& groups = copy_groups_[(warp * kWarpSize) + lane];
        groups.resize(std::max<std::size_t>(groups.size(), 1) + 1);
      });
    case EventKind::kAwaitCopies:
      return for_each_bit(
          lanes, [&](unsigned lane) { await_copies((warp * kWarpSize) + lane, site.detail); });
    case EventKind::kStrayValue:
      return each_thread([&](const Actor& user, std::uint64_t origin) {
        use_stray_value(site, user.thread, *(&site - site.index + origin));
      });
    case EventKind::kBadLocalIndex:
      return each_thread([&](const Actor& thread, std::uint64_t offset) {
        reports().bad_local_index(thread, static_cast<std::int64_t>(offset), site.detail);
      });
    case EventKind::kLocalArray:
      return each_thread([&](const Actor& owner, std::uint64_t start) {
        declare_array(owner.thread, start, site.detail);
      });
    case EventKind::kSpin:
      return note_poll(identify(site), first_thread(warp, lanes));
    case EventKind::kRegisters:
      return check_registers(site);
    default:
      return;
  }
}

void BlockChecker::access_as_one_thread(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                                        const abi::Operands& operands) {
  const auto* in_simd_loop =
      reinterpret_cast<const std::uint32_t*>(context_->shared + launch_.warp_modes.value_or(0));
  const bool is_split = in_simd_loop[warp] != 0;
  if (is_split != ((warps_in_simd_loops_ >> warp & 1) != 0)) {
    warps_in_simd_loops_ ^= 1U << warp;
    reserve_ticks();
    order_.sync_lanes(warp, order_.lanes_of(warp));
  }
  if (!is_split && share_address(lanes, operands[0])) lanes &= -lanes;
  access(site, warp, lanes, operands);
}

bool BlockChecker::holds_warp_stacks(const Region& region) const {
  if (!launch_.warp_stacks) return false;
  const auto* tops =
      reinterpret_cast<const std::uint64_t*>(context_->shared + *launch_.warp_stacks);
  return region.holds(tops[0], 0);
}

void BlockChecker::arrive(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                          const abi::Operands& operands) {
  const unsigned lane = std::countr_zero(lanes);
  const unsigned barrier = barrier_number(operands[0][lane]);
  settle_absence(warp, lanes);
  if (operands[1][lane] != 0) return order_.arrive(barrier, warp, lanes);
  arrived_[warp] |= lanes;
  if (!site.aligned) return;
  Arrival& first = first_arrivals_[barrier];
  if (first.site == nullptr) first = {&site, first_thread(warp, lanes)};
  if (first.site != &site) {
    reports().divergent_barriers(actor(identify(site), first_thread(warp, lanes)),
                                 actor(identify(*first.site), first.thread));
  }
}

void BlockChecker::depart(const abi::Site& /*site*/, unsigned warp, std::uint32_t lanes,
                          const abi::Operands& operands) {
  const unsigned lane = std::countr_zero(lanes);
  if (operands[1][lane] != 0) return order_.depart(barrier_number(operands[0][lane]), warp, lanes);
  // The first warp to go on may be at the next barrier before the others are heard to leave this
  // one.
  if ((arrived_[warp] & lanes) == 0) return;
  arrived_ = {};
  first_arrivals_ = {};
  order_.pass_barrier();
}

/// An absent lane may have exited, or be about to report from another call. These have gone on.
void BlockChecker::settle_absence(unsigned warp, std::uint32_t elsewhere) {
  Absence& absence = absences_[warp];
  if ((absence.lanes & elsewhere) == 0) return;
  reports().absent_lanes(actor(absence.site, absence.caller), absence.lanes & elsewhere);
  absence.lanes = 0;
}

void BlockChecker::meet(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                        const abi::LaneValues& masks) {
  for (std::uint32_t left = lanes; left != 0;) {
    const std::uint64_t mask = masks[std::countr_zero(left)];
    const auto members = static_cast<std::uint32_t>(mask);
    const std::uint32_t group = lanes_with(mask, masks) & left;
    left &= ~group;
    if ((group & ~members) != 0) {
      reports().lane_outside_mask(actor(identify(site), first_thread(warp, group & ~members)),
                                  members);
    } else if (const std::uint32_t dissenters = members & lanes & ~group; dissenters != 0) {
      const unsigned other = std::countr_zero(dissenters);
      reports().unequal_masks(actor(identify(site), first_thread(warp, group)), members, other,
                              static_cast<std::uint32_t>(masks[other]));
    }
    Absence& absence = absences_[warp];
    if ((group & ~absence.lanes) == 0) {
      absence.lanes &= ~group;
    } else {
      settle_absence(warp, group);
      if (const std::uint32_t absent = members & ~lanes & order_.lanes_of(warp); absent != 0)
        absence = {absence.lanes | absent, identify(site), first_thread(warp, group)};
      settle_absence(warp, arrived_[warp]);
    }
    if (static_cast<abi::WarpOp>(site.detail) == abi::WarpOp::kSync && !site.is_matrix) {
      order_.sync_lanes(warp, members);
    } else {
      order_.meet_lanes(warp, members);
    }
  }
}

/// A GPU gives registers to whole warps, eight to each thread at a time.
void BlockChecker::check_registers(const abi::Site& site) {
  constexpr unsigned kStep = 8;
  // Each quarter of a multiprocessor has a quarter of the registers.
  constexpr unsigned kQuarters = 4;
  if (launch_.has_judged_registers) return;
  go_alone();
  launch_.has_judged_registers = true;
  const unsigned for_warp = (site.detail + kStep - 1) / kStep * kStep * kWarpSize;
  const unsigned most =
      abi::device_model().registers / kQuarters / for_warp * kQuarters * kWarpSize;
  if (launch_.job->block.threads() > most)
    state_.reports.too_many_registers(actor(identify(site), 0), site.detail, most);
}

void BlockChecker::note_poll(SiteId site, unsigned thread) {
  polls_.resize(launch_.job->block.threads());
  polls_[thread] = {ticks_.now(), site};
}

void BlockChecker::list_polls(std::vector<Actor>& pollers) const {
  for (unsigned thread = 0; thread < polls_.size(); ++thread) {
    const SiteId site = polls_[thread].site;
    if (site != 0 && std::ranges::find(pollers, site, &Actor::site) == pollers.end())
      pollers.push_back(actor(site, thread));
  }
}

void BlockChecker::forget_polls() {
  for (Poll& poll : polls_) poll.site = 0;
}

Knowledge BlockChecker::past_of_launcher() {
  go_alone();
  return order_.snapshot(last_warp_, order_.lanes_of(last_warp_));
}

}  // namespace anywarp::check
