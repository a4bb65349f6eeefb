// Finds the allocation of each access, and settles the usual ones on the spot: a plain access in
// bounds, to a word whose past is plainly ordered before it. The rest go to block_races.cpp.
#include <algorithm>

#include "check/block_checker.h"
#include "cpu/kernel/services.h"

namespace anywarp::check {

using abi::kWarpSize;

namespace {

/// A loop that has run off its array may never find what it is looking for.
constexpr std::uint64_t kMaxBadAccesses = 1 << 24;

bool is_run(const abi::LaneValues& addresses, std::uint64_t size) {
  std::uint64_t differences = 0;
  for (std::uint64_t expected = addresses.front(); const std::uint64_t address : addresses) {
    differences |= address ^ expected;
    expected += size;
  }
  return differences == 0;
}

/// For a whole warp at consecutive addresses; `record` is its first lane's.
template <bool kReads, unsigned kWords>
std::uint32_t settle_run(const Bounds& bounds, Cell* cell, Record record) {
  constexpr std::size_t kLead = 128;
  const std::uint64_t everyone = bounds.everyone;
  std::uint32_t unsettled = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane, record.bits += 1U << Record::kThreadShift) {
    for (unsigned word = 0; word < kWords; ++word, ++cell) {
      __builtin_prefetch(cell + kLead, 1);
      auto& [first, second] = cell->others;
      if (kReads && cell->write.bytes() == Record::kAllBytes &&
          std::max({cell->write.bits, first.bits, second.bits}) < everyone) {
        cell->others = {record};
      } else if (!(kReads ? bounds.read(*cell, record) : bounds.write(*cell, record))) {
        unsettled |= 1U << lane;
      }
    }
  }
  return unsettled;
}

/// A third reader in a warp would not be remembered.
std::uint32_t without_spare_readers(std::uint32_t lanes, const abi::LaneValues& addresses) {
  if (lanes != ~0U || addresses.front() != addresses.back()) return lanes;
  std::uint64_t differences = 0;
  for (const std::uint64_t address : addresses) differences |= address ^ addresses.front();
  return differences == 0 ? 0b11 : lanes;
}

}  // namespace

/// Gives the lanes that it could not settle.
template <abi::EventKind kKind, unsigned kWords, bool kShared>
std::uint32_t BlockChecker::settle(const abi::Site& site, SiteId id, unsigned warp,
                                   std::uint32_t lanes, const abi::LaneValues& addresses,
                                   Region& region) {
  constexpr bool kReads = kKind == abi::EventKind::kLoad;
  const Bounds bounds = bounds_of(warp, kShared);
  const std::uint64_t size = site.size;
  if (region.usable < size) return lanes;
  const std::uint64_t start = region.start;
  const std::uint64_t last = region.usable - size;
  const Record model = Record::of(state_.timeline.now(), warp * kWarpSize, id, 0);
  const unsigned bytes = size >= 4 ? Record::kAllBytes : (1U << size) - 1;
  std::uint64_t* const reads_known = region.reads_known.data();
  const std::uint64_t for_block = bounds.block | 1;
  const std::uint64_t for_updates = bounds.block | 2;
  const std::uint64_t for_warp = model.bits >> Record::kThreadShift << Record::kThreadShift;

  std::uint32_t unsettled = 0;
  if constexpr (!kShared) {
    constexpr std::uint64_t kRunBytes = std::uint64_t{4} * kWords * kWarpSize;
    const std::uint64_t offset = addresses.front() - start;
    if (lanes == ~0U && size >= 4 && offset % size == 0 && start % size == 0 &&
        region.holds(addresses.front(), kRunBytes) &&
        (offset % Shadow::kPageBytes) + kRunBytes <= Shadow::kPageBytes && is_run(addresses, size))
      return settle_run<kReads, kWords>(bounds, &region.shadow.cell(offset),
                                        model.with_bytes(bytes));
  }
  std::uint64_t page = ~std::uint64_t{0};
  Cell* cells = nullptr;
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    const std::uint64_t offset = addresses[lane] - start;
    if (offset > last || (addresses[lane] & (size - 1)) != 0 ||
        offset % (std::uint64_t{4} * kWords) >= 4) [[unlikely]] {
      unsettled |= 1U << lane;
      continue;
    }
    for (std::uint64_t word = offset / 4; word < (offset / 4) + kWords; ++word) {
      if (kShared && kReads && (reads_known[word] == for_block || reads_known[word] == for_warp))
        continue;
      if (kKind == abi::EventKind::kAtomic && reads_known[word] == for_updates) continue;
      if (offset / Shadow::kPageBytes != page) [[unlikely]] {
        page = offset / Shadow::kPageBytes;
        cells = &region.shadow.cell(page * Shadow::kPageBytes);
      }
      Cell& cell = cells[word % (Shadow::kPageBytes / 4)];
      const Record record{model.bits | std::uint64_t{lane} << Record::kThreadShift |
                          bytes << offset % 4};
      const bool is_settled = kReads
                                  ? bounds.read(cell, record)
                                  : (kKind == abi::EventKind::kStore ? bounds.write(cell, record)
                                                                     : bounds.update(cell, record));
      if (!is_settled) [[unlikely]] {
        unsettled |= 1U << lane;
        break;
      }
      if constexpr (kShared) {
        const auto& [first, second] = cell.others;
        const bool has_two =
            kReads && cell.write.bits < bounds.block &&
            (cell.write.bytes() & first.bytes() & second.bytes()) == Record::kAllBytes &&
            std::min(first.bits, second.bits) >= bounds.block && first.thread() != second.thread();
        reads_known[word] = has_two ? (first.warp() != second.warp() ? for_block : for_warp) : 0;
        if (kKind == abi::EventKind::kAtomic && cell.write.bits < bounds.block &&
            std::min(first.bits, second.bits) >= bounds.block && first.warp() != second.warp())
          reads_known[word] = for_updates;
      }
    }
  }
  return unsettled;
}

template <abi::EventKind kKind, bool kShared>
auto BlockChecker::settler(unsigned size) {
  return std::array{&BlockChecker::settle<kKind, 1, kShared>,
                    &BlockChecker::settle<kKind, 2, kShared>,
                    &BlockChecker::settle<kKind, 4, kShared>}[size / 8];
}

std::uint32_t BlockChecker::settle_usual(const abi::Site& site, SiteId id, unsigned warp,
                                         std::uint32_t lanes, const abi::LaneValues& addresses,
                                         Region& region) {
  using enum abi::EventKind;
  const bool is_shared = region.kind == Region::Kind::kShared;
  if ((site.writes && site.size < 4) || meets_copies(site, region) ||
      (site.writes && region.kind == Region::Kind::kConstant))
    return lanes;
  const auto by = [&](auto settler) {
    return (this->*settler)(site, id, warp, lanes, addresses, region);
  };
  if (site.kind == kAtomic) {
    const bool only_counts = site.order == abi::Order::kRelaxed && site.computed_elements == 0 &&
                             site.update != abi::Update::kCompareAndSwap && !order_.has_clocks();
    if (!is_shared || !only_counts) return lanes;
    state_.has_progressed.store(true, std::memory_order_relaxed);
    return by(settler<kAtomic, true>(site.size));
  }
  if (site.order != abi::Order::kPlain) return lanes;
  if (site.writes) state_.has_progressed.store(true, std::memory_order_relaxed);
  const std::uint32_t offered =
      std::exchange(lanes, settle_runs(site, id, warp, lanes, addresses, region));
  const bool is_plain = lanes != offered && !site.copies && !launch_.warp_modes;
  recent_[site.index % recent_.size()] = {
      .region = &region, .plain_site = is_plain ? &site : nullptr, .id = id};
  if (lanes == 0) return 0;
  if (site.writes) {
    return by(is_shared ? settler<kStore, true>(site.size) : settler<kStore, false>(site.size));
  }
  const std::uint32_t all = std::exchange(lanes, without_spare_readers(lanes, addresses));
  const std::uint32_t unsettled =
      by(is_shared ? settler<kLoad, true>(site.size) : settler<kLoad, false>(site.size));
  return unsettled != 0 && lanes != all ? all : unsettled;
}

void BlockChecker::access(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                          const abi::Operands& operands) {
  const abi::LaneValues& addresses = operands[0];
  const SiteId id = identify(site);
  Recent& recent = recent_[site.index % recent_.size()];
  const auto region_at = [&](std::uint64_t address) {
    if (recent.region == nullptr || !recent.region->spans(address))
      recent = {.region = is_private(address) ? nullptr : find_region(address)};
    return recent.region;
  };

  Region* usual = region_at(addresses[std::countr_zero(lanes)]);
  answer = 0;
  std::uint32_t dropping = 0;
  if (site.has_condition) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      dropping |= std::uint32_t{operands[1][lane] == 0} << lane;
    dropping &= lanes;
  }
  const std::uint32_t unsettled =
      usual != nullptr && dropping != lanes
          ? settle_usual(site, id, warp, lanes & ~dropping, addresses, *usual) | dropping
          : lanes;
  for_each_bit(unsettled, [&](unsigned lane) {
    const std::uint64_t address = addresses[lane];
    const unsigned thread = (warp * kWarpSize) + lane;
    Region* region = region_at(address);
    if (region == nullptr && is_private(address)) return access_local(site, id, thread, address);
    if (site.is_local || (region == nullptr && cpu::is_launch_buffer(*context_, address))) return;
    if (region == nullptr || !region->holds(address, site.size)) {
      reject(actor(id, thread), address, region);
    } else if (address % site.size != 0) {
      state_.reports.misaligned(actor(id, thread), address, *region);
      launch_.has_bad_address = true;
    } else if (site.writes && region->kind == Region::Kind::kConstant) {
      state_.reports.write_to_constant(actor(id, thread), *region);
    } else if ((dropping >> lane & 1) == 0) {
      examine({site, id, thread, *region, address - region->start, lanes, operands});
    }
  });
}

Region* BlockChecker::find_region(std::uint64_t address) {
  if (address - shared_.front().span_start >=
      shared_.back().span_start + shared_.back().span_size - shared_.front().span_start)
    return state_.regions.find(address);
  return &*std::prev(std::ranges::upper_bound(shared_, address, {}, &Region::span_start));
}

void BlockChecker::reject(const Actor& actor, std::uint64_t address, const Region* region) {
  // An unsigned index of -1 lands 2^32 elements past the start.
  constexpr std::uint64_t kMaxElementBytes = 64;
  for (std::uint64_t bytes = 1; region == nullptr && bytes <= kMaxElementBytes; ++bytes)
    region = find_region(address - (bytes << 32));
  state_.reports.bad_address(actor, address, region);
  launch_.has_bad_address = true;
  if (++bad_accesses_ < kMaxBadAccesses) return;
  cpu::Grid::of(*context_).fail(CUDA_ERROR_ILLEGAL_ADDRESS, {*context_, actor.thread},
                                "stopped after millions of illegal memory accesses");
  os::leave_guarded();
}

}  // namespace anywarp::check
