#include "profile/block_counter.h"

#include <bit>

#include "profile/requests.h"
#include "support/bits.h"
#include "support/internal_error.h"

namespace anywarp::profile {

using abi::EventKind;
using abi::kWarpSize;
using support::for_each_bit;

BlockCounter::BlockCounter(cpu::Function& function, const cpu::LaunchShape& shape,
                           const jit::KernelCode& code)
    : module_(function.module()),
      shared_bytes_(function.layout().dynamic_shared_offset + shape.dynamic_shared_bytes),
      private_memory_{code.state_bytes, function.layout().parameter_bytes} {}

void BlockCounter::enter(const abi::BlockContext& context) {
  context_ = &context;
  is_first_block_ = context.block_index == std::array{0U, 0U, 0U};
}

BlockCounter::Space BlockCounter::space_of(std::uint64_t address) const {
  if (cpu::lies_within(address, context_->shared, shared_bytes_)) return Space::kShared;
  if (private_memory_.holds(*context_, address)) return Space::kPrivate;
  return module_.is_constant(address) ? Space::kConstant : Space::kGlobal;
}

void BlockCounter::hear(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                        const abi::Operands& operands) noexcept {
  if (site.index >= tallies_.size()) {
    tallies_.resize(site.index + 1);
    sites_ = &site - site.index;
  }
  Tally& tally = tallies_[site.index];
  const abi::LaneValues& values = operands[0];
  if (site.kind == EventKind::kBasicBlock) {
    tally.counts[kInstructions] += 1;
    tally.counts[kThreadInstructions] += std::popcount(lanes);
    if (is_first_block_) sample(tally, "lanes", 0, {site, warp, lanes, values});
  } else if (site.kind == EventKind::kBranch) {
    std::uint32_t taken = 0;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      taken |= static_cast<std::uint32_t>(values[lane] & 1) << lane;
    taken &= lanes;
    tally.counts[kBranches] += 1;
    if (taken == 0 || taken == lanes) return;
    if (tally.counts[kDivergentBranches]++ == 0 || is_first_block_)
      sample(tally, "branch", taken, {site, warp, lanes, values});
  } else if (site.kind == EventKind::kArrive) {
    tally.counts[kBarriers] += 1;
  } else {
    // Generic pointers may lead the lanes to different kinds of memory.
    while (lanes != 0) {
      const Space space = space_of(values[std::countr_zero(lanes)]);
      std::uint32_t alike = lanes;
      for_each_bit(site.is_generic ? lanes : 0, [&](unsigned lane) {
        if (space_of(values[lane]) != space) alike &= ~(1U << lane);
      });
      count_access(tally, space, {site, warp, alike, values});
      lanes &= ~alike;
    }
  }
}

void BlockCounter::count_access(Tally& tally, Space space, const Request& request) const {
  const auto& [site, warp, lanes, addresses] = request;
  const auto count = [&](const char* kind, Counter requests, Counter costs, unsigned cost) {
    const bool is_first = tally.counts[requests]++ == 0;
    tally.counts[costs] += cost;
    if (is_first || is_first_block_ || cost > tally.worst) sample(tally, kind, cost, request);
    tally.worst = std::max(tally.worst, cost);
  };
  if (space == Space::kPrivate) return;
  if (site.kind == EventKind::kAtomic) {
    count("atomic", kAtomicRequests, kAtomicConflicts,
          std::popcount(lanes) - count_units(addresses, lanes, 0));
  } else if (space == Space::kConstant) {
    count("constant load", kConstantRequests, kConstantReplays,
          count_units(addresses, lanes, 0) - 1);
  } else if (space == Space::kShared) {
    count(site.writes ? "shared store" : "shared load",
          site.writes ? kSharedStoreRequests : kSharedLoadRequests,
          site.writes ? kSharedStoreConflicts : kSharedLoadConflicts,
          count_bank_conflicts(addresses, lanes, site.size));
  } else {
    const unsigned sectors = count_units(addresses, lanes, std::countr_zero(kSectorBytes));
    const unsigned packed = ((std::popcount(lanes) * site.size) + kSectorBytes - 1) / kSectorBytes;
    tally.counts[kGlobalIdealSectors] += std::min(sectors, packed);
    count(site.writes ? "global store" : "global load",
          site.writes ? kGlobalStoreRequests : kGlobalLoadRequests,
          site.writes ? kGlobalStoreSectors : kGlobalLoadSectors, sectors);
  }
}

void BlockCounter::sample(Tally& tally, const char* kind, unsigned cost,
                          const Request& request) const {
  constexpr std::uint64_t kLineBytes = 128;
  Sample sample{.kind = kind,
                .lanes = request.lanes,
                .cost = cost,
                .size = request.site.size,
                .warp = request.warp,
                .block = context_->block_index};
  // Offsets are the same from run to run.
  std::uint64_t origin = ~std::uint64_t{0};
  const std::uint32_t accessing = sample.size != 0 ? request.lanes : 0;
  for_each_bit(accessing, [&](unsigned lane) {
    origin = std::min(origin, request.addresses[lane] / kLineBytes * kLineBytes);
  });
  for_each_bit(accessing,
               [&](unsigned lane) { sample.addresses[lane] = request.addresses[lane] - origin; });
  tally.offer(sample);
}

void BlockCounter::for_each_tally(
    const std::function<void(const abi::Site&, const Tally&)>& visit) const {
  for (std::size_t index = 0; index < tallies_.size(); ++index) {
    const Tally& tally = tallies_[index];
    if (tally.counts == Tally().counts) continue;
    if (sites_[index].kind != EventKind::kBasicBlock) {
      visit(sites_[index], tally);
      continue;
    }
    for (const abi::Site& line : std::span(sites_ + index + 1, sites_[index].detail)) {
      support::ensure(line.kind == EventKind::kInstructions,
                      "the site of a basic block is followed by those of its lines");
      Tally scaled = tally;
      scaled.counts[kInstructions] *= line.detail;
      scaled.counts[kThreadInstructions] *= line.detail;
      scaled.counts[kFloatOperations] = tally.counts[kThreadInstructions] * line.operations;
      visit(line, scaled);
    }
  }
}

}  // namespace anywarp::profile
