// Words the findings about an allocation's lifetime in stream order, and about its rows.
#include <fmt/format.h>

#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {

void Reports::use_before_allocation(const Actor& actor, const Region& region) {
  report(Kind::kUseAfterFree, ~hash_of(actor), actor.job, [&] {
    Finding finding = about(actor, verb_of(site(actor.site)), &region);
    finding.message = fmt::format("{} in {} that another stream may not have allocated yet",
                                  noun_of(site(actor.site)), region.describe());
    finding.advice =
        "record an event after cudaMallocAsync and make this stream wait for it, or use one stream";
    return finding;
  });
}

void Reports::free_before_use(const Actor& actor, const Region& region) {
  report(Kind::kUseAfterFree, hash_of(actor) ^ hash_of(region.freed_at), actor.job, [&] {
    Finding finding;
    if (actor.site == SiteTable::kAllocation) {
      add_history(finding, &region);
      finding.message =
          region.describe() + " is freed, but its stream may not have allocated it yet";
    } else {
      finding = about(actor, verb_of(site(actor.site)), &region);
      finding.message =
          fmt::format("{} in {} that may be freed already: nothing orders it before the free",
                      noun_of(site(actor.site)), region.describe());
    }
    // The free is as much to blame as the access, and is what usually has to move.
    for (Location& location : finding.locations) {
      if (location.host == region.freed_at && !location.host.empty())
        location.role = Role::kCulprit;
    }
    finding.advice = region.freed_by != nullptr ? "free it in the stream that uses it last, or "
                                                  "make the freeing stream wait for an event"
                                                : "cudaFree does not wait for the users of memory "
                                                  "from cudaMallocAsync; synchronize first";
    return finding;
  });
}

void Reports::in_padding(const Actor& actor, std::uint64_t offset, const Region& region) {
  report(Kind::kOutOfBounds, ~hash_of(actor), actor.job, [&] {
    const abi::Site& access = site(actor.site);
    Finding finding = about(actor, verb_of(access), &region);
    finding.message =
        fmt::format("{}-byte {} in the padding of {}, at byte {} of row {}, which is {} bytes wide",
                    access.size, noun_of(access), region.describe(), offset % region.pitch,
                    offset / region.pitch, region.row_bytes);
    finding.advice = fmt::format(
        "check the column's guard, and that rows are indexed by the pitch, which is {} bytes",
        region.pitch);
    return finding;
  });
}

}  // namespace anywarp::check
