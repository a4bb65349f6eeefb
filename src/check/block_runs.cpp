// Cuts a warp's plain access into runs, and offers those to the journals of their pages.
#include <cstring>
#include <functional>
#include <numeric>

#include "check/block_checker.h"

namespace anywarp::check {

using abi::kWarpSize;

namespace {

constexpr unsigned kHalfWarp = kWarpSize / 2;

constexpr std::uint64_t kMaxStride = 512;

/// Whether both halves of the warp step by `stride`. They are often two rows of a block.
[[gnu::always_inline]] inline bool halves_are_regular(const abi::LaneValues& addresses,
                                                      std::uint64_t stride) {
  using Pair [[gnu::vector_size(16)]] = std::uint64_t;
  Pair differences{};
#pragma GCC unroll 2
  for (unsigned half = 0; half < kWarpSize; half += kHalfWarp) {
    Pair expected{addresses[half], addresses[half] + stride};
#pragma GCC unroll 8
    for (unsigned lane = half; lane < half + kHalfWarp; lane += 2, expected += 2 * stride) {
      Pair found;
      std::memcpy(&found, &addresses[lane], sizeof found);
      differences |= found ^ expected;
    }
  }
  return (differences[0] | differences[1]) == 0;
}

std::uint32_t lane_range(unsigned first, unsigned count) {
  return static_cast<std::uint32_t>(((std::uint64_t{1} << count) - 1) << first);
}

}  // namespace

[[gnu::always_inline]] inline Period BlockChecker::period_of(const Region& region) const {
  if (region.kind == Region::Kind::kShared)
    return {.name = order_.last_barrier(), .past = order_.last_barrier(), .is_in_block = true};
  return {.name = launch_.first_block, .past = launch_.job->before.complete_until};
}

[[gnu::always_inline]] inline Run BlockChecker::first_run(const abi::Site& site, SiteId id,
                                                          unsigned warp,
                                                          const Period& period) const {
  return {.record = Record::of(ticks_.now(), warp * kWarpSize, id, 0),
          .bounds = Run::shorten(period.past, period.is_in_block ? order_.block() : turn_.start,
                                 order_.last_barrier(), order_.last_sync(warp)),
          .size = site.size,
          .is_resumed = turn_.start != turn_.block,
          .writes = site.writes};
}

[[gnu::always_inline]] inline void BlockChecker::dispatch(const abi::Site& site, unsigned warp,
                                                          std::uint32_t lanes,
                                                          const abi::Operands& operands) noexcept {
  ++events_;
  last_warp_ = warp;
  const Recent& recent = recent_[site.index % recent_.size()];
  if (recent.plain_site != &site || lanes != ~0U || !copied_words_.empty())
    return hear_any(site, warp, lanes, operands);
  if (operands[0][0] - recent.page < recent.page_bytes)
    return hear_rows_again(site, warp, operands);
  hear_rows(site, warp, operands);
}

void BlockChecker::hear(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                        const abi::Operands& operands) noexcept {
  if (state_.mutex.is_wanted()) [[unlikely]]
    return give_way_and_hear(site, warp, lanes, operands);
  dispatch(site, warp, lanes, operands);
}

void BlockChecker::give_way_and_hear(const abi::Site& site, unsigned warp, std::uint32_t lanes,
                                     const abi::Operands& operands) noexcept {
  state_.mutex.give_way();
  dispatch(site, warp, lanes, operands);
}

/// A loop over a tile reads one page again and again, and need not find its journal each time.
void BlockChecker::hear_rows_again(const abi::Site& site, unsigned warp,
                                   const abi::Operands& operands) noexcept {
  const Recent& recent = recent_[site.index % recent_.size()];
  const abi::LaneValues& addresses = operands[0];
  const std::uint64_t stride = addresses[1] - addresses[0];
  const std::uint64_t start = addresses[0] - recent.page;
  const std::uint64_t second = addresses[kHalfWarp] - recent.page;
  const Period period = period_of(*recent.region);
  Journal& journal = *recent.journal;
  if (stride > kMaxStride || second >= recent.page_bytes ||
      std::max(start, second) + ((kHalfWarp - 1) * stride) + site.size > recent.page_bytes ||
      ((start | second | stride) & (site.size - 1)) != 0 || recent.region->usable == 0 ||
      is_contested(*recent.region) || !journal.is_quiet(period.name) ||
      !halves_are_regular(addresses, stride))
    return hear_rows(site, warp, operands);
  answer = 0;
  const Run model = first_run(site, recent.id, warp, period);
  if (second == start + (kHalfWarp * stride))
    return journal.add_read(model.part(0, kWarpSize, start, stride));
  journal.add_read(model.part(0, kHalfWarp, start, stride));
  journal.add_read(model.part(kHalfWarp, kHalfWarp, second, stride));
}

/// Most events are a plain access by a whole warp, in one or two rows, to the region that its site
/// reached last. This does the least that those need. If a second row fails, the first is heard
/// twice, which changes nothing.
void BlockChecker::hear_rows(const abi::Site& site, unsigned warp,
                             const abi::Operands& operands) noexcept {
  Recent& recent = recent_[site.index % recent_.size()];
  if (site.has_condition &&
      std::reduce(operands[1].begin(), operands[1].end(), std::uint64_t{1}, std::bit_and()) == 0)
    return hear_any(site, warp, ~0U, operands);
  const abi::LaneValues& addresses = operands[0];
  Region& region = *recent.region;
  const std::uint64_t stride = addresses[1] - addresses[0];
  const bool is_one_row = addresses[kHalfWarp] - addresses[0] == kHalfWarp * stride;
  const unsigned count = is_one_row ? kWarpSize : kHalfWarp;
  const std::uint64_t bytes = ((count - 1) * stride) + site.size;
  if (stride > kMaxStride || (site.writes && stride == 0) || !halves_are_regular(addresses, stride))
    return hear_any(site, warp, ~0U, operands);
  const Period period = period_of(region);
  const Run model = first_run(site, recent.id, warp, period);
  for (unsigned first = 0; first < kWarpSize; first += count) {
    const std::uint64_t offset = addresses[first] - region.start;
    const std::uint64_t start = offset % Shadow::kPageBytes;
    if (((offset | stride) & (site.size - 1)) != 0 || !region.holds(addresses[first], bytes) ||
        start + bytes > Shadow::kPageBytes)
      return hear_any(site, warp, ~0U, operands);
    const Run run = model.part(first, count, start, stride);
    if (is_contested(region)) {
      if (!region.shadow.add_in_company(offset, run, period))
        return hear_any(site, warp, ~0U, operands);
      continue;
    }
    Journal* journal = region.shadow.add(offset, run, period);
    if (journal == nullptr) return hear_any(site, warp, ~0U, operands);
    if (site.writes || site.has_condition) continue;
    recent.page_bytes = std::min(Shadow::kPageBytes, region.size - (offset - start));
    recent.page = addresses[first] - start;
    recent.journal = journal;
  }
  answer = 0;
  if (site.writes) state_.note_progress();
}

std::uint32_t BlockChecker::settle_runs(const abi::Site& site, SiteId id, unsigned warp,
                                        std::uint32_t lanes, const abi::LaneValues& addresses,
                                        Region& region) {
  constexpr unsigned kMaxRuns = 4;
  const Period period = period_of(region);
  const Run model = first_run(site, id, warp, period);
  const std::uint64_t size = site.size;
  std::uint32_t unsettled = lanes;

  const auto offer = [&](unsigned first, unsigned count,
                         std::uint64_t stride) __attribute__((always_inline)) {
    std::uint64_t offset = addresses[first] - region.start;
    if (stride > kMaxStride || ((offset | stride | region.start) & (size - 1)) != 0 ||
        !region.holds(addresses[first], ((count - 1) * stride) + size) ||
        (site.writes && stride == 0 && count > 1))
      return;
    while (count > 0) {
      const std::uint64_t start = offset % Shadow::kPageBytes;
      unsigned here = count;
      if (start + ((count - 1) * stride) >= Shadow::kPageBytes) [[unlikely]]
        here = (static_cast<unsigned>(Shadow::kPageBytes - 1 - start) /
                static_cast<unsigned>(stride)) +
               1;
      const Run run = model.part(first, here, start, stride);
      if (is_contested(region) ? !region.shadow.add_in_company(offset, run, period)
                               : region.shadow.add(offset, run, period) == nullptr)
        return;
      unsettled &= ~lane_range(first, here);
      first += here;
      count -= here;
      offset += here * stride;
    }
  };

  const std::uint64_t usual = addresses[1] - addresses[0];
  const bool is_regular = halves_are_regular(addresses, usual);
  const bool is_one_row = addresses[kHalfWarp] - addresses[0] == kHalfWarp * usual;
  for (unsigned runs = 0; lanes != 0 && runs < kMaxRuns; ++runs) {
    const unsigned first = std::countr_zero(lanes);
    const unsigned most = std::countr_one(lanes >> first);
    unsigned count = is_one_row || first >= kHalfWarp ? most : std::min(most, kHalfWarp - first);
    std::uint64_t stride = usual;
    if (!is_regular) {
      stride = most > 1 ? addresses[first + 1] - addresses[first] : 0;
      for (count = 1;
           count < most && addresses[first + count] - addresses[first + count - 1] == stride;)
        ++count;
      // Scattered lanes are better off with the cells.
      if (count <= 2 && most > kMaxRuns) break;
    }
    offer(first, count, count > 1 ? stride : 0);
    lanes &= ~lane_range(first, count);
  }
  return unsettled;
}

}  // namespace anywarp::check
