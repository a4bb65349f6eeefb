// What becomes of a fault in anywarp itself while a grid runs.
#include "cpu/schedule/grid.h"

#include <gtest/gtest.h>

#include "support/internal_error.h"

namespace anywarp::cpu {
namespace {

class BrokenGrid final : public Grid {
 public:
  BrokenGrid(Function& function, void (*fault)())
      : Grid(function, {}, function.tiers({})), fault_(fault) {}

  [[nodiscard]] std::uint64_t demand() const override { return 1; }

 private:
  Slice run_blocks(Multiprocessor& /*multiprocessor*/) override {
    fault_();
    return Slice::kProgressed;
  }

  void (*fault_)();
};

void run_broken_grid(void (*fault)()) {
  Machine machine;
  const auto stream = std::make_shared<Stream>(Stream::Kind::kLegacy);
  const auto module = std::make_shared<Module>(
      Device::create(machine, 0, *stream),
      ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry unlucky() { ret; }\n");
  const TaskPtr task =
      make_task(std::make_shared<BrokenGrid>(*module->find_function("unlucky"), fault));
  machine.scheduler.submit(stream, task);
  machine.scheduler.wait(task);
}

TEST(Grid, NamesItsKernelInAnInternalError) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(run_broken_grid([] { support::ensure(false, "all is well"); }),
               "anywarp: internal error in kernel unlucky: it is not true that all is well");
  EXPECT_DEATH(run_broken_grid([] { throw std::out_of_range("no such entry"); }),
               "anywarp: internal error in kernel unlucky: no such entry");
}

}  // namespace
}  // namespace anywarp::cpu
