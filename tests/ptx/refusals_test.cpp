// NVIDIA's assembler accepts and refuses the same.
#include "ptx/refusals.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "ptx/error.h"
#include "ptx/parser.h"

namespace anywarp::ptx {
namespace {

std::string module_around(const std::string& body, const std::string& target) {
  return ".version 9.0 .target sm_" + target +
         " .address_size 64 .entry k() { .reg .pred p; .reg .b16 h; .reg .b32 r; .reg .b64 l;"
         " .reg .f32 f; .shared .b8 s[16];\n" +
         body + "\n}";
}

std::string refusals_in(const std::string& text, Target machine = {.number = 80}) {
  std::string messages;
  for (const Refusal& refusal : refusals_of(text, machine)) messages += refusal.message + "\n";
  return messages;
}

TEST(Refusals, AnInstructionNeedsItsTarget) {
  struct Case {
    const char* body;
    const char* lacking;
    const char* having;
  };
  for (const auto& [body, lacking, having] : std::initializer_list<Case>{
           {"add.f16 h, h, h;", "52", "53"},
           {"atom.add.f64 l, [l], l;", "53", "60"},
           {"nanosleep.u32 r;", "61", "70"},
           {"tanh.approx.f32 f, f;", "70", "75"},
           {"redux.sync.add.u32 r, r, -1;", "75", "80"},
           {"min.NaN.f32 f, f, f;", "75", "80"},
           {"max.xorsign.abs.f32 f, f, f;", "80", "86"},
           {"cvt.rn.satfinite.e4m3x2.f32 h, f, f;", "86", "89"},
           {"add.bf16 h, h, h;", "89", "90"},
           {"mov.u32 r, %clusterid.x;", "89", "90"},
           {"mbarrier.arrive.shared.b64 l, [r], 2;", "89", "90"},
           {"atom.global.add.v2.f32 {f, f}, [l], {f, f};", "89", "90"},
           {"wgmma.fence.sync.aligned;", "90", "90a"},
           {"wgmma.fence.sync.aligned;", "100a", "90a"},
           {"max.f32 f, f, f, f;", "90", "100"},
           {"tcgen05.fence::before_thread_sync;", "120a", "100f"},
           {"shfl.down.b32 r, r, 1, 31;", "70", "60"},
           {"vote.ballot.b32 r, p;", "80", "60"},
       }) {
    EXPECT_THAT(refusals_in(module_around(body, lacking)), testing::HasSubstr("it needs")) << body;
    EXPECT_EQ(refusals_in(module_around(body, having)), "");
  }
}

TEST(Refusals, MistakesAreNamed) {
  for (const auto& [body, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"frobnicate.u32 r;", "no such instruction"},
           {"ld.global.fast.u32 r, [l];", "no modifier or type .fast"},
           {"mbarrier.start.b64 [l];", "no modifier or type .start"},
           {"mul.s32 r, r, r;", "is missing"},
           {"cvt.s32.f32 r, f;", "is missing"},
           {"add.s32 r, r r;", "expected ';'"},
           {"add.s32 r, r;", "expected 3 operands, found 2"},
           {"setp.eq.and.s32 p, r, r;", "expected 4 operands, found 3"},
           {"add.s64 l, l, r;", "operand 3 is a .b32 register, where a .s64"},
           {"add.s32 r, r, f;", "operand 3 is a .f32 register"},
           {"add.f32 f, f, 1;", "is an integer"},
           {"add.s32 1, r, r;", "must be a register"},
           {"add.s32 r, %tid.x, 1;", "special register"},
           {"mov.u32 r, %lane;", "'%lane' is not declared"},
           {"bra nowhere;", "'nowhere' is not declared"},
           {"@r exit;", "the guard"},
           {"again: again: exit;", "defined twice"},
           {".reg .b32 r;", "declared twice"},
           {"ld.global.u32 r, [r];", "one of 64 bits"},
           {"ld.global.u32 r, l;", "in brackets"},
           {"ld.global.v4.u32 {r, r}, [l];", "needs 4 elements"},
           {"mov.b64 l, {h, h};", "do not add up"},
           {"ldmatrix.sync.aligned.m8n8.x4.b16 {r, r}, [l];", "needs 4 elements"},
           {"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {f,f,f,f}, {r,r}, {r,r}, {f,f,f,f};",
            "operand 2 needs 4 elements"},
           {"bar.sync 16;", "from 0 to 15"},
           {"bar.sync 1, 48;", "multiple of 32"},
           {"cp.async.ca.shared.global [r], [l], 12;", "4, 8 or 16"},
           {"cp.async.cg.shared.global [r], [l], 8;", "is 16"},
           {"cp.async.wait_group r;", "integer constant"},
           {"bfe.u32 r, r, 256, 1;", "from 0 to 255"},
           {"{ exit; };", "ends no statement"},
           {"ld.global.u32 r, [l-4];", "'base+-4'"},
           {"mov.u64 l, {r, r};", "needs .b64"},
           {"mov.u32 r, %globaltimer;", "has 64 bits"},
           {"mov.u64 l, %tid.x;", "has 32 bits"},
       }) {
    EXPECT_THAT(refusals_in(module_around(body, "80")), testing::HasSubstr(message)) << body;
  }
}

TEST(Refusals, RareButValidCodePasses) {
  for (const char* body : {
           "ld.u8 r, [l+-4]; st.shared.u8 [s+1], l; cvt.u16.u8 r, r;",
           "mov.b32 {h, _}, r; mov.b32 f, r; mov.u32 r, s; mov.u32 r, WARP_SZ;",
           "shfl.sync.up.b32 f|p, f, 1, 0, -1; bar.warp.sync -1; bar.red.or.pred p, 0, !p;",
           "{ again: @!p bra again; } { again: .reg .b64 r; }",
           "cp.async.bulk.shared::cluster .global\n.mbarrier::complete_tx::bytes [r], [l], r, [r];",
           "lop3.b32 r, r, r, r, ~0xf0; mbarrier.init.b64 [l], 0; @%is_explicit_cluster exit;",
           "mov.u16 h, %tid.x; mov.u32 r, %gridid; mov.u64 l, %gridid; mov.u64 l, %pm0_64;",
           // The parser takes none of these.
           "vmad.s32.s32.s32 r, -r, r, r;",
           ".shared .align 2048 .b8 tile[2048];",
           "ld.global.u32 r, [l].unified;",
       }) {
    EXPECT_EQ(refusals_in(module_around(body, "90")), "");
  }
}

TEST(Refusals, MemoryHasLimits) {
  const std::string large = module_around(".shared .b8 t[49153]; mov.u32 r, t;", "90a");
  EXPECT_THAT(refusals_in(large), testing::HasSubstr("49153 bytes of static shared memory"));
  EXPECT_EQ(refusals_in(large, {.number = 90, .suffix = "a"}), "");
  const std::string empty = module_around("", "80");
  EXPECT_EQ(refusals_in(empty + ".entry big(.param .b8 a[32764]) {}"), "");
  EXPECT_THAT(refusals_in(empty + ".entry big(.param .b8 a[32765]) {}"),
              testing::HasSubstr("bytes of parameters"));
}

TEST(Refusals, AModuleThatLoadsIsWithinItsTarget) {
  const auto load = [](const std::string& text) { check_target(parse(text, "m"), {.number = 80}); };
  const std::string lines = ".file 1 \"a.cu\"";
  EXPECT_NO_THROW(load(module_around("cp.async.wait_all;", "80")));
  EXPECT_THROW(load(module_around("cp.async.wait_all;", "75") + lines), Error);
  EXPECT_THROW(load(module_around("vote.ballot.b32 r, p;", "80") + lines), Error);
  EXPECT_THROW(load(module_around("griddepcontrol.wait;", "80")), Error);
  EXPECT_NO_THROW(load(module_around("griddepcontrol.wait;", "80") + lines));
}

}  // namespace
}  // namespace anywarp::ptx
