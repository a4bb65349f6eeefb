// Estimates how many registers a GPU's assembler would give each thread of a kernel.
//
// That is the most 32-bit words that are live at once, with the instructions in the PTX's order. A
// value lives until its last use, and through every loop that uses it from outside. Code that is
// built for checking is not unrolled, so the arrays that unrolling would turn into registers count
// too. Functions that were not inlined are left out.
#include <llvm/IR/InstIterator.h>

#include <numeric>

#include "abi/device_model.h"
#include "instrument/sites.h"
#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"

namespace anywarp::instrument {

using namespace llvm;

namespace {

constexpr unsigned kMostRegisters = 255;

/// Predicates have registers of their own, and a GPU reads parameters where they are.
int words_of(const Instruction& value) {
  Type* type = value.getType();
  if (!type->isSized() || type->isIntegerTy(1) || type->isPointerTy() ||
      simt::is_fixed_for_block(value))
    return 0;
  return static_cast<int>(divideCeil(value.getDataLayout().getTypeStoreSize(type), 4));
}

unsigned most_live_words(Function& kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  DenseMap<const Instruction*, unsigned> positions;
  DenseMap<const Loop*, unsigned> loop_ends;
  unsigned count = 0;
  for (const BasicBlock& block : kernel) {
    for (const Instruction& instruction : block) positions[&instruction] = count++;
    for (const Loop* loop = loops[&block]; loop != nullptr; loop = loop->getParentLoop())
      loop_ends[loop] = count - 1;
  }
  std::vector<int> changes(count);
  for (const Instruction& value : instructions(kernel)) {
    unsigned end = positions[&value];
    for (const Use& use : value.uses()) {
      const auto* user = cast<Instruction>(use.getUser());
      if (const auto* phi = dyn_cast<PHINode>(user))
        user = phi->getIncomingBlock(use)->getTerminator();
      end = std::max(end, positions[user]);
      for (const Loop* loop = loops[user->getParent()]; loop != nullptr && !loop->contains(&value);
           loop = loop->getParentLoop())
        end = std::max(end, loop_ends[loop]);
    }
    const int words = words_of(value);
    changes[positions[&value]] += words;
    changes[end] -= words;
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::ranges::max(changes);
}

/// The arrays whose indices are made of constants and loops' counters alone.
unsigned words_in_unrolled_arrays(const Locals& locals) {
  const auto only_counts = [](const Instruction& source) {
    return simt::is_pure(source) || isa<PHINode, AllocaInst>(source);
  };
  SetVector<AllocaInst*> arrays = locals.followed;
  for (const auto& [access, array] : locals.accesses) {
    if (!arrays.contains(array)) continue;
    const simt::InstructionSet sources = simt::sources_of(*simt::address_of(*access), only_counts);
    if (!all_of(make_pointee_range(sources), only_counts)) arrays.remove(array);
  }
  unsigned words = 0;
  for (const AllocaInst* array : arrays) {
    if (size_of(*array) / 4 <= kMostRegisters) words += size_of(*array) / 4;
  }
  return words;
}

}  // namespace

void announce_registers(Function& kernel, const Locals& locals, Sites& sites) {
  const unsigned registers =
      std::min(most_live_words(kernel) + words_in_unrolled_arrays(locals), kMostRegisters);
  if (registers * abi::kMaxBlockThreads <= abi::device_model().registers) return;
  Instruction& start = *kernel.getEntryBlock().getTerminator();
  const auto first = find_if(instructions(kernel), [](const Instruction& instruction) {
    return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
  });
  Sites::raise(start, sites.add({.detail = registers, .kind = abi::EventKind::kRegisters},
                                first != inst_end(kernel) ? *first : start));
}

}  // namespace anywarp::instrument
