// The shape of thread IR, and the errors for bad instructions. tests/instructions checks results.
#include "lower/lower.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <string>
#include <vector>

#include "ptx/error.h"
#include "ptx/parser.h"

namespace anywarp::lower {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

/// The verified IR of a kernel with this body, which starts on line 3.
std::string lowered(const std::string& body, const std::string& declarations = "") {
  const ptx::Module module =
      ptx::parse(".version 8.0 .target sm_80 .address_size 64 " + declarations +
                     "\n.entry k(.param .u64 given) { .reg .pred p; .reg .b16 h; .reg .b32 a, b; "
                     ".reg .b64 w; .reg .f32 f;\n" +
                     body + "}",
                 "test.ptx");
  llvm::LLVMContext context;
  const auto ir = lower_kernel(context, module, "k");
  std::string text;
  llvm::raw_string_ostream out(text);
  EXPECT_FALSE(llvm::verifyModule(*ir, &llvm::errs()));
  out << *ir;
  return text;
}

TEST(Lower, ConstantShiftsAndDivisorsNeedNoGuard) {
  EXPECT_THAT(lowered("shl.b32 a, a, 3; shr.s32 a, a, 99; div.s32 a, a, 7; rem.u32 a, a, 5;"),
              AllOf(ContainsRegex("shl i32 %[0-9]+, 3"), ContainsRegex("ashr i32 %[0-9]+, 31"),
                    ContainsRegex("sdiv i32 %[0-9]+, 7"), Not(HasSubstr("select")),
                    Not(HasSubstr("icmp"))));
}

TEST(Lower, GuardsBecomeSelectsUnlessThereIsAnEffect) {
  EXPECT_THAT(lowered("@p add.s32 a, a, b;"), AllOf(HasSubstr("select"), Not(HasSubstr("br i1"))));
  EXPECT_THAT(lowered("@p ld.u32 a, [w];"), AllOf(Not(HasSubstr("select")), HasSubstr("br i1")));
}

TEST(Lower, RegistersStartAtZeroAndThoseOfOneBlockHaveNoAlloca) {
  EXPECT_THAT(lowered("st.u32 [0], a;"), HasSubstr("store i32 0, ptr %"));
  EXPECT_THAT(lowered("mov.u32 a, %tid.x; st.u32 [0], a;"), Not(HasSubstr("alloca")));
}

TEST(Lower, AccessesSayWhatIsKnownOfThem) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"ld.param.u64 w, [given];", "load i64, ptr addrspace\\(4\\)"},
      {"ld.global.nc.f32 f, [w];", "load float, ptr addrspace\\(4\\)"},
      {"st.shared.u32 [a+4], b;", "store i32 %[0-9]+, ptr addrspace\\(3\\)"},
      {".local .u32 x; st.u32 [x], b;", "store i32 %[0-9]+, ptr addrspace\\(5\\)"},
      {"ld.volatile.v2.u32 {a, b}, [w];", "load atomic volatile i64, ptr %[0-9]+ monotonic"},
      {"ld.acquire.cta.u32 a, [w];", "syncscope\\(\"singlethread\"\\) acquire"},
      {"st.release.gpu.global.u32 [w], a;", "addrspace\\(1\\) %[0-9]+ release"},
      {"atom.acq_rel.cas.b32 a, [w], a, b;", "cmpxchg .* acq_rel acquire"},
      {"red.inc.u32 [w], a;", "atomicrmw uinc_wrap .* monotonic"},
      {"membar.gl;", "fence seq_cst"},
      {"fence.cta;", "fence syncscope\\(\"singlethread\"\\) acq_rel"},
  };
  for (const auto& [body, pattern] : cases) EXPECT_THAT(lowered(body), ContainsRegex(pattern));
}

TEST(Lower, UndefinedFunctionsTrapsAndClocksAreServices) {
  EXPECT_THAT(lowered("call (w), malloc, (16); mov.u64 w, %clock64; @p trap; brkpt;",
                      ".extern .func (.param .b64 r) malloc(.param .b64 n);"),
              AllOf(HasSubstr("declare i64 @anywarp_service_malloc(i64, i32, i64)"),
                    HasSubstr("declare i64 @anywarp_service_clock(i64, i32)"),
                    ContainsRegex("@anywarp_service_trap\\(.*, i32 0\\)\n  unreachable")));
}

TEST(Lower, AnIndirectCallChoosesAmongFunctionsThatFit) {
  EXPECT_THAT(lowered("P: .callprototype _ (.param .b32 _); call w, (a), P;",
                      ".func fits(.param .b32 x) { exit; } .func wider(.param .b64 x) {} "
                      ".func unnamed(.param .b32 x) {} .global .u64 table[2] = {fits, wider};"),
              AllOf(HasSubstr("i64 16, label"), HasSubstr("define internal void @fits(i32"),
                    HasSubstr("@simt.exit()"), ContainsRegex("trap\\(.*, i32 2\\)"),
                    Not(HasSubstr("wider")), Not(HasSubstr("unnamed"))));
}

TEST(Lower, SeveralResultsPassByPointer) {
  EXPECT_THAT(lowered("call (a, f), two, (b);",
                      ".func (.reg .b32 x, .reg .f32 y) two(.reg .u32 z) { mov.b32 y, z; }"),
              HasSubstr("define internal void @two(ptr %0, ptr %1, i32 %2)"));
}

TEST(Lower, InstructionsCarryTheirSourceLines) {
  EXPECT_THAT(lowered(".loc 1 30 5\n .loc 2 10 1, function_name S, inlined_at 1 30 5\n trap;",
                      ".file 1 \"main.cu\" .file 2 \"lib.h\" .section .debug_str { S: .b8 102,0 }"),
              AllOf(ContainsRegex("DILocation\\(line: 10, column: 1, .*inlinedAt"),
                    HasSubstr("DILocation(line: 30"), HasSubstr("DISubprogram(name: \"f\"")));
}

TEST(Lower, NamesTheBadInstructionAndItsLines) {
  EXPECT_THAT([] { lowered(".loc 1 12 0\n pmevent 1;", ".file 1 \"x.cu\""); },
              ThrowsMessage<ptx::Error>(testing::StrEq(
                  "test.ptx, PTX line 4: 'pmevent': this instruction is not supported "
                  "(at x.cu:12)")));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"pmevent 1;", "'pmevent': this instruction is not supported"},
      {"elect.sync a, 1;", "this instruction is not supported"},
      {"mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16;", ".sp is not supported"},
      {"ldmatrix.sync.aligned.m8n8.x2.b16 {a}, [0];", "expected 2 registers, found 1"},
      {"cp.async.cg.shared.global [0], [0], 4;", "the size must be 16"},
      {"add.fast.s32 a, a, b;", "the modifier .fast is not supported"},
      {"add.ftz.s32 a, a, b;", "this combination"},
      {"add.rn.rz.f32 f, f, f;", "this combination"},
      {"cvt.f32.s32 f, a;", "this combination"},
      {"add.s32 a, b;", "expected 3 operands, found 2"},
      {"setp.eq.s32 p, a, b, p;", "expected 3 operands, found 4"},
      {"ld.L2::cache_hint.u32 a, [w];", "expected 3 operands, found 2"},
      {"add.s32 a, a, w;", "w is a .b64 register, where a .s32 is needed"},
      {"add.s32 a, a, f;", "f is a .f32 register"},
      {"@a ret;", "where a .pred is needed"},
      {"add.s32 a, a, 1.5;", "this constant cannot be a .s32"},
      {"add.s32 a, a, !b;", "only a predicate"},
      {"add.s32 a, a, [w];", "must be a register or a constant"},
      {"add.s32 a, a, b.b0;", "must be a register or a constant"},
      {"add.s32 1, a, b;", "a result must go to a register"},
      {"add.s32 a|p, a, b;", "a result must go to a register"},
      {"mov.u32 a, %envreg3;", "'%envreg3' is not declared"},
      {"mov.u32 c, a;", "'c' is not a declared register"},
      {"mov.b64 w, {a, a, a};", "cannot be split into 3 parts"},
      {"mov.u32 a, plain;", "this address does not fit"},
      {"ld.u32 a, w;", "expected an address"},
      {"ld.global.u32 a, [a];", "where a .u64 is needed"},
      {"ld.v4.u32 {a, b}, [w];", "expected 4 elements"},
      {"ld.v4.u64 {w, w, w, w}, [w];", "more than 128 bits"},
      {"ld.shared.u32 a, [plain];", "'plain' is in .global"},
      {"ld.u32 a, [absent];", "'absent' is declared but not defined"},
      {"st.param.u64 [given], w;", "cannot be written"},
      {"lop3.b32 a, a, a, a, b;", "must be a constant"},
      {"vadd4.u32.u32.u32 a, a.h10, b, a;", "selector does not fit"},
      {"bar.sync 16;", "from 0 to 15"},
      {"bar.sync 1, 33;", "multiple of 32"},
      {"bra nowhere;", "'nowhere' is not declared"},
      {"{ inner: } bra inner;", "'inner' is not declared"},
      {"call one, (w);", "do not match those of 'one'"},
      {"call k;", "the kernel 'k' cannot be called"},
      {"call w, (a);", "ends with a prototype"},
  };
  for (const auto& [body, message] : cases) {
    EXPECT_THAT(
        [&] {
          lowered(body,
                  ".global .u32 plain; .extern .global .u32 absent; .func one(.reg .b32 x) {}");
        },
        ThrowsMessage<ptx::Error>(AllOf(HasSubstr("PTX line 3"), HasSubstr(message))));
  }
}

}  // namespace
}  // namespace anywarp::lower
