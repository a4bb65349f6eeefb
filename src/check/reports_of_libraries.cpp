// Words the findings about calls of cuBLAS and its kin.
#include <fmt/format.h>

#include "check/reports.h"
#include "check/wording.h"

namespace anywarp::check {
namespace {

Finding about_call(const Job& job, const Region* region) {
  Finding finding{.locations = {{.label = "called here"}}};
  if (job.submitted_at != nullptr) finding.locations.front().host = *job.submitted_at;
  add_history(finding, region);
  return finding;
}

}  // namespace

void Reports::library_dies(const Job& job, const char* what, bool has_address,
                           const Region* region) {
  Kind kind = has_address ? Kind::kInvalidPointer : Kind::kFailedCall;
  if (region != nullptr) kind = region->is_freed ? Kind::kUseAfterFree : Kind::kOutOfBounds;
  const std::uint64_t detail = hash_of(Actor{.job = &job}) ^ std::hash<std::string_view>()(what);
  report(kind, detail, nullptr, [&] {
    Finding finding = about_call(job, region);
    finding.message = fmt::format("{}: {}", job.function, what);
    finding.advice = "check the pointers, sizes, leading dimensions and strides";
    if (kind == Kind::kUseAfterFree) finding.advice = "free it after its last use";
    if (kind == Kind::kFailedCall)
      finding.advice = "correct the call, or the data that it is given";
    return finding;
  });
}

void Reports::unwritten_argument(const Job& job, const char* argument, std::uint64_t offset,
                                 const Region& region) {
  const std::uint64_t detail = hash_of(Actor{.job = &job}) ^ address_of(argument);
  report(Kind::kUninitialized, detail, nullptr, [&] {
    Finding finding = about_call(job, &region);
    finding.message = fmt::format("{} reads {} where nothing has written, at byte {} of {}",
                                  job.function, argument, offset, region.describe());
    finding.advice = "fill it first, and check its sizes and leading dimension";
    return finding;
  });
}

void Reports::failed_library_call(const char* function, int status) {
  const findings::HostStack stack = os::call_stack();
  report(Kind::kFailedCall, hash_of(stack) ^ status, nullptr, [&] {
    return Finding{
        .message = fmt::format("{} fails with status {}, which the program never looks at",
                               function, status),
        .advice = "correct its sizes, leading dimensions and types, and check its result",
        .locations = {{.label = "called here", .host = stack}}};
  });
}

}  // namespace anywarp::check
