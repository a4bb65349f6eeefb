// Finds the allocation of each access, and settles the usual ones on the spot: a plain access in
// bounds, to a word whose past is plainly ordered before it. The rest go to block_races.cpp.
#include <algorithm>

#include "check/block.h"
#include "cpu/services.h"

namespace anywarp::check {

using abi::kWarpSize;

namespace {

/// A loop that has run off its array may never find what it is looking for.
constexpr std::uint64_t kMaxBadAccesses = 1 << 24;

/// What a warp knows to be ordered before it without a search, as bounds on the bits of records.
struct Bounds {
  std::uint64_t everyone;  ///< the past of the whole launch
  std::uint64_t own;       ///< from here on, records are this block's
  std::uint64_t block;
  std::uint64_t warp;

  [[nodiscard]] bool precedes(Record earlier, Record access) const {
    constexpr std::uint64_t kThreadBits = std::uint64_t{1023} << Record::kThreadShift;
    constexpr std::uint64_t kWarpBits = std::uint64_t{1023 - 31} << Record::kThreadShift;
    if (earlier.bits < everyone) return true;
    const std::uint64_t differences = earlier.bits ^ access.bits;
    return earlier.bits >= own &&
           (earlier.bits < block ||
            (differences & (earlier.bits < warp ? kWarpBits : kThreadBits)) == 0);
  }

  [[gnu::always_inline]] bool read(Cell& cell, Record read) const {
    auto& [first, second] = cell.others;
    if ((read.bytes() & ~cell.write.bytes()) != 0 || !precedes(cell.write, read) ||
        ((first.bits | second.bits) & Record::kAtomicWrite) != 0)
      return false;
    if (precedes(first, read)) {
      first = first.tick() == read.tick() ? read.with_bytes(read.bytes() | first.bytes()) : read;
    } else if (precedes(second, read) ||
               (first.bits < own ? second.bits < own
                                 : second.bits >= own && first.warp() == second.warp())) {
      second = read;
    }
    return true;
  }

  [[gnu::always_inline]] bool write(Cell& cell, Record write) const {
    if (cell.write == Cell::kSplit || !precedes(cell.write, write) ||
        !precedes(cell.others[0], write) || !precedes(cell.others[1], write))
      return false;
    cell = {.write = write};
    return true;
  }
};

}  // namespace

/// Gives the lanes that it could not settle.
template <bool kWrites, unsigned kWords>
std::uint32_t Block::settle_plain(const abi::Site& site, SiteId id, unsigned warp,
                                  std::uint32_t lanes, const abi::LaneValues& addresses,
                                  Region& region) {
  const auto bits = [](Tick tick) { return tick << Record::kTickShift; };
  const bool is_shared = region.kind == Region::Kind::kShared;
  const Bounds bounds{
      .everyone = bits(is_shared ? order_.last_barrier() : launch_.job->before.horizon),
      .own = is_shared ? 0 : bits(turn_.start),
      .block = bits(order_.last_barrier()),
      .warp = bits(order_.last_sync(warp))};
  const std::uint64_t size = site.size;
  if (region.usable < size) return lanes;
  const std::uint64_t start = region.start;
  const std::uint64_t last = region.usable - size;
  const Record model = Record::of(state_.timeline.now(), warp * kWarpSize, id, 0);
  const unsigned bytes = size >= 4 ? Record::kAllBytes : (1U << size) - 1;

  std::uint32_t unsettled = 0;
  std::array<std::uint64_t, 2> settled{~start, ~start};
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    const std::uint64_t address = addresses[lane];
    // A third reader in a warp would not be remembered.
    if (!kWrites && address == settled[0] && address == settled[1]) continue;
    const std::uint64_t offset = address - start;
    bool is_settled = offset <= last && (address & (size - 1)) == 0;
    const Record record{model.bits | std::uint64_t{lane} << Record::kThreadShift |
                        bytes << offset % 4};
    for (unsigned word = 0; word < kWords && is_settled; ++word) {
      Cell& cell = region.shadow.cell(offset + (std::uint64_t{4} * word));
      is_settled = kWrites ? bounds.write(cell, record) : bounds.read(cell, record);
    }
    if (is_settled) [[likely]] {
      settled = {address, settled[0]};
    } else {
      unsettled |= 1U << lane;
    }
  }
  return unsettled;
}

void Block::access(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                   const abi::Operands& operands) {
  const abi::LaneValues& addresses = operands[0];
  const SiteId id = identify(site);
  Region*& recent = recent_[site.index % recent_.size()];
  const auto region_at = [&](std::uint64_t address) {
    if (recent == nullptr || !recent->spans(address))
      recent = is_private(address) ? nullptr : find_region(address);
    return recent;
  };

  if (site.order == abi::Order::kPlain) {
    if (site.writes) state_.has_progressed.store(true, std::memory_order_relaxed);
    Region* region = region_at(addresses[std::countr_zero(lanes)]);
    if (region != nullptr && (site.size >= 4 || !site.writes) && !meets_copies(site, *region)) {
      constexpr std::array kReads{&Block::settle_plain<false, 1>, &Block::settle_plain<false, 2>,
                                  &Block::settle_plain<false, 4>};
      constexpr std::array kWrites{&Block::settle_plain<true, 1>, &Block::settle_plain<true, 2>,
                                   &Block::settle_plain<true, 4>};
      lanes = (this->*(site.writes ? kWrites : kReads)[site.size / 8])(site, id, warp, lanes,
                                                                       addresses, *region);
    }
  }
  for_each_lane(lanes, [&](unsigned lane) {
    const std::uint64_t address = addresses[lane];
    const unsigned thread = (warp * kWarpSize) + lane;
    Region* region = region_at(address);
    if (region == nullptr && (is_private(address) || cpu::is_launch_buffer(*context_, address)))
      return;
    if (region == nullptr || region->usable < site.size ||
        address - region->start > region->usable - site.size) {
      reject(actor(id, thread), address, region);
    } else if (address % site.size != 0) {
      state_.reports.misaligned(actor(id, thread), address, *region);
    } else {
      examine({site, id, thread, *region, address - region->start, lanes, operands});
    }
  });
}

/// Local memory and the parameters.
bool Block::is_private(std::uint64_t address) const {
  const auto within = [&](const std::byte* start, std::size_t bytes) {
    return address - address_of(start) < bytes;
  };
  return within(context_->state, launch_.state_bytes) ||
         within(context_->parameters, launch_.parameter_bytes);
}

Region* Block::find_region(std::uint64_t address) {
  if (address - shared_.front().span_start >=
      shared_.back().span_start + shared_.back().span_size - shared_.front().span_start)
    return state_.regions.find(address);
  return &*std::prev(std::ranges::upper_bound(shared_, address, {}, &Region::span_start));
}

void Block::reject(const Actor& actor, std::uint64_t address, const Region* region) {
  state_.reports.bad_address(actor, address, region);
  if (++bad_accesses_ < kMaxBadAccesses) return;
  cpu::Grid::of(*context_).fail(CUDA_ERROR_ILLEGAL_ADDRESS, {*context_, actor.thread},
                                "stopped after millions of illegal memory accesses");
  os::leave_guarded();
}

}  // namespace anywarp::check
