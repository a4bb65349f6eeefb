// Which launches are given exact code, and which share code for a range of arguments.
#include "cpu/tiers/launch_history.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "cpu/tiers/launch_facts.h"

namespace anywarp::cpu {
namespace {

constexpr std::chrono::milliseconds kLongLaunch{2};

abi::LaunchFacts launch_with_argument(std::int64_t value) {
  return {.grid = {{{8, 8}, {1, 1}, {1, 1}}},
          .integers = {{.word = {0, 4}, .values = {value, value}}}};
}

TEST(LaunchHistory, ShortLaunchesAreWatchedUntilTheyAddUp) {
  LaunchHistory history;
  const abi::LaunchFacts launch = launch_with_argument(5);
  EXPECT_EQ(history.note(launch, std::chrono::microseconds(10), true), std::nullopt);
  EXPECT_EQ(history.note(launch, kLongLaunch, true), launch);
}

TEST(LaunchHistory, ACounterNeedsFewVersions) {
  LaunchHistory history;
  std::vector<abi::LaunchFacts> proposed;
  for (std::int64_t step = 0; step < 100'000; ++step) {
    const abi::LaunchFacts launch = launch_with_argument(step);
    if (const auto facts = history.note(launch, kLongLaunch, true)) proposed.push_back(*facts);
    ASSERT_TRUE(std::ranges::any_of(
        proposed, [&](const abi::LaunchFacts& facts) { return covers(facts, launch); }));
  }
  EXPECT_LE(proposed.size(), 8U);
}

TEST(LaunchHistory, AnArgumentThatComesBackIsMadeExact) {
  LaunchHistory history;
  for (std::int64_t size = 100; size < 110; ++size)
    history.note(launch_with_argument(size), kLongLaunch, true);
  const abi::LaunchFacts again = launch_with_argument(107);
  // A second slice of the same launch is no sign that it will come again.
  EXPECT_EQ(history.note(again, kLongLaunch, false), std::nullopt);
  EXPECT_EQ(history.note(again, kLongLaunch, true), again);
}

}  // namespace
}  // namespace anywarp::cpu
