// What the kernel cache tells apart, and what it does with a kernel that cannot be compiled.
#include <gtest/gtest.h>

#include <set>
#include <thread>

#include "cpu/kernel/services.h"
#include "jit/cache_key.h"
#include "jit/kernel_cache.h"
#include "ptx/error.h"
#include "ptx/parser.h"

namespace anywarp::jit {
namespace {

constexpr const char* kTwoKernels = R"(.version 8.0
.target sm_80
.address_size 64
.extern .func missing();
.visible .entry good() { ret; }
.visible .entry bad() { call missing; ret; }
)";

TEST(KernelCache, HasAKeyForAllThatShapesCode) {
  ptx::Module module = ptx::parse(kTwoKernels, "test");
  std::set<support::Hash> keys;
  const auto is_new = [&](const Options& options, const Specialization& specialization = {},
                          const char* kernel = "good") {
    return keys.insert(kernel_key(module_key(module, options), kernel, specialization)).second;
  };
  EXPECT_TRUE(is_new({}));
  EXPECT_FALSE(is_new({.dump_folder = "dump"}));
  EXPECT_TRUE(is_new({.width = 8}));
  EXPECT_TRUE(is_new({.analyses = false}));
  EXPECT_TRUE(is_new({.verify = true}));
  EXPECT_TRUE(is_new({.tool = abi::Tool::kCheck}));
  EXPECT_TRUE(is_new({.seed = 1}));
  EXPECT_TRUE(is_new({}, {.block = {.y = 2}}));
  EXPECT_TRUE(is_new({}, {.stack_bytes = 16}));
  EXPECT_TRUE(is_new({}, {.textures = {.elsewhere = {abi::TextureKind{}}}}));
  EXPECT_TRUE(is_new({}, {}, "bad"));
  module.variable_gap = 64;
  EXPECT_TRUE(is_new({}));
}

TEST(KernelCache, GivesEveryThreadTheErrorAndKeepsOnlyGoodCode) {
  const auto module = std::make_shared<const ptx::Module>(ptx::parse(kTwoKernels, "test"));
  const ptx::Function& good = *module->find_kernel("good");
  const ptx::Function& bad = *module->find_kernel("bad");
  KernelCache program(module, cpu::services(), {});

  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads)
    thread = std::thread([&] { EXPECT_THROW(program.kernel(bad, {}), ptx::Error); });
  for (std::thread& thread : threads) thread.join();
  EXPECT_THROW(program.kernel(bad, {}), ptx::Error);
  EXPECT_EQ(program.finished_kernel(bad, {}), nullptr);

  EXPECT_EQ(program.finished_kernel(good, {}), nullptr);
  const KernelCode& code = program.kernel(good, {});
  EXPECT_EQ(program.finished_kernel(good, {}), &code);
  EXPECT_EQ(&program.kernel(good, {}), &code);
}

}  // namespace
}  // namespace anywarp::jit
