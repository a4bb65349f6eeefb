// Words the findings about what the host does: its accesses, its copies and its calls.
#include <fmt/format.h>

#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {
namespace {

Finding about_copy(const UnwrittenCopy& copy) {
  const auto& stack = copy.job->submitted_at;
  return {.message = fmt::format("a copy takes {} bytes that nothing has written from {}",
                                 copy.unwritten_bytes, copy.source),
          .locations = {
              {.label = "copied here", .host = stack != nullptr ? *stack : findings::HostStack()},
              {.role = Role::kContext, .label = "allocated here", .host = copy.made_at}}};
}

}  // namespace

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

void Reports::host_race(const void* instruction, bool writes, const Actor& earlier,
                        std::uint64_t offset, const Region& region) {
  report(Kind::kRace, (address_of(instruction) << 16) ^ hash_of(earlier), earlier.job, [&] {
    const abi::Site& other = site(earlier.site);
    Finding finding = about(earlier, verb_of(other), &region);
    for (Location& location : finding.locations) {
      if (location.role == Role::kLaunch) location.role = Role::kContext;
    }
    finding.locations.insert(
        finding.locations.begin(),
        {.label = writes ? "written by the host" : "read by the host", .host = os::call_stack()});
    finding.message = fmt::format(
        "{} and {} race between the host and a {} that may still be running, at byte {} of {}",
        writes ? "write" : "read", noun_of(other),
        earlier.job->kernel != nullptr     ? "kernel"
        : earlier.job->function != nullptr ? "library call"
                                           : "copy or fill",
        offset, region.describe());
    finding.advice =
        "wait for it first, with cudaStreamSynchronize, cudaEventSynchronize or "
        "cudaDeviceSynchronize";
    return finding;
  });
}

Reports::Key Reports::failed_call(const char* function, const char* error,
                                  const std::string& reason, const std::string& kernel) {
  const findings::HostStack stack = os::call_stack();
  const std::uint64_t detail = hash_of(stack) ^ address_of(error);
  report(Kind::kFailedCall, detail, nullptr, [&] {
    Finding finding{.kernel = kernel,
                    .locations = {{.label = function != nullptr ? "called here" : "launched here",
                                   .host = stack}}};
    if (function != nullptr) {
      finding.message = fmt::format("{} fails with {}, which the program never looks at: {}",
                                    function, error, reason);
      finding.advice = "correct the call, and check its result";
    } else {
      finding.message =
          fmt::format("a launch is refused with {}, so its kernel never runs: {}", error, reason);
      finding.advice = "correct the launch, and check cudaGetLastError() after it";
    }
    return finding;
  });
  return {Kind::kFailedCall, detail, nullptr};
}

Reports::Key Reports::unwritten_copy(const UnwrittenCopy& copy) {
  const std::uint64_t detail = hash_of(Actor{SiteTable::kCopyRead, copy.job.get()});
  report(Kind::kUninitialized, detail, nullptr, [&] {
    Finding finding = about_copy(copy);
    finding.is_note = true;
    finding.advice =
        "that is harmless if the host never uses them, which is seen in code built with "
        "--for-check";
    return finding;
  });
  return {Kind::kUninitialized, detail, nullptr};
}

void Reports::unwritten_result(const UnwrittenCopy& copy, std::uint64_t offset) {
  report(Kind::kUninitialized, hash_of(Actor{SiteTable::kCopyWrite, copy.job.get()}), nullptr, [&] {
    Finding finding = about_copy(copy);
    finding.message += ", and the host uses them";
    finding.locations.insert(
        finding.locations.begin() + 1,
        {.role = Role::kContext,
         .label = fmt::format("the value is used here, at byte {} of the copy", offset),
         .host = os::call_stack()});
    finding.advice =
        "check that the grid covers every element and that the kernel ran, or fill the memory "
        "first";
    return finding;
  });
}

}  // namespace anywarp::check
