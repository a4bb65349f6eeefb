// An ordinary store first reads its cache line from memory, so filling a large array moves it
// twice. A streaming store does not, but it leaves nothing in the cache, and it is not ordered with
// other stores until the worker's next fence. So it is for arrays that the kernel only writes, that
// no cache could hold, in kernels whose threads do not signal each other.
#include <llvm/IR/InstIterator.h>

#include <set>

#include "simt/ir/operations.h"
#include "simt/tune/overlap.h"
#include "simt/tune/passes.h"

namespace anywarp::simt {

using namespace llvm;

void mark_streaming_stores(Function& kernel, const Target& target, const abi::LaunchFacts& facts) {
  const auto may_signal = [](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call == nullptr)
      return instruction.isAtomic() &&
             (isa<FenceInst>(instruction) || memory_of(instruction) != Memory::kShared);
    const Function& callee = *call->getCalledFunction();
    return !callee.isDeclaration() || callee.getName().starts_with(abi::kServicePrefix);
  };
  // Ranges that come from several launches may be far wider than any one of them.
  const bool is_exact = all_of(facts.grid, std::mem_fn(&abi::Interval::is_single));
  if (!is_exact || any_of(instructions(kernel), may_signal)) return;

  Ranges ranges(kernel);
  ScalarEvolution& evolution = ranges.evolution();
  std::set<unsigned> read;
  std::vector<std::pair<Instruction*, unsigned>> large_stores;
  for (Instruction& access : instructions(kernel)) {
    if (!isa<LoadInst, StoreInst>(access) || memory_of(access) != Memory::kGlobal) continue;
    Value* base = Displaced::of_pointer(address_of(access)).base;
    if (base == nullptr) continue;
    const auto pointers = pointers_in(evolution.getSCEV(base), facts);
    if (isa<LoadInst>(access)) {
      for (const PointerArgument& pointer : pointers) read.insert(pointer.facts.offset);
    } else if (pointers.size() == 1 && pointers[0].facts.clearance != 0) {
      const ConstantRange reach = evolution.getSignedRange(
          evolution.getMinusSCEV(evolution.getSCEV(base), pointers[0].value));
      // An index of which nothing is known reaches 2^32 elements, and says nothing of the array.
      if (reach.isSizeLargerThan(target.cpu.cached_bytes) &&
          !reach.isSizeLargerThan(access_size(access) << 30))
        large_stores.emplace_back(&access, pointers[0].facts.offset);
    }
  }
  LLVMContext& context = kernel.getContext();
  MDNode* mark =
      MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1)));
  for (const auto& [store, pointer] : large_stores) {
    if (!read.contains(pointer)) store->setMetadata(LLVMContext::MD_nontemporal, mark);
  }
}

}  // namespace anywarp::simt
