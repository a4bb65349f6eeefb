// Lowering tests the alignment of every access, and nearly all those tests are needless:
//
//     for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = in[i] + in[i + 1] + tile[i];
//
// Only what is left of an address modulo the access's size matters (see remainders.h). For `tile`
// that is zero, so its test goes. Both reads of `in` leave `in` itself, so the second test goes.
// The two that remain test an argument, once, before the loop. Tuned code knows how its arguments
// are aligned, and has no test at all.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "simt/ir/operations.h"
#include "simt/thread/passes.h"
#include "simt/thread/remainders.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

struct AlignmentTest {
  CallInst* call;
  unsigned bits;  ///< that must be zero
  Remainder remainder;
};

/// Each comes after those that dominate it.
std::vector<AlignmentTest> find_alignment_tests(Function& function, const DominatorTree& dominators,
                                                const abi::LaunchFacts& facts) {
  Remainders remainders(dominators, facts);
  std::vector<AlignmentTest> tests;
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    for (Instruction& call : *block) {
      if (!is_call_to(call, abi::kRequireAligned)) continue;
      const unsigned bits = cast<ConstantInt>(call.getOperand(0))->getValue().logBase2();
      tests.push_back({cast<CallInst>(&call), bits, remainders.of(call.getOperand(1), bits)});
    }
  }
  return tests;
}

/// Erases the needless ones, and adds their addresses to `unused`.
void drop_needless(std::vector<AlignmentTest>& tests, const DominatorTree& dominators,
                   SmallVectorImpl<WeakTrackingVH>& unused) {
  // Looking no further back keeps the time linear.
  constexpr std::size_t kMostCompared = 64;
  std::vector<AlignmentTest> kept;
  for (const AlignmentTest& test : tests) {
    const auto implies_it = [&](const AlignmentTest& earlier) {
      Remainder narrowed;
      narrowed.add(earlier.remainder, 1, test.bits);
      return earlier.bits >= test.bits && narrowed == test.remainder &&
             dominators.dominates(earlier.call, test.call);
    };
    if (test.remainder.is_zero() || any_of(ArrayRef(kept).take_back(kMostCompared), implies_it)) {
      unused.emplace_back(test.call->getArgOperand(1));
      test.call->eraseFromParent();
    } else {
      kept.push_back(test);
    }
  }
  tests = std::move(kept);
}

/// A test leaves a loop only if every thread that enters the loop would make it.
void hoist_test(const AlignmentTest& test, const DominatorTree& dominators, const LoopInfo& loops) {
  for (const Loop* loop = loops[test.call->getParent()]; loop != nullptr;
       loop = loop->getParentLoop()) {
    SmallVector<BasicBlock*> ends;
    loop->getExitingBlocks(ends);
    loop->getLoopLatches(ends);
    const auto comes_first = [&](const BasicBlock* end) {
      return dominators.dominates(test.call->getParent(), end);
    };
    const auto is_invariant = [&](const Remainder::Term& term) {
      return loop->isLoopInvariant(term.value);
    };
    if (loop->getLoopPreheader() == nullptr || !all_of(ends, comes_first) ||
        !all_of(test.remainder.terms, is_invariant))
      return;
    test.call->moveBefore(loop->getLoopPreheader()->getTerminator()->getIterator());
  }
}

/// In 32 bits, of which a vector holds twice as many as of addresses.
Value* write_remainder(const AlignmentTest& test) {
  IRBuilder<> builder(test.call);
  Value* sum = nullptr;
  const auto add = [&](Value* term) { sum = sum == nullptr ? term : builder.CreateAdd(sum, term); };
  for (auto [value, factor] : test.remainder.terms) {
    if (value->getType()->isPointerTy())
      value = builder.CreatePtrToInt(value, builder.getInt64Ty());
    value = builder.CreateZExtOrTrunc(value, builder.getInt32Ty());
    add(factor == 1 ? value : builder.CreateMul(value, builder.getInt32(factor)));
  }
  if (test.remainder.constant != 0) add(builder.getInt32(test.remainder.constant));
  return sum;
}

}  // namespace

void drop_alignment_tests(Function& function, const abi::LaunchFacts& facts) {
  const DominatorTree dominators(function);
  std::vector<AlignmentTest> tests = find_alignment_tests(function, dominators, facts);
  SmallVector<WeakTrackingVH> unused;
  drop_needless(tests, dominators, unused);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
}

void reduce_alignment_tests(Function& function, const abi::LaunchFacts& facts) {
  const DominatorTree dominators(function);
  std::vector<AlignmentTest> tests = find_alignment_tests(function, dominators, facts);
  if (tests.empty()) return;
  const LoopInfo loops(dominators);
  for (const AlignmentTest& test : tests) hoist_test(test, dominators, loops);
  SmallVector<WeakTrackingVH> unused;
  drop_needless(tests, dominators, unused);
  for (const AlignmentTest& test : tests) {
    unused.emplace_back(test.call->getArgOperand(1));
    test.call->setArgOperand(1, write_remainder(test));
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
  // A term may come from inside a loop that has ended.
  for (Loop* loop : loops) formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

}  // namespace anywarp::simt
