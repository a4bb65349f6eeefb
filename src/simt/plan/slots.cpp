#include "simt/plan/slots.h"

#include "simt/ir/operations.h"
#include "simt/plan/shape_rules.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

// In scalar instructions.
constexpr unsigned kMaxRecomputeCost = 8;
constexpr unsigned kVectorCost = 3;

/// Whether every read of `phi` comes before `next` is stored, in the order in which a gang runs.
bool outlives(const Instruction& next, const PHINode& phi, const Plan& plan) {
  const Node node = plan.flow().node(next.getParent());
  const Node region = plan.block(node).region;
  if (plan.block(node).scattered || (isa<PHINode>(next) && node == region)) return false;
  return all_of(phi.uses(), [&](const Use& use) {
    const auto* user = cast<Instruction>(use.getUser());
    if (plan.region_of(use) != region) return plan.region_of(use) < region && !isa<PHINode>(user);
    // An address may be taken apart, and its operands read again, where it is used.
    if (isa<PHINode>(user) || !phi.getType()->isFloatingPointTy()) return false;
    return user->getParent() == next.getParent() ? !next.comesBefore(user)
                                                 : plan.flow().node(user->getParent()) < node;
  });
}

}  // namespace

SmallVector<Type*, 4> part_types(Type* type, const Shape& shape, unsigned width) {
  type = lane_type(type);
  if (shape.is_varying()) {
    if (type->isIntegerTy(1)) return {Type::getIntNTy(type->getContext(), width)};
    return {FixedVectorType::get(type, width)};
  }
  SmallVector<Type*, 4> types(shape.rows, type);
  if (shape.wrap) types.append(shape.rows, Type::getInt64Ty(type->getContext()));
  return types;
}

Slots::Slots(const Plan& plan, Arena& state) {
  Arena scalars;
  Arena vectors;
  std::vector<const Value*> in_vectors;
  for (Node node = 0; node < plan.flow().size(); ++node) {
    for (const Instruction& value : plan.flow().block(node)) {
      consider_recomputing(value, plan);
      if (is_recomputed(&value) || !plan.crosses_cut(value)) continue;
      if (plan.is_common(&value)) {
        common_.insert(&value);
        continue;
      }
      for (Type* part : part_types(value.getType(), plan.shape(&value), plan.target().width)) {
        const std::uint64_t size = value.getDataLayout().getTypeAllocSize(part);
        Arena& arena = part->isVectorTy() ? vectors : scalars;
        offsets_[&value].push_back(arena.allocate(size, std::min(size, kCacheLine)));
        if (part->isVectorTy()) in_vectors.push_back(&value);
      }
    }
  }
  const std::uint64_t vectors_start = alignTo(scalars.size(), kCacheLine);
  for (const Value* value : in_vectors) offsets_[value].front() += vectors_start;
  record_bytes_ = alignTo(vectors_start + vectors.size(), kCacheLine);
  start_ = state.allocate(record_bytes_ * plan.target().gangs(), kCacheLine);
  share_with_phis(plan);
}

// In lockstep, a loop's next value may overwrite the last one, and stay there after the loop.
void Slots::share_with_phis(const Plan& plan) {
  const Flow& flow = plan.flow();
  DenseSet<const Value*> moved;
  const auto is_alike = [&](const Value* left, const Value* right) {
    const Shape one = plan.shape(left);
    const Shape other = plan.shape(right);
    return offsets_.contains(left) && offsets_.contains(right) && one.rows == other.rows &&
           one.offsets == other.offsets && one.wrap == other.wrap;
  };
  for (Node node = 0; node < flow.size(); ++node) {
    const BlockPlan& block = plan.block(node);
    if (block.cut == Cut::kNone || block.scattered || block.is_join) continue;
    for (const PHINode& phi : flow.block(node).phis()) {
      if (!flow.is_header(node)) {
        const Value* last = phi.getIncomingValue(0);
        if (phi.getNumIncomingValues() == 1 && is_alike(&phi, last))
          offsets_[&phi] = offsets_.lookup(last);
        continue;
      }
      const Loop* loop = flow.loop(node);
      const auto* next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
      if (next != nullptr && is_alike(&phi, next) &&
          flow.loop(flow.node(next->getParent())) == loop && outlives(*next, phi, plan) &&
          moved.insert(next).second)
        offsets_[next] = offsets_.lookup(&phi);
    }
  }
}

ArrayRef<std::uint64_t> Slots::offsets(const Value* value) const {
  const auto found = offsets_.find(value);
  return found == offsets_.end() ? ArrayRef<std::uint64_t>() : found->second;
}

void Slots::consider_recomputing(const Instruction& value, const Plan& plan) {
  if (is_block_constant(value) || is_call_to(value, abi::kThread)) {
    costs_[&value] = 0;
    return;
  }
  if (!is_pure(value) || short_float_op(value) ||
      (value.isIntDivRem() && !isa<Constant>(value.getOperand(1))))
    return;
  const Shape shape = plan.shape(&value);
  // What depends on the lane alone, such as the source of a shuffle, is a constant vector.
  const auto is_known = [&](const Value* operand) {
    return isa<Constant>(operand) || known_by_lane_.contains(operand);
  };
  if ((shape.rows == 1 && !shape.wrap && shape.range.isSingleElement() &&
       is_index_type(value.getType())) ||
      (value.getType()->isIntegerTy() && all_of(value.operand_values(), is_known)))
    known_by_lane_.insert(&value);
  if (shape.as_constant() != nullptr || known_by_lane_.contains(&value)) {
    costs_[&value] = 0;
    return;
  }
  unsigned cost = shape.is_varying() ? kVectorCost : shape.rows;
  if (isa<CastInst>(value) && !shape.is_varying() && !shape.wrap) cost = 0;
  for (const Value* operand : value.operands()) {
    if (isa<Constant>(operand)) continue;
    if (!is_recomputed(operand)) return;
    cost += costs_.lookup(operand);
  }
  if (cost <= kMaxRecomputeCost) costs_[&value] = cost;
}

}  // namespace anywarp::simt
