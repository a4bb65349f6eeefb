// A journal takes only what cannot race, and leaves in the cells what later checks need.
#include <gtest/gtest.h>

#include "check/shadow.h"

namespace anywarp::check {
namespace {

constexpr SiteId kSite = 7;

/// A launch that starts at this tick.
Period launch(Tick start) { return {.name = start, .past = start}; }

/// By a warp of the block that started at tick `block`, to 32 words from `word` on.
Run row(const Period& period, Tick block, unsigned warp, unsigned word, bool writes) {
  const Run model{.record = Record::of(block, 32 * warp, kSite, 0),
                  .bounds = Run::shorten(period.past, block, block, 0),
                  .size = 4,
                  .writes = writes};
  return model.part(0, 32, std::uint64_t{4} * word, 4);
}

TEST(Journal, TakesAThreadsOwnUpdateAndRefusesAnothers) {
  Shadow shadow(4096, true);
  const Period period = launch(10);
  Journal& journal = *shadow.journal(0, period);
  EXPECT_TRUE(journal.add(row(period, 10, 0, 0, false)));
  EXPECT_TRUE(journal.add(row(period, 10, 0, 0, true)));
  EXPECT_TRUE(journal.add(row(period, 10, 0, 0, false)));
  EXPECT_FALSE(journal.add(row(period, 10, 0, 1, false)));
  EXPECT_FALSE(journal.add(row(period, 10, 1, 0, false)));
  EXPECT_FALSE(journal.add(row(period, 11, 0, 0, true)));
  EXPECT_TRUE(journal.add(row(period, 11, 0, 32, true)));
}

TEST(Journal, RefusesAWriteAfterASecondReader) {
  Shadow shadow(4096, true);
  const Period period = launch(10);
  Journal& journal = *shadow.journal(0, period);
  EXPECT_TRUE(journal.add(row(period, 10, 1, 31, false)));
  EXPECT_TRUE(journal.add(row(period, 10, 0, 0, false)));
  EXPECT_FALSE(journal.add(row(period, 10, 0, 0, true)));
  const auto [first, second] = shadow.cell(std::size_t{4} * 31).others;
  EXPECT_EQ(first.thread(), 32);
  EXPECT_EQ(second.thread(), 31);
  EXPECT_EQ(shadow.journal(0, period), nullptr);
}

TEST(Journal, RefusesAReadOfWordsWithoutValues) {
  Shadow shadow(400, false);
  EXPECT_TRUE(shadow.journal(0, launch(10))->add(row(launch(10), 10, 0, 0, true)));
  Journal& journal = *shadow.journal(0, launch(20));
  EXPECT_TRUE(journal.add(row(launch(20), 20, 3, 0, false)));
  EXPECT_FALSE(journal.add(row(launch(20), 20, 3, 1, false)));
  EXPECT_EQ(shadow.initialized(std::size_t{4} * 31), Record::kAllBytes);
  EXPECT_EQ(shadow.initialized(std::size_t{4} * 32), 0);
}

TEST(Journal, KeepsOldAccessesForOtherStreams) {
  Shadow shadow(4096, true);
  EXPECT_TRUE(shadow.journal(0, launch(10))->add(row(launch(10), 10, 0, 0, true)));
  for (Tick start = 20; start < 5000; ++start)
    ASSERT_TRUE(shadow.journal(0, launch(start))->add(row(launch(start), start, 0, 0, false)));
  EXPECT_EQ(shadow.journal(0, {.name = 5000, .past = 10}), nullptr);
  EXPECT_EQ(shadow.cell(0).write.tick(), 10);
  EXPECT_EQ(shadow.cell(0).others[0].tick(), 4999);
}

TEST(Journal, KeepsTwoOfManyBlocksThatRead) {
  Shadow shadow(4096, true);
  const Period period = launch(10);
  for (Tick block = 10; block < 10000; ++block)
    ASSERT_TRUE(shadow.journal(0, period)->add(row(period, block, 0, 0, false)));
  EXPECT_FALSE(shadow.journal(0, period)->add(row(period, 9999, 0, 0, true)));
  const auto [first, second] = shadow.cell(0).others;
  EXPECT_EQ(first.site(), kSite);
  EXPECT_EQ(second.site(), kSite);
  EXPECT_NE(first.tick(), second.tick());
}

TEST(Journal, CountsABlockOnceHoweverItsReadsAreMixedWithOthers) {
  Shadow shadow(4096, true);
  const Period period = launch(10);
  Journal& journal = *shadow.journal(0, period);
  auto resumed = row(period, 900, 0, 0, false);
  resumed.is_resumed = true;
  ASSERT_TRUE(journal.add(resumed));
  for (int step = 0; step < 200; ++step) {
    ASSERT_TRUE(journal.add(row(period, 10, 0, 0, false)));
    ASSERT_TRUE(journal.add(row(period, 1000 + step, 0, 32, false)));
  }
  EXPECT_TRUE(journal.knows(row(period, 11, 0, 32, false), period.name));
  EXPECT_FALSE(journal.knows(row(period, 11, 0, 0, false), period.name));
}

TEST(Bounds, ALaterTickIsAnotherBlocks) {
  const auto bits = [](Tick tick) { return tick << Record::kTickShift; };
  const Bounds bounds{.everyone = bits(10), .own = bits(20), .block = bits(20), .warp = 0};
  const auto by_thread_0 = [](Tick tick) { return Record::of(tick, 0, kSite, Record::kAllBytes); };
  EXPECT_TRUE(bounds.precedes(by_thread_0(9), by_thread_0(21)));
  EXPECT_FALSE(bounds.precedes(by_thread_0(19), by_thread_0(21)));
  EXPECT_TRUE(bounds.precedes(by_thread_0(21), by_thread_0(21)));
  EXPECT_FALSE(bounds.precedes(by_thread_0(22), by_thread_0(21)));
}

}  // namespace
}  // namespace anywarp::check
