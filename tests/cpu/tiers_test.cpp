// What the device learns of launches, which tuned code relies on, which code a launch gets, and how
// duels are settled.
#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "cpu/kernel/services.h"
#include "cpu/tiers/launch_facts.h"
#include "cpu/tiers/tiers.h"
#include "ptx/parser.h"

namespace anywarp::cpu {
namespace {

using namespace std::chrono_literals;

using abi::Interval;
using abi::LaunchFacts;

constexpr std::int64_t kArray = std::int64_t{1} << 40;

struct Arguments {
  std::int64_t in = kArray, out = 2 * kArray, length = 0;
  std::int32_t width = 100;
  std::int16_t step = 1;
  std::int8_t flag = 0;
};

LaunchFacts facts(const Arguments& arguments, std::uint32_t blocks = 4) {
  constexpr std::array<abi::ParameterWord, 7> kWords{
      {{0, 8}, {8, 8}, {16, 8}, {24, 4}, {28, 2}, {30, 1}, {sizeof(Arguments), 4}}};
  return facts_of({blocks, 2, 1}, std::as_bytes(std::span(&arguments, 1)), kWords);
}

std::optional<Interval> values_at(const LaunchFacts& facts, std::size_t offset) {
  for (const auto& [word, values] : facts.integers) {
    if (word.offset == offset) return values;
  }
  return std::nullopt;
}

TEST(LaunchFacts, TellSignedIntegersFromPointers) {
  const LaunchFacts found = facts({.length = -5, .width = INT32_MIN, .step = -2, .flag = -128});
  EXPECT_EQ(found.grid[0], (Interval{4, 4}));
  EXPECT_EQ(found.pointers.size(), 2);
  EXPECT_EQ(found.integers.size(), 4) << "a word past the arguments has no value";
  EXPECT_EQ(values_at(found, 16), (Interval{-5, -5}));
  EXPECT_EQ(values_at(found, 24), (Interval{INT32_MIN, INT32_MIN}));
  EXPECT_EQ(values_at(found, 28), (Interval{-2, -2}));
  EXPECT_EQ(values_at(found, 30), (Interval{-128, -128}));
}

TEST(LaunchFacts, NeverOverstateTheRoomBetweenPointers) {
  for (const std::int64_t distance : {0, 4, 255, 256, 16383, 16384, 1 << 20, 1 << 30}) {
    for (const std::int64_t out : {kArray + distance, kArray - distance}) {
      for (const auto& pointer : facts({.out = out}).pointers) {
        EXPECT_LE(pointer.clearance, distance);
        EXPECT_EQ(pointer.clearance == 0, distance < 256);
      }
    }
  }
}

TEST(LaunchFacts, CoverOnlyLaunchesThatKeepEveryPromise) {
  const LaunchFacts usual = facts({});
  EXPECT_TRUE(covers(usual, facts({.in = 5 * kArray})));
  EXPECT_FALSE(covers(usual, facts({}, 5)));
  EXPECT_FALSE(covers(usual, facts({.width = 101})));
  EXPECT_FALSE(covers(usual, facts({.out = kArray + 8})));
  EXPECT_FALSE(covers(usual, facts({.out = 0})));
  EXPECT_FALSE(covers(usual, facts({.length = 3 * kArray})));
  EXPECT_TRUE(covers(facts({.out = kArray}), usual));
}

TEST(LaunchFacts, LeaveRoomOnlyForWhatHasChanged) {
  const LaunchFacts both = generalise(facts({.step = -1}), facts({.width = 200, .flag = 1}, 9));
  EXPECT_EQ(values_at(both, 16), (Interval{0, 0}));
  EXPECT_EQ(values_at(both, 24), (Interval{1, 4096}));
  EXPECT_EQ(values_at(both, 28), std::nullopt);
  EXPECT_EQ(values_at(both, 30), (Interval{0, INT8_MAX}));
  EXPECT_EQ(both.grid, (std::array<Interval, 3>{{{1, 4096}, {2, 2}, {1, 1}}}));
}

TEST(LaunchFacts, StillCoverAllThatWasMerged) {
  std::mt19937_64 random(1);
  const auto number = [&] {
    const std::int64_t near = (std::int64_t{1} << (random() % 42)) - 1;
    return random() % 8 == 0 ? -near : near + static_cast<std::int64_t>(random() % 2);
  };
  for (int round = 0; round < 300; ++round) {
    std::vector<LaunchFacts> launches;
    std::optional<LaunchFacts> merged;
    for (int count = 0; count < 4; ++count) {
      launches.push_back(facts({kArray, kArray + number(), number(), static_cast<int>(number()),
                                static_cast<short>(number()), static_cast<std::int8_t>(number())},
                               1 + (number() & (INT32_MAX - 1))));
      merged = generalise(merged.value_or(launches.back()), launches.back());
      for (const LaunchFacts& launch : launches) ASSERT_TRUE(covers(*merged, launch));
      for (const auto& [word, values] : merged->integers)
        ASSERT_LE(values.high, INT64_MAX >> (64 - (8 * word.size)));
    }
  }
}

constexpr const char* kCopyKernel = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry copy(.param .b64 in, .param .b64 out, .param .b64 length, .param .b32 width) {
  .reg .b64 %in, %out;
  .reg .b32 %word, %width;
  ld.param.u64 %in, [in];
  ld.param.u64 %out, [out];
  ld.param.u32 %width, [width];
  ld.global.u32 %word, [%in];
  st.global.v2.u32 [%out], {%word, %width};
  ret;
})";

// No block runs here, and the times are made up.
TEST(Tiers, GiveTunedCodeOnlyToTheLaunchesThatItIsFor) {
  const auto module = std::make_shared<const ptx::Module>(ptx::parse(kCopyKernel, "test"));
  const ptx::Function& kernel = *module->find_kernel("copy");
  const auto cache = std::make_shared<jit::KernelCache>(module, services(), jit::Options{});
  const jit::KernelCode* general = &cache->kernel(kernel, {});
  Tiers tiers(cache, kernel, {}, *general);
  const auto code_for = [&](const Arguments& arguments, Duration time = {}) {
    Tiers::Launch launch{.grid = {4, 1, 1}, .parameters = std::as_bytes(std::span(&arguments, 1))};
    const Tiers::Turn turn = tiers.next_turn(launch);
    tiers.report(launch, turn, time, 1);
    return turn.code;
  };
  for (int launch = 0; launch < 1000; ++launch) ASSERT_EQ(code_for({}), general);

  while (code_for({}, std::chrono::milliseconds(1)) == general) std::this_thread::yield();
  const jit::KernelCode* tuned = code_for({});
  EXPECT_NE(tuned, general);
  EXPECT_EQ(code_for({.in = 7 * kArray, .length = 9}), tuned) << "the kernel reads no length";
  EXPECT_EQ(code_for({.width = 101}), general);
  EXPECT_EQ(code_for({.out = kArray + 4}), general);
}

TEST(CompilePolicy, NeverHoldsUpTheExitOfAFirstRun) {
  const CompilePolicy policy{.price = 10ms, .compile_time = 100ms};
  EXPECT_EQ(policy.judge(4ms, 0ms).left_to_earn, 6ms);
  EXPECT_EQ(policy.judge(1h, 0ms).left_to_earn, 0ms);
  EXPECT_EQ(policy.judge(1h, 0ms).patience, 0ms);
}

TEST(CompilePolicy, AddsUpShortRunsAndThenWaits) {
  const CompilePolicy policy{.price = 10ms, .compile_time = 100ms};
  EXPECT_EQ(policy.judge(4ms, 4ms).left_to_earn, 2ms);
  EXPECT_EQ(policy.judge(4ms, 8ms).left_to_earn, 0ms);
  EXPECT_GT(policy.judge(4ms, 8ms).patience, policy.compile_time);
}

TEST(CompilePolicy, WaitsForALongCompileOnlyOnceThatIsEarnedAndForAHugeOneNever) {
  const CompilePolicy policy{.price = 200ms, .compile_time = 3s};
  EXPECT_EQ(policy.judge(200ms, 200ms).left_to_earn, 0ms);
  EXPECT_EQ(policy.judge(200ms, 200ms).patience, 0ms);
  EXPECT_GT(policy.judge(200ms, 400ms).patience, policy.compile_time);
  EXPECT_EQ((CompilePolicy{.price = 1s, .compile_time = 10s}.judge(1h, 1h).patience), 0ms);
}

struct Outcome {
  Duel::Side winner;
  int turns;
};

/// The holder takes 1 for a block. Its first turn may be slowed by an interruption.
Outcome fight(double rival_time, double interruption = 0) {
  Duel duel;
  for (int turns = 1;; ++turns) {
    const Duel::Side side = duel.next_turn();
    duel.record(side, side == Duel::Side::kRival ? rival_time : 1 + std::exchange(interruption, 0));
    if (const auto winner = duel.winner()) return {*winner, turns};
  }
}

TEST(Duel, EndsEarlyOnlyWithAClearLead) {
  EXPECT_EQ(fight(0.5).winner, Duel::Side::kRival);
  EXPECT_EQ(fight(2).winner, Duel::Side::kHolder);
  EXPECT_EQ(fight(0.9).winner, Duel::Side::kRival);
  EXPECT_LT(fight(0.5).turns, fight(0.9).turns);
  EXPECT_LT(fight(2).turns, fight(1.1).turns);
}

TEST(Duel, KeepsTheHolderAfterANearTieOrOneBadTurn) {
  EXPECT_EQ(fight(0.99).winner, Duel::Side::kHolder);
  EXPECT_EQ(fight(1.2, 1000).winner, Duel::Side::kHolder);
}

TEST(Duel, GivesEachSideEvenAndOddTurnsAlike) {
  Duel duel;
  std::array<int, 2> rivals{};
  for (int turn = 0; turn < 16; ++turn) rivals[turn % 2] += duel.next_turn() == Duel::Side::kRival;
  EXPECT_EQ(rivals, (std::array{4, 4}));
}

}  // namespace
}  // namespace anywarp::cpu
