#include "simt/slots.h"

#include "simt/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

// In scalar instructions.
constexpr unsigned kMaxRecomputeCost = 8;
constexpr unsigned kVectorCost = 3;

}  // namespace

Type* lane_type(Type* type) {
  if (type->isStructTy()) type = type->getStructElementType(0);  // cmpxchg: the old value
  return type->isPointerTy() ? Type::getInt64Ty(type->getContext()) : type;
}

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
  if (!is_pure(value) || (value.isIntDivRem() && !isa<Constant>(value.getOperand(1)))) return;
  const Shape shape = plan.shape(&value);
  if (shape.as_constant() != nullptr) {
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
