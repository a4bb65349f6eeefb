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

/// Holds the lock of one page at a time, in a region that other threads may be using.
class PageInHand {
 public:
  PageInHand(Shadow& shadow, bool is_contested) : shadow_(shadow), is_contested_(is_contested) {}
  PageInHand(const PageInHand&) = delete;
  PageInHand& operator=(const PageInHand&) = delete;
  ~PageInHand() {
    if (lock_ != nullptr) lock_->unlock();
  }

  Cell& cell(std::uint64_t offset) {
    if (offset / Shadow::kPageBytes != page_) [[unlikely]]
      turn_to(offset / Shadow::kPageBytes);
    return cells_[offset % Shadow::kPageBytes / 4];
  }

 private:
  [[gnu::always_inline]] void turn_to(std::uint64_t page) {
    page_ = page;
    if (is_contested_) {
      if (lock_ != nullptr) lock_->unlock();
      lock_ = &shadow_.lock_of(page * Shadow::kPageBytes);
      lock_->lock();
    }
    cells_ = &shadow_.cell(page * Shadow::kPageBytes);
  }

  Shadow& shadow_;
  const bool is_contested_;
  support::SpinLock* lock_ = nullptr;
  std::uint64_t page_ = ~std::uint64_t{0};
  Cell* cells_ = nullptr;
};

/// Whether a plain access to a word, whose bytes may have different writers, plainly follows them.
bool follows_writes(const Bounds& bounds, Shadow& shadow, std::uint64_t offset, const Cell& cell,
                    Record access, bool reads) {
  bool follows = true;
  for_each_bit(access.bytes(), [&](unsigned byte) {
    const Record write = cell.write == Cell::kSplit ? shadow.byte_writes(offset)[byte] : cell.write;
    follows =
        follows && bounds.precedes(write, access) && (!reads || (write.bytes() >> byte & 1) != 0);
  });
  return follows;
}

/// Where a word's bytes are separate data, a read cannot stand for an older one of other bytes.
void note_read_of_bytes(const Bounds& bounds, Cell& cell, Record read) {
  auto& [first, second] = cell.others;
  if (first.bits < bounds.everyone || first.tick() == read.tick() ||
      (first.bytes() & ~read.bytes()) == 0)
    return bounds.note_read(cell, read);
  if (bounds.precedes(second, read) || bounds.is_spare(first, second, read)) second = read;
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
  const Record model = Record::of(ticks_.now(), warp * kWarpSize, id, 0);
  const unsigned bytes = size >= 4 ? Record::kAllBytes : (1U << size) - 1;
  std::uint64_t* const reads_known = region.reads_known.data();
  const std::uint64_t for_block = bounds.block | 1;
  const std::uint64_t for_updates = bounds.block | 2;
  const std::uint64_t for_warp = model.bits >> Record::kThreadShift << Record::kThreadShift;

  std::uint32_t unsettled = 0;
  PageInHand page(region.shadow, !kShared && seat_ != nullptr);
  if constexpr (!kShared && kKind != abi::EventKind::kAtomic) {
    constexpr std::uint64_t kRunBytes = std::uint64_t{4} * kWords * kWarpSize;
    const std::uint64_t offset = addresses.front() - start;
    if (lanes == ~0U && size >= 4 && offset % size == 0 && start % size == 0 &&
        region.holds(addresses.front(), kRunBytes) &&
        (offset % Shadow::kPageBytes) + kRunBytes <= Shadow::kPageBytes && is_run(addresses, size))
      return settle_run<kReads, kWords>(bounds, &page.cell(offset), model.with_bytes(bytes));
  }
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
      if (kShared && kKind == abi::EventKind::kAtomic && reads_known[word] == for_updates) continue;
      Cell& cell = page.cell(4 * word);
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

std::uint32_t BlockChecker::settle_bytes(const abi::Site& site, SiteId id, unsigned warp,
                                         std::uint32_t lanes, const abi::LaneValues& addresses,
                                         Region& region) {
  const Bounds bounds = bounds_of(warp, false);
  PageInHand page(region.shadow, seat_ != nullptr);
  const auto settle_word = [&](std::uint64_t offset, Record access) {
    Cell& cell = page.cell(offset);
    const auto is_harmless = [&](Record other) {
      return site.writes ? (other.bytes() & access.bytes()) == 0 || bounds.precedes(other, access)
                         : !other.is_atomic_write();
    };
    if (!std::ranges::all_of(cell.others, is_harmless) ||
        !follows_writes(bounds, region.shadow, offset, cell, access, !site.writes))
      return false;
    if (site.writes) {
      region.shadow.write(offset, access.bytes(), access);
    } else {
      note_read_of_bytes(bounds, cell, access);
    }
    return true;
  };
  const unsigned bytes = site.size >= 4 ? Record::kAllBytes : (1U << site.size) - 1;
  std::uint32_t unsettled = 0;
  for_each_bit(lanes, [&](unsigned lane) {
    const std::uint64_t offset = addresses[lane] - region.start;
    bool is_settled = region.holds(addresses[lane], site.size) &&
                      ((offset | region.start) & (site.size - 1)) == 0;
    const Record access = Record::of(ticks_.now(), (warp * kWarpSize) + lane, id,
                                     bytes << offset % 4 & Record::kAllBytes);
    for (unsigned word = 0; is_settled && word < site.size; word += 4)
      is_settled = settle_word((offset / 4 * 4) + word, access);
    unsettled |= std::uint32_t{!is_settled} << lane;
  });
  return unsettled;
}

bool BlockChecker::only_counts(const abi::Site& site, const Region& region) const {
  if (site.order != abi::Order::kRelaxed || site.update == abi::Update::kCompareAndSwap ||
      site.size < 4 || order_.has_clocks())
    return false;
  if (region.kind == Region::Kind::kShared) return site.computed_elements == 0;
  // An exchange that changes nothing must not pass for progress, or it would hide a deadlock.
  return site.update != abi::Update::kExchange && !state_.sites.has_block_scope() &&
         (site.computed_elements == 0 || (!site.decides && !site.polls && state_.channels.empty()));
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
  if (meets_copies(site, region) || (site.writes && region.kind == Region::Kind::kConstant))
    return lanes;
  const auto by = [&](auto settler) {
    return (this->*settler)(site, id, warp, lanes, addresses, region);
  };
  const auto by_bytes = [&](std::uint32_t left) {
    return left == 0 || is_shared ? left : settle_bytes(site, id, warp, left, addresses, region);
  };
  if (site.kind == kAtomic) {
    if (!only_counts(site, region)) return lanes;
    state_.note_progress();
    return by(is_shared ? settler<kAtomic, true>(site.size) : settler<kAtomic, false>(site.size));
  }
  if (site.order != abi::Order::kPlain) return lanes;
  if (site.writes) state_.note_progress();
  if (site.writes && site.size < 4) return by_bytes(lanes);
  const std::uint32_t offered =
      std::exchange(lanes, settle_runs(site, id, warp, lanes, addresses, region));
  const bool is_plain = lanes != offered && !site.copies && !launch_.warp_modes;
  recent_[site.index % recent_.size()] = {
      .region = &region, .plain_site = is_plain ? &site : nullptr, .id = id};
  if (lanes == 0) return 0;
  if (site.writes) {
    return by_bytes(
        by(is_shared ? settler<kStore, true>(site.size) : settler<kStore, false>(site.size)));
  }
  const std::uint32_t all = std::exchange(lanes, without_spare_readers(lanes, addresses));
  const std::uint32_t unsettled =
      by_bytes(by(is_shared ? settler<kLoad, true>(site.size) : settler<kLoad, false>(site.size)));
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
  if (unsettled == 0) return;
  if (seat_ != nullptr && site.kind == abi::EventKind::kStore && !site.lacks_value)
    seat_->store_in_hand = {&site, id, number(), warp, &operands};
  reserve_ticks();
  for_each_bit(unsettled, [&](unsigned lane) {
    const std::uint64_t address = addresses[lane];
    const unsigned thread = (warp * kWarpSize) + lane;
    Region* region = region_at(address);
    if (region == nullptr && is_private(address)) return access_local(site, id, thread, address);
    if (site.is_local || (region == nullptr && cpu::is_launch_buffer(*context_, address))) return;
    if (region == nullptr || !region->holds(address, site.size)) {
      reject(actor(id, thread), address, region);
    } else if (address % site.size != 0) {
      reports().misaligned(actor(id, thread), address, *region);
      launch_.has_bad_address = true;
    } else if (site.writes && region->kind == Region::Kind::kConstant) {
      reports().write_to_constant(actor(id, thread), *region);
    } else if ((dropping >> lane & 1) == 0) {
      if (is_contested(*region)) go_alone();
      examine({site, id, thread, *region, address - region->start, lanes, operands});
    }
  });
  if (seat_ != nullptr) seat_->store_in_hand = {};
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
  reports().bad_address(actor, address, region);
  launch_.has_bad_address = true;
  if (++bad_accesses_ < kMaxBadAccesses) return;
  cpu::Grid::of(*context_).fail(CUDA_ERROR_ILLEGAL_ADDRESS, {*context_, actor.thread},
                                "stopped after millions of illegal memory accesses");
  os::leave_guarded();
}

}  // namespace anywarp::check
