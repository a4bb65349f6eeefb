#include "check/wording.h"

#include <fmt/format.h>

namespace anywarp::check {
namespace {

/// Without the coordinates that a shape lacks.
std::string coordinates(const std::array<unsigned, 3>& index, const std::array<unsigned, 3>& size) {
  if (size[2] > 1) return fmt::format("({}, {}, {})", index[0], index[1], index[2]);
  return size[1] > 1 ? fmt::format("({}, {})", index[0], index[1]) : std::to_string(index[0]);
}

}  // namespace

std::string name_of(const Actor& actor) {
  if (actor.job->kernel == nullptr)
    return actor.job->function != nullptr ? actor.job->function : "this copy or fill";
  const auto [width, height, depth] = actor.job->block;
  const unsigned thread = actor.thread;
  return fmt::format("thread {} of {}",
                     coordinates({thread % width, thread / width % height, thread / width / height},
                                 {width, height, depth}),
                     actor.block != nullptr ? "block " + coordinates(*actor.block, actor.job->grid)
                                            : "an earlier block");
}

const char* noun_of(const abi::Site& access) {
  if (access.kind == abi::EventKind::kAtomic) return "atomic update";
  return access.writes ? "write" : "read";
}

std::string verb_of(const abi::Site& access) {
  if (access.kind == abi::EventKind::kAtomic) return "updated atomically";
  return access.writes ? "written" : "read";
}

void add_history(Finding& finding, const Region* region) {
  if (region == nullptr) return;
  if (!region->freed_at.empty())
    finding.locations.push_back(
        {.role = Role::kContext, .label = "freed here", .host = region->freed_at});
  if (!region->made_at.empty())
    finding.locations.push_back(
        {.role = Role::kContext, .label = "allocated here", .host = region->made_at});
}

void add_launch(Finding& finding, const Job& job, Role role) {
  if (job.kernel != nullptr && job.submitted_at != nullptr)
    finding.locations.push_back(
        {.role = role, .label = "launched here", .host = *job.submitted_at});
}

}  // namespace anywarp::check
