#include "cpu/tiers/launch_history.h"

#include <algorithm>

#include "cpu/tiers/launch_facts.h"

namespace anywarp::cpu {
namespace {

/// How long launches are watched before code is proposed for them.
constexpr std::chrono::microseconds kEvidence{700};
constexpr std::size_t kMostRecent = 48;
// In proposals so far.
constexpr std::size_t kProposalsOnTrust = 3;
constexpr std::size_t kMostForRecurring = 24;
constexpr std::size_t kMostForRanges = 32;

}  // namespace

std::optional<abi::LaunchFacts> LaunchHistory::note(const abi::LaunchFacts& facts,
                                                    std::chrono::nanoseconds time, bool is_new) {
  auto group = std::ranges::find(recent_, facts, &Group::facts);
  if (group == recent_.end()) {
    if (recent_.size() == kMostRecent) recent_.erase(recent_.begin());
    group = recent_.insert(recent_.end(), {.facts = facts});
  }
  group->time += time;
  group->launches += is_new ? 1 : 0;
  if (group->launches > 1 && group->time >= kEvidence && proposed_.size() < kMostForRecurring)
    return propose(facts);

  if (std::ranges::any_of(proposed_,
                          [&](const abi::LaunchFacts& other) { return covers(other, facts); }))
    return std::nullopt;
  if (!uncovered_) uncovered_ = {.facts = facts};
  uncovered_->facts = generalise(uncovered_->facts, facts);
  uncovered_->time += time;
  if (uncovered_->time < kEvidence) return std::nullopt;
  return propose(facts_for_uncovered(uncovered_->facts));
}

abi::LaunchFacts LaunchHistory::facts_for_uncovered(abi::LaunchFacts facts) const {
  if (proposed_.size() >= kMostForRanges)
    return {.grid = {{{1, INT32_MAX}, {1, UINT16_MAX}, {1, UINT16_MAX}}}};
  if (is_exact(facts) && proposed_.size() < kProposalsOnTrust) return facts;
  for (const abi::LaunchFacts& earlier : proposed_) facts = generalise(facts, earlier);
  return facts;
}

abi::LaunchFacts LaunchHistory::propose(abi::LaunchFacts facts) {
  if (uncovered_ && covers(facts, uncovered_->facts)) uncovered_.reset();
  std::erase_if(recent_, [&](const Group& group) { return group.facts == facts; });
  return proposed_.emplace_back(std::move(facts));
}

}  // namespace anywarp::cpu
