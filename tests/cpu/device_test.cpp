// The parts of the CPU device that the runtime API does not show.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <set>
#include <thread>

#include "cpu/error.h"
#include "cpu/kernel/console.h"
#include "cpu/memory/memory.h"
#include "cpu/memory/range_allocator.h"
#include "cpu/schedule/scheduler.h"

namespace anywarp::cpu {
namespace {

TEST(RangeAllocator, JoinsWhatIsReturnedInAnyOrder) {
  std::vector<std::byte> arena(4096);
  RangeAllocator ranges;
  ranges.give(arena.data(), arena.size());
  std::minstd_rand random(1);
  std::vector<std::pair<std::byte*, std::size_t>> taken;
  for (std::size_t bytes = 1; std::byte* start = ranges.take(bytes); bytes = 1 + random() % 40) {
    EXPECT_TRUE(taken.empty() || start == taken.back().first + taken.back().second);
    taken.emplace_back(start, bytes);
  }
  std::ranges::shuffle(taken, random);
  for (const auto& [start, bytes] : taken) ranges.give(start, bytes);
  EXPECT_EQ(ranges.take(arena.size()), arena.data());
  EXPECT_EQ(ranges.take(1), nullptr);
}

constexpr std::size_t kMiB = std::size_t{1} << 20;

/// A machine whose free memory, and whose pages in the devices' hands, the test sets.
struct FakeSystem {
  explicit FakeSystem(std::size_t total, unsigned devices = 1)
      : free(total), budget(devices, {total, [this] { return free; }, [this] { return held; }}) {}

  std::size_t free;
  std::size_t held = 0;
  MemoryBudget budget;
};

TEST(MemoryBudget, IgnoresSmallMovesOfOtherProcesses) {
  FakeSystem system(1000 * kMiB);
  system.budget.take(0, 300 * kMiB);
  system.free = 650 * kMiB;
  EXPECT_EQ(system.budget.available(0), 700 * kMiB);
  system.budget.give_back(0, 300 * kMiB);
  system.free = 950 * kMiB;
  EXPECT_EQ(system.budget.available(0), 1000 * kMiB);
}

TEST(MemoryBudget, FollowsLargeMovesInBothDirections) {
  FakeSystem system(1000 * kMiB);
  system.budget.take(0, 100 * kMiB);
  system.held = 60 * kMiB;
  system.free = 240 * kMiB;
  EXPECT_EQ(system.budget.available(0), 200 * kMiB);
  system.free = 840 * kMiB;
  EXPECT_EQ(system.budget.available(0), 800 * kMiB);
}

TEST(MemoryBudget, AsksTheSystemBeforeItRefusesOrGrantsMuch) {
  FakeSystem system(1000 * kMiB);
  system.free = 100 * kMiB;
  EXPECT_THROW(system.budget.take(0, 200 * kMiB), Error);
  system.budget.take(0, 80 * kMiB);
  EXPECT_THROW(system.budget.take(0, 30 * kMiB), Error);  // the 80 may yet be touched
  system.free = 900 * kMiB;
  system.budget.take(0, 800 * kMiB);
  EXPECT_EQ(system.budget.available(0), 20 * kMiB);
}

TEST(MemoryBudget, GivesEachDeviceItsOwnShare) {
  FakeSystem system(1000 * kMiB, 2);
  system.budget.take(0, 500 * kMiB);
  EXPECT_THROW(system.budget.take(0, 1), Error);
  EXPECT_EQ(system.budget.available(1), 500 * kMiB);
}

TEST(Memory, CountsOnlyTouchedPagesAsHeld) {
  FakeSystem system(1024 * kMiB);
  Memory memory(system.budget, 0);
  std::byte* start = memory.allocate(64 * kMiB, MemoryKind::kDevice);
  EXPECT_EQ(memory.shed_and_count(), 0);
  std::memset(start, 1, 64 * kMiB);
  EXPECT_EQ(memory.shed_and_count(), 64 * kMiB);
}

TEST(Memory, BuffersOfOneSizeStartInDifferentCacheSets) {
  for (const std::size_t bytes : {std::size_t{1} << 16, std::size_t{1} << 23}) {
    FakeSystem system(1024 * kMiB);
    Memory memory(system.budget, 0);
    std::set<std::uintptr_t> offsets;
    for (int i = 0; i < 8; ++i) {
      offsets.insert(reinterpret_cast<std::uintptr_t>(memory.allocate(bytes, MemoryKind::kDevice)) %
                     4096);
    }
    EXPECT_EQ(offsets.size(), 8);
  }
}

TEST(Memory, CountsWhatIsFreed) {
  FakeSystem system(1000);
  Memory memory(system.budget, 0);
  std::byte* first = memory.allocate(600, MemoryKind::kDevice);
  EXPECT_THROW(memory.allocate(600, MemoryKind::kDevice), Error);
  EXPECT_TRUE(memory.find(first + 599).has_value());
  EXPECT_FALSE(memory.find(first + 600).has_value());
  memory.release(first);
  EXPECT_NE(memory.allocate(1000, MemoryKind::kDevice), nullptr);
}

template <class Arguments>
std::string printed(const char* format, const Arguments& arguments) {
  std::string text;
  format_device_printf(text, format, reinterpret_cast<const std::byte*>(&arguments));
  return text;
}

TEST(DevicePrintf, AlignsArgumentsAndShowsWhatItCannotConvert) {
  const struct {
    int width = -4;
    int precision = -1;
    int number = 300;
    double real = 0.5;
    int letter = 'x';
    std::size_t size = std::size_t{1} << 32;
  } arguments;
  EXPECT_EQ(printed("%*.*hhd|%a|%c|%zu", arguments), "44  |0x1p-1|x|4294967296");
  EXPECT_EQ(printed("%n %y 100%", 0), "%n %y 100%");
}

/// Calls `body` once for each of its items.
class Items final : public Work {
 public:
  Items(std::uint64_t count, std::function<void(Multiprocessor&)> body)
      : count_(count), body_(std::move(body)) {}

  [[nodiscard]] std::uint64_t demand() const override {
    return count_ - std::min(count_, next_.load());
  }
  Slice run(Multiprocessor& multiprocessor, const TaskPtr& /*task*/) noexcept override {
    if (next_++ < count_) body_(multiprocessor);
    return Slice::kProgressed;
  }

 private:
  const std::uint64_t count_;
  const std::function<void(Multiprocessor&)> body_;
  std::atomic<std::uint64_t> next_ = 0;
};

TaskPtr items(std::uint64_t count, std::function<void(Multiprocessor&)> body) {
  return make_task(std::make_shared<Items>(count, std::move(body)));
}

TEST(Scheduler, FillsEveryMultiprocessorWhetherOrNotTheHostWaits) {
  for (const unsigned multiprocessors : {1, 2, 5}) {
    Scheduler& scheduler = *new Scheduler(multiprocessors, 2);
    for (int round = 0; round < 40; ++round) {
      std::atomic<unsigned> present = 0;
      const TaskPtr meeting = items(multiprocessors, [&](Multiprocessor& /*multiprocessor*/) {
        for (++present; present < multiprocessors;) std::this_thread::yield();
      });
      scheduler.submit(std::make_shared<Stream>(), meeting);
      if (round % 2 == 0) scheduler.wait(meeting);
      while (!meeting->done) std::this_thread::yield();
      EXPECT_EQ(present, multiprocessors);
      if (round % 4 < 2) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

TEST(Scheduler, RunsTheMostUrgentStreamFirst) {
  Scheduler& scheduler = *new Scheduler(1, 2);
  std::atomic<int> stage = 0;
  scheduler.submit(std::make_shared<Stream>(), items(1, [&](Multiprocessor& /*multiprocessor*/) {
                     for (stage = 1; stage != 2;) std::this_thread::yield();
                   }));
  while (stage != 1) std::this_thread::yield();
  std::vector<int> order;
  for (const int priority : {0, -2, -1}) {
    scheduler.submit(std::make_shared<Stream>(Stream::Kind::kBlocking, priority),
                     items(1, [&order, priority](Multiprocessor& /*multiprocessor*/) {
                       order.push_back(priority);
                     }));
  }
  stage = 2;
  scheduler.wait_for_all();
  EXPECT_EQ(order, (std::vector{-2, -1, 0}));
}

TEST(Scheduler, KeepsStreamOrderAndOneThreadToAMultiprocessorUnderLoad) {
  constexpr unsigned kMultiprocessors = 3;
  Scheduler& scheduler = *new Scheduler(kMultiprocessors, 4);
  const auto legacy = std::make_shared<Stream>(Stream::Kind::kLegacy);
  std::array<std::uint64_t, kMultiprocessors> by_multiprocessor{};
  std::atomic<std::uint64_t> total = 0;
  const auto feed = [&](unsigned seed) {
    std::minstd_rand random(seed);
    const StreamPtr stream =
        seed == 1 ? legacy : std::make_shared<Stream>(Stream::Kind(1 + seed % 2), 0, legacy.get());
    std::atomic<std::uint64_t> ran = 0;
    std::uint64_t submitted = 0;
    for (int i = 0; i < 2000; ++i) {
      const std::uint64_t count = 1 + random() % 6;
      const TaskPtr task =
          items(count, [&, count, before = submitted](Multiprocessor& multiprocessor) {
            ++by_multiprocessor[multiprocessor.index];
            EXPECT_LT(ran++ - before, count);
          });
      scheduler.submit(stream, task);
      submitted += count;
      if (random() % 8 == 0) scheduler.wait(task);
      if (random() % 64 == 0) scheduler.wait_for_all();
    }
    scheduler.wait(*stream);
    EXPECT_EQ(ran, submitted);
    total += submitted;
  };
  std::array<std::thread, 4> threads;
  for (unsigned i = 0; i < threads.size(); ++i) threads[i] = std::thread(feed, i + 1);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(by_multiprocessor[0] + by_multiprocessor[1] + by_multiprocessor[2], total);
}

}  // namespace
}  // namespace anywarp::cpu
