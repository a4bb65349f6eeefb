#include "check/stream_order.h"

#include "check/earlier_accesses.h"

namespace anywarp::check {

void record_allocation(SharedState& state, Region& region, const std::shared_ptr<Job>& allocation) {
  state.timeline.complete_past(*allocation);
  state.timeline.tick();
  state.start_turn({.job = allocation});
  const Record record = Record::of(state.timeline.now(), 0, SiteTable::kAllocation,
                                   region.kind == Region::Kind::kDevice ? 0 : Record::kAllBytes);
  for (std::uint64_t offset = 0; offset < region.size; offset += Shadow::kPageBytes) {
    if (Cell* page = region.shadow.whole_page(offset)) page->write = record;
  }
}

void check_free(SharedState& state, Region& region, const Past& past) {
  Past known = past;
  const Turn* first = state.timeline.first_turn_outside(known);
  if (first == nullptr) return;
  known.complete_until = first->start;
  for_each_record(region, 0, region.usable,
                  [&](std::uint64_t /*offset*/, Record access, bool /*writes*/) {
                    // Only the device can overtake an allocation; cudaFree cannot.
                    if (access.site() == SiteTable::kAllocation && region.freed_by == nullptr)
                      return;
                    if (const Turn* turn = turn_unless_in(known, state.timeline, access))
                      state.reports.free_before_use(actor_of(access, *turn), region);
                  });
}

}  // namespace anywarp::check
