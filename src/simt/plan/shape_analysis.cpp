// The part of the plan that finds the shape of every value, and with it the divergent branches.
#include <llvm/IR/Instructions.h>

#include <bit>
#include <numeric>

#include "simt/ir/operations.h"
#include "simt/plan/plan.h"
#include "simt/plan/shape_rules.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

Shape uniform(const Value& value) { return Shape::uniform(bits_of(value.getType())); }

Shape thread_shape(const Target& target) {
  Shape shape = Shape::uniform(32);
  shape.alignment = std::countr_zero(target.width);
  shape.range = {APInt(32, 0), APInt(32, target.padded_threads() - target.width + 1)};
  LaneOffsets lanes(target.width);
  std::iota(lanes.begin(), lanes.end(), 0);
  shape.set_offsets(std::move(lanes));
  return shape;
}

}  // namespace

Shape Plan::shape(const Value* value) const {
  if (const auto* integer = dyn_cast<ConstantInt>(value))
    return Shape::constant(integer->getValue());
  if (isa<Constant>(value)) return uniform(*value);
  return shapes_.lookup(value);
}

bool Plan::diverges(Node node) const {
  const auto* branch = dyn_cast<BranchInst>(flow_.block(node).getTerminator());
  return branch != nullptr && branch->isConditional() && shape(branch->getCondition()).is_varying();
}

// Optimistic: a loop's phis start with the shape that they enter with, and only get less specific.
void Plan::settle_shapes() {
  for (unsigned pass = 0;; ++pass) {
    lanes_.restart();
    for (Node node = 0; node < flow_.size(); ++node) {
      blocks_[node].is_join = lanes_.is_join(node);
      for (const Instruction& instruction : flow_.block(node)) {
        if (!target_.analyses) break;
        if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
          update_phi(*phi, node, pass);
        } else if (!instruction.getType()->isVoidTy()) {
          shapes_[&instruction] = derive_shape(instruction, node);
        }
      }
      lanes_.visit(node, diverges(node), [](Node, Node) { return true; });
    }
    bool stable = lanes_.stable();
    for (Node node = 0; node < flow_.size() && target_.analyses; ++node) {
      if (!flow_.is_header(node)) continue;
      for (const PHINode& phi : flow_.block(node).phis()) stable &= !update_phi(phi, node, pass);
    }
    if (stable) return;
  }
}

bool Plan::update_phi(const PHINode& phi, Node node, unsigned pass) {
  // Halving a counter loses a bit of alignment in each pass.
  constexpr unsigned kPatientPasses = 4;
  std::optional<Shape> result;
  const auto include = [&](const Shape& more) {
    result = result ? meet(*result, more, target_.width) : more;
  };
  if (blocks_[node].is_join || demoted_.contains(&phi)) include(Shape::varying());
  for (const Value* incoming : phi.incoming_values()) {
    if (!isa<Instruction>(incoming) || shapes_.contains(incoming)) include(shape(incoming));
  }
  const auto old = shapes_.find(&phi);
  const bool iterates = old != shapes_.end() && flow_.is_header(node);
  if (iterates) include(old->second);
  Shape merged = result.value_or(Shape::varying());
  if (iterates && !merged.is_varying()) {
    if (merged == old->second) return false;
    if (merged.range != old->second.range) merged.range = ConstantRange::getFull(merged.bits());
    if (merged.alignment != old->second.alignment && pass > kPatientPasses) merged.alignment = 0;
    if (merged.residue != old->second.residue && pass > kPatientPasses) merged.residue = {};
  }
  const bool changed = !iterates || merged != old->second;
  shapes_[&phi] = std::move(merged);
  return changed;
}

Shape Plan::derive_shape(const Instruction& instruction, Node node) const {
  if (is_block_constant(instruction)) {
    Shape shape = uniform(instruction);
    if (const MDNode* range = instruction.getMetadata(LLVMContext::MD_range))
      shape.range = getConstantRangeFromMetadata(*range);
    return shape;
  }
  if (demoted_.contains(&instruction)) return Shape::varying();
  if (is_pure(instruction)) {
    SmallVector<Shape, 3> operands;
    for (const Value* operand : instruction.operands()) {
      if (!isa<Function>(operand)) operands.push_back(shape(operand));
    }
    return shape_of_pure(instruction, operands, target_.width);
  }
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return shape_of_load(*load, node);
  if (const auto* call = dyn_cast<CallInst>(&instruction)) return shape_of_call(*call, node);
  return Shape::varying();
}

Shape Plan::shape_of_load(const LoadInst& load, Node node) const {
  // Scattered lanes read at different times. Were they to take that for agreement, they might
  // come to different barriers.
  if (blocks_[node].scattered && space_of(load) != abi::kReadOnlySpace) return Shape::varying();
  const Shape address = shape(load.getPointerOperand());
  if (address.is_uniform()) return uniform(load);
  if (address.is_varying() || !is_index_type(load.getType()) || load.isAtomic())
    return Shape::varying();
  for (unsigned rows = address.rows; rows <= max_rows(target_.width); rows *= 2) {
    if (!address.refined(rows).is_flat()) continue;
    Shape result = uniform(load);
    result.rows = rows;
    return result;
  }
  return Shape::varying();
}

Shape Plan::shape_of_call(const CallInst& call, Node node) const {
  if (is_call_to(call, abi::kThread)) return thread_shape(target_);
  if (blocks_[node].scattered) return Shape::varying();
  if (barrier_op(call) || is_call_to(call, abi::kActiveMask) || is_call_to(call, kWholeGang) ||
      is_first_lane(call))
    return uniform(call);
  const std::optional<abi::WarpOp> op = warp_op(call);
  if (!op || op == abi::WarpOp::kMatchAny) return Shape::varying();
  const Value* decides = call.getArgOperand(op == abi::WarpOp::kShuffle ? 3 : 1);
  return shape(decides).is_uniform() ? uniform(call) : Shape::varying();
}

// Scattered lanes may be in different iterations, each with its own idea of a uniform value. That
// cannot happen to a value that follows from what was computed in lockstep.
bool Plan::demote_scattered_values() {
  bool changed = false;
  DenseSet<const Value*> unsettled;
  for (Node node = 0; node < flow_.size(); ++node) {
    if (!blocks_[node].scattered) continue;
    for (const Instruction& value : flow_.block(node)) {
      if (is_block_constant(value) || is_call_to(value, abi::kThread)) continue;
      const auto is_unsettled = [&](const Value* operand) { return unsettled.contains(operand); };
      if (is_pure(value) && none_of(value.operands(), is_unsettled)) continue;
      unsettled.insert(&value);
      if (!shape(&value).is_varying() && crosses_cut(value))
        changed |= demoted_.insert(&value).second;
    }
  }
  return changed;
}

}  // namespace anywarp::simt
