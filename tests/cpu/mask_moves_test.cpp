// The code for AVX-512 is only read here, so this runs on any x86 CPU.
#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

#include "jit/machine.h"

namespace anywarp::jit {
namespace {

// The call makes LLVM spill both masks.
constexpr const char* kHalfOfSpilledMask = R"(
declare void @other()
define void @f(ptr %p, i16 %bits, <8 x i8> %bytes, <16 x i32> %words, ptr %q) {
  %all = bitcast i16 %bits to <16 x i1>
  %low_bits = trunc i16 %bits to i8
  %low = bitcast i8 %low_bits to <8 x i1>
  call void @other()
  call void @llvm.masked.store.v8i8.p0(<8 x i8> %bytes, ptr align 1 %p, <8 x i1> %low)
  call void @llvm.masked.store.v16i32.p0(<16 x i32> %words, ptr align 1 %q, <16 x i1> %all)
  ret void
})";

TEST(MaskMoves, ClearTheHighBitsOfASpilledMask) {
  if (!Machine::host().code_generator()->getTargetTriple().isX86()) GTEST_SKIP();
  const auto generator = Machine{.cpu = "skylake-avx512", .features = "+avx512f"}.code_generator();
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(kHalfOfSpilledMask, error, context);
  ASSERT_NE(module, nullptr) << error.getMessage().str();
  llvm::SmallString<0> assembly;
  llvm::raw_svector_ostream stream(assembly);
  llvm::legacy::PassManager passes;
  ASSERT_FALSE(
      generator->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile));
  passes.run(*module);
  EXPECT_THAT(std::string(assembly), testing::HasSubstr("korb"));
}

}  // namespace
}  // namespace anywarp::jit
