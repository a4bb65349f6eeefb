// A short, seeded run of the fuzzer's target on damaged PTX, which needs no libFuzzer.
#include <gtest/gtest.h>

#include <cstdint>
#include <iterator>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "ptx/error.h"
#include "ptx/parser.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace anywarp {
namespace {

constexpr const char* kSound = R"(.version 8.0
.target sm_80
.address_size 64
.file 1 "a.cu"
.global .align 4 .u32 table [ 4 ] = { 1 , 2 + 3 , 0x10 } ;
.const .align 8 .u64 pointer = generic ( table ) + 4 ;
.func ( .param .b32 result ) twice ( .param .b32 value ) {
  .reg .b32 %a ; ld.param.b32 %a , [ value ] ; shl.b32 %a , %a , 1 ;
  st.param.b32 [ result ] , %a ; ret ;
}
.visible .entry kernel ( .param .u64 out ) .maxntid 64 {
  .reg .b32 %r<4> ; .reg .b64 %d<2> ; .reg .f32 %f<2> ; .reg .pred %p ;
  .shared .align 16 .b8 tile [ 256 ] ; .local .b32 own [ 8 ] ;
  .loc 1 3 5
  ld.param.u64 %d0 , [ out ] ; mov.u32 %r0 , %tid.x ;
again : ld.shared.v2.f32 { %f0 , %f1 } , [ tile + 8 ] ; cvt.rzi.s32.f32 %r1 , %f0 ;
  shfl.sync.bfly.b32 %r2 | %p , %r1 , 1 , 31 , -1 ; atom.global.add.u32 %r3 , [ %d0 ] , %r2 ;
  { .param .b32 in ; .param .b32 got ; st.param.b32 [ in ] , %r3 ;
    call.uni ( got ) , twice , ( in ) ; ld.param.b32 %r3 , [ got ] ; }
  st.local.b32 [ own + 4 ] , %r3 ; bar.sync 0 ; setp.lt.s32 %p , %r3 , %r0 ;
  @%p bra again ; ret ;
}
)";

bool parses(const std::string& text) {
  try {
    ptx::parse(text, "mutant");
    return true;
  } catch (const ptx::Error&) {
    return false;
  }
}

TEST(Mutation, DamagedPtxGivesAnErrorOrValidIr) {
  ASSERT_TRUE(parses(kSound));
  std::istringstream stream(kSound);
  const std::vector<std::string> sound{std::istream_iterator<std::string>(stream), {}};
  std::mt19937 random(1);  // NOLINT(*-random-generator-seed): a failure must come again
  constexpr int kRounds = 10000;
  int parsed = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<std::string> words = sound;
    for (auto changes = 1 + (random() % 2); changes > 0; --changes) {
      std::string& word = words[random() % words.size()];
      if (random() % 4 != 0) {
        word = random() % 4 != 0 ? sound[random() % sound.size()] : "";
      } else if (!word.empty()) {
        word[random() % word.size()] = static_cast<char>(random());
      }
    }
    std::string text;
    for (const std::string& word : words) text += word + ' ';
    SCOPED_TRACE(text);
    ASSERT_NO_THROW(
        LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
    parsed += parses(text) ? 1 : 0;
  }
  // Otherwise only the parser's first lines, or only sound text, would have been tried.
  EXPECT_GT(parsed, kRounds / 50);
  EXPECT_LT(parsed, kRounds / 2);
}

}  // namespace
}  // namespace anywarp
