#include "check/reports.h"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "check/wording.h"

namespace anywarp::check {

std::uint64_t Reports::hash_of(const findings::HostStack& stack) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(stack.data()), stack.size() * sizeof(void*)});
}

std::uint64_t Reports::hash_of(const Actor& actor) {
  const bool is_copy = actor.job->kernel == nullptr && actor.job->submitted_at != nullptr;
  return actor.site ^ (is_copy ? hash_of(*actor.job->submitted_at) : 0);
}

void Reports::withdraw(const Key& key, std::uint64_t count) {
  tallies_.at(key).count -= count;
  has_news_ = true;
  flush();
}

void Reports::flush() {
  if (!std::exchange(has_news_, false)) return;
  for (auto& [key, tally] : tallies_) {
    if (std::exchange(tally.written, tally.count) != tally.count)
      log_.set_count(tally.number, tally.count);
  }
}

void Reports::blame(Finding& finding, const Actor& actor, const std::string& verb,
                    Role role) const {
  const abi::Site& place = site(actor.site);
  Location location{.role = role,
                    .label = fmt::format("{} by {}", verb, name_of(actor)),
                    .file = place.file,
                    .line = place.line,
                    .column = place.column};
  if (actor.job->kernel == nullptr && actor.job->submitted_at != nullptr)
    location.host = *actor.job->submitted_at;
  finding.locations.push_back(std::move(location));
  std::istringstream callers(place.callers);
  Location call{.role = role, .label = "called from here"};
  while (callers >> call.line >> call.column && std::getline(callers.ignore(), call.file))
    finding.locations.push_back(call);
}

Finding Reports::about(const Actor& actor, const std::string& verb, const Region* region) const {
  Finding finding;
  blame(finding, actor, verb);
  add_launch(finding, *actor.job, Role::kLaunch);
  add_history(finding, region);
  return finding;
}

}  // namespace anywarp::check
