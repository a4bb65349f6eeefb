#include "check/pitch_padding.h"

#include <set>

#include "check/earlier_accesses.h"

namespace anywarp::check {

void check_padding(SharedState& state, Region& region) {
  if (region.row_bytes == region.pitch || region.is_freed) return;
  const auto for_each_by_kernels = [&](std::uint64_t start, std::uint64_t end, auto visit) {
    for_each_record(region, start, end - start,
                    [&](std::uint64_t offset, Record access, bool /*writes*/) {
                      if (access.site() <= SiteTable::kAllocation) return;
                      const Turn* turn = state.timeline.turn_at(access.tick());
                      if (turn != nullptr && turn->job->kernel != nullptr)
                        visit(offset, actor_of(access, *turn));
                    });
  };
  std::set<const std::string*> sweepers;
  for_each_by_kernels(region.size - 1, region.size,
                      [&](std::uint64_t /*offset*/, const Actor& actor) {
                        sweepers.insert(actor.job->kernel.get());
                      });
  for (std::uint64_t row = 0; row < region.size; row += region.pitch) {
    const std::uint64_t padding = row + region.row_bytes;
    for_each_by_kernels(padding, row + region.pitch, [&](std::uint64_t offset, const Actor& actor) {
      const std::uint64_t size = state.sites.at(actor.site).size;
      if (size != 0 && offset % size == 0 && !sweepers.contains(actor.job->kernel.get()))
        state.reports.in_padding(actor, offset, region);
    });
  }
}

}  // namespace anywarp::check
