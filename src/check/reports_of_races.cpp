// Words the findings about two accesses that nothing orders.
#include <fmt/format.h>

#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {
namespace {

struct Wording {
  const char* between;
  const char* advice;
};

Wording wording_of(Gap gap) {
  switch (gap) {
    case Gap::kInWarp:
      return {
          "between lanes of a warp",
          "put __syncwarp() or __syncthreads() between the two, or use an atomic for an update"};
    case Gap::kInBlock:
      return {"between warps of a block",
              "put __syncthreads() between the two, or use an atomic for an update"};
    case Gap::kInGrid:
      return {"between blocks",
              "blocks run in any order: use an atomic for an update, or a second kernel; a flag or "
              "lock needs __threadfence() both before it is set and after it is seen"};
    case Gap::kBetweenJobs:
      return {"between streams, or other work that nothing orders",
              "use one stream, or cudaEventRecord and cudaStreamWaitEvent"};
    case Gap::kScope:
      return {"between blocks",
              "an atomic of block scope is not atomic for other blocks; use device scope"};
    case Gap::kLockstep:
      return {"between lanes of a warp",
              "volatile does not keep a warp in step; put __syncwarp() between the two, or use "
              "shuffles"};
    case Gap::kCopyInFlight:
      return {"with an asynchronous copy",
              "wait for the copy, and then call __syncthreads() if other threads use the data"};
    case Gap::kSameValue:
      return {"", "this is harmless while the values agree; one thread could store alone"};
  }
  return {};
}

/// The same two lines often race within a warp first. The cure for that does nothing between warps,
/// nor does a barrier between blocks.
unsigned reach_of(Gap gap) {
  if (gap == Gap::kInWarp || gap == Gap::kLockstep) return 0;
  return gap == Gap::kInBlock ? 1 : 2;
}

}  // namespace

void Reports::race(const Actor& later, const Actor& earlier, Gap gap, std::uint64_t offset,
                   const Region& region) {
  if (earlier.site == SiteTable::kAllocation) return use_before_allocation(later, region);
  const bool is_note = gap == Gap::kSameValue;
  std::uint64_t detail = std::uint64_t{later.site} << 24 | std::uint64_t{earlier.site} << 8 |
                         static_cast<unsigned>(gap);
  for (const Actor* side : {&later, &earlier}) {
    if (side->job->kernel == nullptr && side->job->submitted_at != nullptr)
      detail ^= hash_of(*side->job->submitted_at);
  }
  report(Kind::kRace, detail, later.job->kernel != nullptr ? later.job : earlier.job, [&] {
    Finding finding{.is_note = is_note, .reach = reach_of(gap)};
    blame(finding, later, verb_of(site(later.site)));
    const std::size_t second = finding.locations.size();
    blame(finding, earlier, verb_of(site(earlier.site)));
    if (later.job != earlier.job) {
      if (earlier.job->kernel != nullptr)
        finding.locations[second].label += " in " + *earlier.job->kernel;
      add_launch(finding, *earlier.job, Role::kContext);
    }
    add_launch(finding, *later.job, later.job != earlier.job ? Role::kContext : Role::kLaunch);
    add_history(finding, &region);
    const Wording wording = wording_of(gap);
    finding.message = is_note ? fmt::format("several threads store the same value at byte {} of {}",
                                            offset, region.describe())
                              : fmt::format("{} and {} race {}, at byte {} of {}",
                                            noun_of(site(later.site)), noun_of(site(earlier.site)),
                                            wording.between, offset, region.describe());
    finding.advice = wording.advice;
    return finding;
  });
}

void Reports::out_of_ticks() {
  report(Kind::kRace, 0, nullptr, [] {
    return Finding{
        .message = fmt::format("races are not checked past {} blocks and synchronisations",
                               Record::kLastTick),
        .advice = "check a shorter run"};
  });
}

}  // namespace anywarp::check
