// The expected values are what NVIDIA's assembler demands.
#include "ptx/requirements.h"

#include <gtest/gtest.h>

#include <string>

namespace anywarp::ptx {
namespace {

TEST(Requirements, InstructionsAskForTheirVersionAndArchitecture) {
  struct Case {
    const char* text;
    unsigned version;
    bool needs_sm80;
  };
  for (const auto& [text, version, needs_sm80] : {
           Case{"add.f16 a, b, c; ld.global.L2::128B.u32 a, [b];", 80, false},
           Case{"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 a;", 80, false},
           Case{"call discard, (mbarrier); // redux.sync.add.s32", 80, false},
           Case{"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 a;", 80, true},
           Case{"@p redux.sync.add.s32 a, b, -1;", 80, true},
           Case{"max.ftz.f16x2 a, b, c;", 80, true},
           Case{"cvt.rn.f16x2.f32 a, b, c;", 80, true},
           Case{"cvt.rn.satfinite.f16.f32 a, b;", 81, false},
           Case{"cvt.rn.relu.satfinite.bf16x2.f32 a, b, c;", 81, true},
           Case{"ld.mmio.relaxed.sys.u32 a, [b];", 82, false},
           Case{"{ .reg .b128 wide; }", 83, false},
           Case{"mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 a;", 85,
                true},
           Case{"cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes a;", 86, true},
           Case{"cp.async.bulk.global.shared::cta.bulk_group a;", 80, true},
           Case{"max.f32 a, b, c, d;", 88, false},
           Case{"ld.mmio.relaxed.sys.u32 a, [b]; \"never closed", 82, false},
       }) {
    const Requirements found = requirements_of(text);
    EXPECT_EQ(found.version, version) << text;
    EXPECT_EQ(found.needs_sm80, needs_sm80) << text;
  }
}

TEST(Requirements, NoticeBfloat16Arithmetic) {
  EXPECT_TRUE(requirements_of("fma.rn.bf16 a, b, c, d;").has_bfloat16_fma);
  EXPECT_TRUE(requirements_of("fma.rn.bf16x2 a, b, c, d;").has_bfloat16_fma);
  EXPECT_FALSE(requirements_of("cvt.rn.bf16.f32 a, b; // fma.rn.bf16").has_bfloat16_fma);
}

TEST(Requirements, LargeParametersAskForVersion81) {
  const auto version_with = [](int bytes) {
    return requirements_of(".entry k(.param .u8 a, .param .align 16 .b8 b[" +
                           std::to_string(bytes) + "], .param .u64 .ptr .align 1 c) {}")
        .version;
  };
  EXPECT_EQ(version_with(4328), 80);
  EXPECT_EQ(version_with(4329), 81);
}

}  // namespace
}  // namespace anywarp::ptx
