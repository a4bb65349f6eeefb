// The verifiers refuse what is broken. That they accept what is sound, every other test shows.
#include "simt/ir/verifier.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/SourceMgr.h>

#include "simt/plan/verifier.h"
#include "support/internal_error.h"

namespace anywarp::simt {
namespace {

using testing::HasSubstr;

template <class Body>
std::string complaint_of(Body body) {
  try {
    body();
  } catch (const support::InternalError& error) {
    return error.what();
  }
  return "";
}

class Verifier : public testing::Test {
 protected:
  llvm::Function& kernel_with(const std::string& body) {
    llvm::SMDiagnostic error;
    module_ = llvm::parseAssemblyString(
        "declare i32 @simt.thread()\n"
        "declare i32 @simt.barrier(i32, i32, i32, i1) convergent\n"
        "define void @kernel() {\nentry:\n" +
            body + "\n}",
        error, context_);
    if (module_ == nullptr) throw std::invalid_argument(error.getMessage().str());
    return *module_->getFunction("kernel");
  }
  std::string as_lowered(const std::string& body) {
    return complaint_of([&] { verify_lowered(kernel_with(body)); });
  }
  std::string before_widening(const std::string& body) {
    return complaint_of([&] { verify_ready_to_widen(kernel_with(body), {}); });
  }

 private:
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

const std::string kBarrier = "%b = call i32 @simt.barrier(i32 0, i32 0, i32 0, i1 0)\n";

TEST(InternalError, NamesTheKernelInHandAndAsksForAReport) {
  const auto fail = [] { support::ensure(false, "pigs fly"); };
  {
    const support::KernelInHand in_hand("saxpy");
    EXPECT_THAT(complaint_of(fail), HasSubstr("in kernel saxpy: it is not true that pigs fly"));
  }
  EXPECT_THAT(complaint_of(fail), testing::StartsWith("internal error: "));
  EXPECT_THAT(complaint_of(fail), HasSubstr("Please report it"));
}

TEST_F(Verifier, HoldsLoweringToItsContract) {
  EXPECT_EQ(as_lowered(kBarrier + "ret void"), "");
  EXPECT_THAT(as_lowered("%x = add nsw i32 1, 2\nret void"), HasSubstr("poison, at `%x = add nsw"));
  EXPECT_THAT(as_lowered("%x = freeze <2 x i32> zeroinitializer\nret void"), HasSubstr("scalars"));
  EXPECT_THAT(as_lowered("call void null()\nret void"), HasSubstr("direct"));
  EXPECT_THAT(as_lowered("br label %b\nb:\n%x = alloca i32\nret void"), HasSubstr("entry block"));
  EXPECT_THAT(as_lowered("%b = call i32 @simt.barrier(i32 9, i32 0, i32 0, i1 0)\nret void"),
              HasSubstr("BarrierOp"));
}

TEST_F(Verifier, HoldsThePassesToWhatWideningNeeds) {
  EXPECT_EQ(before_widening("br label %wait\nwait:\n" + kBarrier + "ret void"), "");
  EXPECT_THAT(before_widening(kBarrier + "ret void"), HasSubstr("a wait starts a block"));
  EXPECT_THAT(before_widening("%x = alloca i32\nret void"), HasSubstr("every local"));
  EXPECT_THAT(before_widening("br i1 0, label %a, label %b\na:\nret void\nb:\nret void"),
              HasSubstr("one exit"));
  EXPECT_THAT(before_widening("br i1 0, label %a, label %b\na:\nbr label %b\nb:\nbr label %a"),
              HasSubstr("one entry"));
  EXPECT_THAT(before_widening("br label %a\na:\nbr i1 0, label %a, label %b\nb:\nret void"),
              HasSubstr("a back edge"));
}

TEST_F(Verifier, RefusesAPlanThatMissesABarrier) {
  llvm::Function& kernel =
      kernel_with("br label %wait\nwait:\n%t = call i32 @simt.thread()\n" + kBarrier + "ret void");
  const Plan plan(kernel, {.block = {.x = 64}}, true);
  EXPECT_EQ(complaint_of([&] { verify_plan(plan); }), "");
  // The plan saw no barrier at the start of the block, and now there is one.
  llvm::Instruction& first = kernel.back().front();
  first.moveAfter(first.getNextNode());
  EXPECT_THAT(complaint_of([&] { verify_plan(plan); }), HasSubstr("a barrier is a cut"));
}

}  // namespace
}  // namespace anywarp::simt
