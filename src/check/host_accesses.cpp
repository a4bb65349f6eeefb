#include "check/host_accesses.h"

#include <utility>

#include "check/earlier_accesses.h"

namespace anywarp::check {
namespace {

using abi::HostAccess;

constexpr std::uint64_t kVerdictBytes = 4096;

bool is_write(HostAccess how) {
  return how == HostAccess::kWrite || how == HostAccess::kStrongWrite;
}

/// Hosts often set and poll a flag through a plain pointer, where the kernel takes care.
bool is_kernels_flag(const abi::Site& site, bool host_writes) {
  if (host_writes && site.polls) return true;
  return site.order != abi::Order::kPlain &&
         (site.kind != abi::EventKind::kAtomic || site.update == abi::Update::kExchange);
}

/// The kernel that the host launched, for one that a kernel did.
const Job* root_of(const Job* job) {
  while (job->parent != nullptr && job->kernel != nullptr && job->parent->kernel != nullptr)
    job = std::to_address(job->parent);
  return job;
}

}  // namespace

/// Calls `visit(region, offset, record, writes, turn)` for the accesses that the host has not
/// waited for.
template <class Visit>
void HostAccesses::for_each_in_flight(Interval bytes, Visit visit) {
  const Timeline& timeline = state_.timeline;
  if (!timeline.may_have_work_in_flight()) return;
  const auto& all = state_.regions.all();
  auto entry = all.upper_bound(bytes.low);
  if (entry != all.begin()) --entry;
  for (; entry != all.end() && entry->first < bytes.high; ++entry) {
    const Region& known = entry->second;
    const Interval part =
        bytes & Interval{std::max(known.start, known.span_start), known.start + known.usable};
    if (part.empty() || !known.is_for_host_too()) continue;
    Region& region = *state_.regions.find(part.low);
    for_each_record(region, part.low - region.start, part.size(),
                    [&](std::uint64_t offset, Record access, bool writes) {
                      if (const Turn* turn = turn_unless_in(timeline.host(), timeline, access))
                        visit(region, offset, access, writes, *turn);
                    });
  }
}

bool HostAccesses::is_known_harmless(Interval bytes, HostAccess how) const {
  const std::uint64_t page = bytes.low / kVerdictBytes;
  const std::uint64_t verdict = verdicts_[page % verdicts_.size()].load(std::memory_order_relaxed);
  return verdict / kVerdictBytes == page && (bytes.high - 1) / kVerdictBytes == page &&
         how != HostAccess::kStrongRead && (verdict & (is_write(how) ? kMayWrite : kMayRead)) != 0;
}

void HostAccesses::check(Interval bytes, HostAccess how, const void* instruction) {
  unwritten_.host_access(bytes, how);
  const auto check_record = [&](const Region& region, std::uint64_t offset, Record access,
                                bool writes, const Turn& turn) {
    const abi::Site& site = state_.sites.at(access.site());
    if (how != HostAccess::kStrongRead && !is_kernels_flag(site, is_write(how))) {
      if ((writes || is_write(how)) && !site.is_trusted)
        state_.reports.host_race(instruction, is_write(how), actor_of(access, turn), offset,
                                 region);
    } else if (!is_write(how) && writes) {
      state_.timeline.host_learns(root_of(std::to_address(turn.job))->after());
    } else if (how == HostAccess::kStrongRead && site.order != abi::Order::kPlain) {
      // The record of this read may have taken the place of an earlier job's write.
      state_.timeline.host_learns(turn.job->before);
    }
  };
  if (how != HostAccess::kHandOver && how != HostAccess::kStrongWrite)
    for_each_in_flight(bytes, check_record);
  search_page(bytes.low / kVerdictBytes);
  set_interval();
}

void HostAccesses::search_page(std::uint64_t page) {
  std::atomic<std::uint64_t>& verdict = verdicts_[page % verdicts_.size()];
  // A block that polls runs on while the host does.
  if (verdict / kVerdictBytes == page || !state_.live_blocks.empty()) return;
  const Interval bytes{page * kVerdictBytes, (page + 1) * kVerdictBytes};
  unsigned allowed = unwritten_.follows_any(bytes) ? 0 : kMayRead | kMayWrite;
  for_each_in_flight(
      bytes, [&](const Region& /*region*/, std::uint64_t /*offset*/, Record /*access*/, bool writes,
                 const Turn& /*turn*/) { allowed &= writes ? 0 : unsigned{kMayRead}; });
  verdict = bytes.low | allowed;
  has_verdicts_ = true;
}

void HostAccesses::share(Interval bytes) {
  shared_ = shared_ | bytes;
  set_interval();
}

void HostAccesses::transfer(const std::shared_ptr<Job>& job, const cpu::Strided& to,
                            const cpu::Strided& from, cpu::Box box) {
  unwritten_.transfer(job, to, from, box);
  update();
}

void HostAccesses::update() {
  if (std::exchange(has_verdicts_, false)) {
    for (std::atomic<std::uint64_t>& verdict : verdicts_)
      verdict.store(0, std::memory_order_relaxed);
  }
  set_interval();
}

void HostAccesses::set_interval() {
  const Interval watched =
      unwritten_.hull() | (state_.timeline.may_have_work_in_flight() ? shared_ : Interval{});
  watch_.low.store(watched.low, std::memory_order_relaxed);
  watch_.high.store(watched.high, std::memory_order_relaxed);
}

}  // namespace anywarp::check
