// Words the findings about what the host does with device memory.
#include <fmt/format.h>

#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {

void Reports::host_access(std::uint64_t address, const Region* region, findings::HostStack stack) {
  report(Kind::kInvalidPointer, hash_of(stack), nullptr, [&] {
    Finding finding{
        .message = "the host uses a pointer to device memory",
        .advice = "copy the data with cudaMemcpy, or allocate it with cudaMallocManaged",
        .locations = {{.label = "used here", .host = std::move(stack)}}};
    if (region != nullptr)
      finding.message +=
          fmt::format(", at byte {} of {}", static_cast<std::int64_t>(address - region->start),
                      region->describe());
    add_history(finding, region);
    return finding;
  });
}

void Reports::bad_transfer(std::uint64_t address, std::uint64_t bytes, const Region& region) {
  const findings::HostStack stack = os::call_stack();
  report(region.is_freed ? Kind::kUseAfterFree : Kind::kOutOfBounds, hash_of(stack), nullptr, [&] {
    Finding finding{
        .message = fmt::format("a copy or fill of {} bytes, from byte {} of {}{}", bytes,
                               static_cast<std::int64_t>(address - region.start), region.describe(),
                               region.is_freed ? " that was freed" : ""),
        .advice = region.is_freed ? "free it after its last use"
                                  : "check both sizes, which are in bytes, and the call's result",
        .locations = {{.label = "called here", .host = stack}}};
    add_history(finding, &region);
    return finding;
  });
}

void Reports::double_free(const Region& region) {
  const findings::HostStack stack = os::call_stack();
  report(Kind::kUseAfterFree, hash_of(stack), nullptr, [&] {
    Finding finding{
        .message = region.describe() + " is freed twice",
        .advice = "free it once; a class that owns device memory needs its copy constructor",
        .locations = {{.label = "freed again here", .host = stack}}};
    add_history(finding, &region);
    return finding;
  });
}

void Reports::leak(const Region& region) {
  report(Kind::kLeak, hash_of(region.made_at), nullptr, [&] {
    return Finding{.message = region.describe() + " is never freed",
                   .advice = "free it on every path, or let an object own it",
                   .locations = {{.label = "allocated here", .host = region.made_at}}};
  });
}

}  // namespace anywarp::check
