// How the scheduler ends a task's work.
#include "cpu/schedule/scheduler.h"

#include <gtest/gtest.h>

#include <thread>

namespace anywarp::cpu {
namespace {

struct Fate {
  int runs = 0;
  bool ended_before_its_stream = false;
};

/// Its destructor takes the scheduler's lock, and so would hang under it.
class Asking final : public Work {
 public:
  Asking(Scheduler& scheduler, const Stream& stream, int steps, Fate& fate)
      : scheduler_(scheduler), stream_(stream), steps_(steps), fate_(fate) {}
  Asking(const Asking&) = delete;
  Asking& operator=(const Asking&) = delete;
  ~Asking() override { fate_.ended_before_its_stream = !scheduler_.is_idle(stream_); }

  [[nodiscard]] std::uint64_t demand() const override { return steps_ > 0 ? 1 : 0; }
  Slice run(Multiprocessor& /*multiprocessor*/, const TaskPtr& /*task*/) noexcept override {
    --steps_;
    ++fate_.runs;
    return Slice::kProgressed;
  }

 private:
  Scheduler& scheduler_;
  const Stream& stream_;
  std::atomic<int> steps_;
  Fate& fate_;
};

TEST(Scheduler, DestroysWorkWithoutItsLockWhetherOrNotItHasRun) {
  static Scheduler& scheduler = *new Scheduler(1, 1);
  const auto stream = std::make_shared<Stream>();
  for (const int steps : {0, 1, 3}) {
    Fate fate;
    const TaskPtr task = make_task(std::make_shared<Asking>(scheduler, *stream, steps, fate));
    scheduler.submit(stream, task);
    scheduler.wait(*stream);
    EXPECT_EQ(fate.runs, steps);
    EXPECT_TRUE(fate.ended_before_its_stream);
  }
}

/// Expects to need one thread, but ends only when `threads` of them are in it together.
class Underestimated final : public Work {
 public:
  explicit Underestimated(int threads) : missing_(threads) {}

  [[nodiscard]] std::uint64_t demand() const override { return std::max(missing_.load(), 0); }
  unsigned plan_crew() override { return 1; }
  Slice run(Multiprocessor& /*multiprocessor*/, const TaskPtr& /*task*/) noexcept override {
    --missing_;
    while (missing_ > 0) std::this_thread::yield();
    return Slice::kProgressed;
  }

 private:
  std::atomic<int> missing_;
};

TEST(Scheduler, SendsMoreThreadsToWorkThatOutlastsItsPlan) {
  static Scheduler& scheduler = *new Scheduler(4, 4);
  const auto stream = std::make_shared<Stream>();
  for (int round = 0; round < 60; ++round) {
    // The workers are asleep in some rounds, and spinning in the others.
    if (round % 3 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const auto work = std::make_shared<Underestimated>(2 + (round % 5 % 3));
    const TaskPtr task = make_task(work);
    scheduler.submit(stream, task);
    while (round % 2 == 0 && !task->done) std::this_thread::yield();
    scheduler.wait(*stream);
    EXPECT_EQ(work->demand(), 0);
  }
}

}  // namespace
}  // namespace anywarp::cpu
