#include "simt/tune/overlap.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

SmallVector<PointerArgument, 2> pointers_in(const SCEV* expression, const abi::LaunchFacts& facts) {
  SmallVector<PointerArgument, 2> found;
  SCEVExprContains(expression, [&](const SCEV* part) {
    const auto* leaf = dyn_cast<SCEVUnknown>(part);
    if (leaf == nullptr || !leaf->getType()->isIntegerTy(64)) return false;
    for (const auto& pointer : facts.pointers) {
      if (offset_in(abi::kParameters, *leaf->getValue()) == pointer.offset)
        found.push_back({leaf, pointer});
    }
    return false;
  });
  return found;
}

bool may_overlap(const Instruction& left, const Instruction& right, Ranges& ranges,
                 const abi::LaunchFacts& facts) {
  const Memory one = memory_of(left);
  const Memory other = memory_of(right);
  if (one != other && one != Memory::kGeneric && other != Memory::kGeneric) return false;
  const Displaced first = Displaced::of_pointer(address_of(left));
  const Displaced second = Displaced::of_pointer(address_of(right));
  if (first.base == nullptr || second.base == nullptr) return true;

  ScalarEvolution& evolution = ranges.evolution();
  const SCEV* difference =
      evolution.getMinusSCEV(evolution.getSCEV(first.base), evolution.getSCEV(second.base));
  // They overlap if the difference of their bases is in this range.
  const APInt meeting = APInt(64, second.offset, true) - APInt(64, first.offset, true);
  const ConstantRange overlapping(meeting - (access_size(left) - 1), meeting + access_size(right));
  const auto pointers = pointers_in(difference, facts);
  if (pointers.size() != 2 || pointers[0].facts.offset == pointers[1].facts.offset)
    return !overlapping.intersectWith(evolution.getSignedRange(difference)).isEmptySet();

  const APInt clearance(64, std::max(pointers[0].facts.clearance, pointers[1].facts.clearance));
  if (clearance.isZero()) return true;
  const ConstantRange distance(clearance, 1 - clearance);
  return all_of(std::array{0, 1}, [&](int plus) {
    const SCEV* rest = evolution.getMinusSCEV(
        difference, evolution.getMinusSCEV(pointers[plus].value, pointers[1 - plus].value));
    return !overlapping.intersectWith(distance.add(evolution.getSignedRange(rest))).isEmptySet();
  });
}

}  // namespace anywarp::simt
