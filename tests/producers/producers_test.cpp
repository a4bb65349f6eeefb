// What is taken for a producer's code, and the facts that follow from it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "producers/cub.h"
#include "producers/host_code.h"
#include "producers/images.h"
#include "producers/load.h"
#include "producers/marks.h"
#include "producers/numba.h"
#include "ptx/error.h"

namespace anywarp::producers {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string kHeader = ".version 8.0\n.target sm_80\n.address_size 64\n";
const std::string kGccHeader = "// BEGIN PREAMBLE\n" + kHeader;

const ptx::Function& function_named(const ptx::Module& module, std::string_view name) {
  return module.functions[module.symbols.at(name).index];
}

std::string linked(std::initializer_list<std::string> units) {
  ImageLinker linker(80);
  for (const std::string& unit : units) linker.add(unit, "unit");
  return linker.link();
}

TEST(Gcc, OnlyItsOwnNoteIsABarrier) {
  const auto count = [](const std::string& header, const std::string& body) {
    return load(header + ".entry k() {\n" + body + "ret;\n}", "").functions[0].instructions.size();
  };
  EXPECT_EQ(count(kGccHeader, "// joining 4;\n"), 2);
  EXPECT_EQ(count(kGccHeader, "// #APP \n// joining 4;\n// #NO_APP \n"), 1);
  EXPECT_EQ(count(kHeader, "// joining 4;\n"), 1);
}

TEST(Gcc, TheRuntimeIsAUnitWithItsExportsAndNoKernel) {
  const auto trusts_helper = [](const std::string& header, const std::string& rest) {
    const std::string text = linked({header + ".func helper() {\nret;\n}\n" + rest});
    return function_named(load(text, ""), "helper").is_trusted;
  };
  const std::string barrier = ".visible .func GOMP_barrier() {\nret;\n}\n";
  EXPECT_TRUE(trusts_helper(kGccHeader, barrier));
  EXPECT_FALSE(trusts_helper(kHeader, barrier));
  EXPECT_FALSE(trusts_helper(kGccHeader, barrier + ".entry k() {\nret;\n}\n"));
  EXPECT_FALSE(trusts_helper(kGccHeader, ".extern .func GOMP_barrier();\n"));
  EXPECT_FALSE(trusts_helper(kGccHeader, ".visible .func GOMP_barrier_of_mine() {\nret;\n}\n"));
}

TEST(Gcc, NamesHaveAMeaningOnlyInItsUnits) {
  const std::string code =
      ".shared .u32 __nvptx_uni[32];\n.func f$_omp_fn$0() {\nret;\n}\n"
      ".entry k() {\n.reg .u64 %a;\nmov.u64 %a, __nvptx_uni;\n}\n";
  const ptx::Module from_gcc = load(linked({kGccHeader + code}), "");
  EXPECT_EQ(from_gcc.variables[0].role, ptx::Variable::Role::kWarpModes);
  EXPECT_TRUE(function_named(from_gcc, "f$_omp_fn$0").has_private_address);
  const ptx::Module from_user = load(kHeader + code, "");
  EXPECT_EQ(from_user.variables[0].role, ptx::Variable::Role::kData);
  EXPECT_FALSE(function_named(from_user, "f$_omp_fn$0").has_private_address);
}

TEST(Marks, LeaveTheCodeAndItsLabelsAsTheyWere) {
  const std::string mark = mark_text(kReadsAheadMark);
  const ptx::Module module =
      load(kHeader + ".file 1 \"a.cu\"\n.entry k() {\n.loc 1 5 7\nfirst: " + mark +
               "\nbra last;\n.loc 1 5 8\n" + mark_text(kTrustedMark) + "\nlast: bra first;\n}",
           "");
  const ptx::Function& kernel = module.functions[0];
  EXPECT_THAT(kernel.labels, ElementsAre(0, 1));
  ASSERT_EQ(kernel.instructions.size(), 2);
  EXPECT_TRUE(kernel.instructions[0].reads_ahead);
  EXPECT_FALSE(kernel.instructions[1].reads_ahead);
}

TEST(Marks, AnArrayForWarpsMustHoldThemAll) {
  EXPECT_THROW(
      load(kHeader + ".shared .u32 few[2];\n.entry k() {" + mark_text(kWarpModesMark, "few") + "}",
           ""),
      ptx::Error);
}

TEST(Cub, IsKnownByItsVersionedNamespace) {
  CubFunctions cub;
  EXPECT_TRUE(cub.contain("_ZN3cub17CUB_300001_SM_8001fEv"));
  EXPECT_TRUE(cub.contain("_ZZNK4mine3cub16_V_300103_SM_8001S1fEvENKUlvE_clEv"));
  EXPECT_FALSE(cub.contain("_Z1fN3cub17CUB_300001_SM_8001SE"));
  EXPECT_FALSE(cub.contain("_ZN3cub8CUB_mine1fEv"));
  EXPECT_FALSE(cub.contain("_ZN3cub99f"));
  EXPECT_FALSE(cub.contain("_ZN3cub1fEv"));
  cub.notice("_ZN3cub13UninitializedIiE5AliasEv");
  EXPECT_TRUE(cub.contain("_ZN3cub1fEv"));
  EXPECT_FALSE(cub.contain("_ZN4cube1fEv"));
}

TEST(HostCode, IsALibrarysOnlyByWhatAUserCannotSay) {
  for (const char* function :
       {"_ZNSt6vectorIiSaIiEE5clearEv", "_ZSt4moveIiEvv", "_ZNKSt8functionIFvvEEclEv",
        "_ZN6thrust23THRUST_300001_SM_800_NS1fEv", "_ZN4mine3cub16_V_300103_SM_8001fEv",
        "_ZN4cuda3std3__41fEv", "_ZZN7anywarp7runtime1fEvENK3$_0clEv", "_Z16__device_stub__kv",
        "_ZN4mine16__device_stub__kEv", "__device_stub__k"}) {
    EXPECT_TRUE(is_library_host_function(function)) << function;
  }
  for (const char* function :
       {"_ZN5mystd1fEv", "_ZN6thrust1fEv", "_ZN4cuda1fEv", "_ZN6subcub1fEv", "_ZN4mine3std1fEv",
        "_Z1fIiESt4pairIT_S1_Ev", "_ZZ4mainENK3$_0clEv", "Start", "_Z", "_Z99f", ""}) {
    EXPECT_FALSE(is_library_host_function(function)) << function;
  }
}

TEST(Cub, IsKnownInLineTablesThatNameInlinedFunctions) {
  std::string name;
  for (const char letter : std::string("_ZN3cub17CUB_300001_SM_8001fEv"))
    name += std::to_string(letter) + ",";
  const ptx::Module module =
      load(kHeader + ".file 1 \"a.cu\"\n.entry k() {\n.loc 1 1 1\nret;\n" +
               ".loc 1 2 1, function_name $name, inlined_at 1 1 1\nret;\n}\n" +
               ".section .debug_str {\n$name: .b8 " + name + "0\n}",
           "");
  EXPECT_FALSE(module.functions[0].instructions[0].reads_ahead);
  EXPECT_TRUE(module.functions[0].instructions[1].reads_ahead);
}

TEST(Numba, GetsTheGridBarrierOnlyWhereItIsMissing) {
  const std::string declaration =
      ".extern .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope);\n";
  EXPECT_THAT(linked({kHeader + declaration}), HasSubstr("%envreg1"));
  EXPECT_THAT(linked({kHeader + ".entry cudaCGSolve() { ret; }"}), Not(HasSubstr("%envreg1")));
}

TEST(Numba, OwnsOnlyItsPackage) {
  EXPECT_TRUE(numba::owns("_ZN5numba4cuda3absB2v1Ef"));
  EXPECT_FALSE(numba::owns("_ZN12numba_extras3absB2v1Ef"));
  EXPECT_FALSE(numba::owns("_ZN8__main__5numbaB2v1Ef"));
}

}  // namespace
}  // namespace anywarp::producers
