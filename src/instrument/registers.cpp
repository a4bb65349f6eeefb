// Estimates, from below, how many registers a GPU's assembler would give each thread of a kernel.
//
// How much is live at once in the PTX's order says little, because the assembler moves each load
// down to its use: a sum of 72 values that are all loaded first takes 31 registers. What it cannot
// move is the state that a long loop carries from one step to the next:
//
//     float sums[96] = {};
//     for (int row = 0; row < n; ++row)
//       for (int i = 0; i < 96; ++i) sums[i] += ...;
//
// So the estimate is the most 32-bit words that any such loop carries. Code that is built for
// checking is not unrolled, so an array like `sums`, which unrolling would turn into registers,
// counts too. Functions that were not inlined are left out.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>

#include "abi/device_model.h"
#include "instrument/sites.h"
#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"

namespace anywarp::instrument {

using namespace llvm;

namespace {

constexpr unsigned kMostRegisters = 255;

/// Predicates have registers of their own, and a GPU reads parameters where they are.
unsigned words_of(const Instruction& value) {
  Type* type = value.getType();
  if (!type->isSized() || type->isIntegerTy(1) || type->isPointerTy() ||
      simt::is_fixed_for_block(value))
    return 0;
  return divideCeil(value.getDataLayout().getTypeStoreSize(type), 4);
}

/// Whether nvcc would unroll it unasked. It was seen to at 5500 instructions, and not at 6600.
bool is_small(const Loop& loop, std::uint64_t steps) {
  constexpr std::uint64_t kMostUnrolledInstructions = 4000;
  std::uint64_t instructions = 0;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclaration()) return false;
      ++instructions;
    }
  }
  return steps * instructions <= kMostUnrolledInstructions;
}

class CarriedWords {
 public:
  CarriedWords(Function& kernel, const Locals& locals) : dominators_(kernel), loops_(dominators_) {
    const TargetLibraryInfoImpl no_library(kernel.getParent()->getTargetTriple());
    TargetLibraryInfo library(no_library);
    AssumptionCache assumptions(kernel);
    ScalarEvolution evolution(kernel, library, assumptions, dominators_, loops_);
    for (const Loop* loop : loops_.getLoopsInPreorder()) {
      const unsigned steps = evolution.getSmallConstantTripCount(loop);  // zero if not known
      if (steps == 0 || steps > kMostRegisters) long_.push_back(loop);
      if (steps != 0 && is_small(*loop, steps)) unrolled_.insert(loop);
    }
    for (const auto& [access, array] : locals.accesses) {
      if (locals.followed.contains(array) && size_of(*array) / 4 <= kMostRegisters)
        arrays_[array].insert(access);
    }
  }

  [[nodiscard]] unsigned most() const {
    unsigned most = 0;
    for (const Loop* loop : long_) most = std::max(most, in_values(*loop) + in_arrays(*loop));
    return most;
  }

 private:
  /// The loop's own variables, and what is computed before it and used in it or after it.
  [[nodiscard]] unsigned in_values(const Loop& loop) const {
    const BasicBlock* header = loop.getHeader();
    const auto comes_later = [&](const Use& use) {
      const auto* user = cast<Instruction>(use.getUser());
      const auto* phi = dyn_cast<PHINode>(user);
      return dominators_.dominates(header,
                                   phi != nullptr ? phi->getIncomingBlock(use) : user->getParent());
    };
    unsigned words = 0;
    for (const PHINode& phi : header->phis()) words += words_of(phi);
    for (const auto* node = dominators_[header]->getIDom(); node != nullptr;
         node = node->getIDom()) {
      for (const Instruction& value : *node->getBlock()) {
        if (any_of(value.uses(), comes_later)) words += words_of(value);
      }
    }
    return words;
  }

  /// The arrays that outlast the loop, that it updates, and whose indices unrolling would fix.
  [[nodiscard]] unsigned in_arrays(const Loop& loop) const {
    const auto is_outside = [&](const Instruction* access) { return !loop.contains(access); };
    const auto has_fixed_index = [&](const Instruction* access) {
      const auto only_counts = [&](const Instruction& source) {
        return simt::is_pure(source) || isa<AllocaInst>(source) ||
               is_unrolled_counter(source, loop);
      };
      const simt::InstructionSet sources =
          simt::sources_of(*simt::address_of(*access), only_counts);
      return all_of(make_pointee_range(sources), only_counts);
    };
    unsigned words = 0;
    for (const auto& [array, accesses] : arrays_) {
      const auto updates = [&](const Instruction* access) {
        const auto* store = dyn_cast<StoreInst>(access);
        return store != nullptr && loop.contains(store) &&
               any_of(simt::sources_of(*store->getValueOperand(), simt::is_pure),
                      [&](const Instruction* source) { return accesses.contains(source); });
      };
      if (any_of(accesses, is_outside) && any_of(accesses, updates) &&
          all_of(accesses, has_fixed_index))
        words += size_of(*array) / 4;
    }
    return words;
  }

  /// Whether it belongs to a loop that is likely to be unrolled, and that is not around `rolled`.
  [[nodiscard]] bool is_unrolled_counter(const Instruction& value, const Loop& rolled) const {
    const Loop* loop = loops_[value.getParent()];
    return isa<PHINode>(value) && loops_.isLoopHeader(value.getParent()) &&
           unrolled_.contains(loop) && !loop->contains(&rolled);
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  SmallVector<const Loop*> long_;
  DenseSet<const Loop*> unrolled_;
  DenseMap<const AllocaInst*, simt::InstructionSet> arrays_;  ///< with their accesses
};

}  // namespace

void announce_registers(Function& kernel, const Locals& locals, Sites& sites) {
  const unsigned registers = std::min(CarriedWords(kernel, locals).most(), kMostRegisters);
  if (registers * abi::kMaxBlockThreads <= abi::device_model().registers) return;
  Instruction& start = *kernel.getEntryBlock().getTerminator();
  const auto first = find_if(instructions(kernel), [](const Instruction& instruction) {
    return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
  });
  Sites::raise(start, sites.add({.detail = registers, .kind = abi::EventKind::kRegisters},
                                first != inst_end(kernel) ? *first : start));
}

}  // namespace anywarp::instrument
