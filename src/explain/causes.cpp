#include "explain/causes.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

#include "simt/ir/operations.h"

namespace anywarp::explain {

using namespace llvm;
using simt::Node;
using simt::Plan;

namespace {

/// Of the instructions looked at for one answer, so that a report takes linear time.
constexpr std::size_t kMaxSearch = 2000;

const DILocation* own_location(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc().get();
  while (location != nullptr && location->getLine() == 0) location = location->getInlinedAt();
  return location;
}

/// What is hoisted or merged loses its line, but still serves one.
const DILocation* borrowed_location(const Instruction& instruction) {
  const bool has_users = !instruction.use_empty();
  SetVector<const Value*> near;
  near.insert(&instruction);
  for (std::size_t next = 0; next < std::min(near.size(), kMaxSearch); ++next) {
    const auto* other = dyn_cast<Instruction>(near[next]);
    if (other == nullptr) continue;
    if (const DILocation* location = own_location(*other)) return location;
    if (has_users) {
      near.insert_range(other->users());
    } else {
      near.insert_range(reverse(other->operand_values()));
    }
  }
  return nullptr;
}

/// The last divergent branch before a join that the join is not certain to be on one side of.
std::optional<Node> branch_before(const Plan& plan, Node join) {
  const simt::Flow& flow = plan.flow();
  const Node anchor = flow.anchor(join);
  if (anchor == simt::kNoNode) return std::nullopt;
  if (plan.diverges(anchor)) return anchor;
  SetVector<const BasicBlock*> before;
  before.insert_range(predecessors(&flow.block(join)));
  for (std::size_t next = 0; next < std::min(before.size(), kMaxSearch); ++next) {
    const Node node = flow.node(before[next]);
    if (plan.diverges(node)) return node;
    if (node != anchor) before.insert_range(predecessors(before[next]));
  }
  return std::nullopt;
}

std::string_view name_of_operation(const Instruction& instruction) {
  switch (instruction.getOpcode()) {
    case Instruction::Add:
    case Instruction::Sub:
      return "a sum";
    case Instruction::Mul:
      return "a product";
    case Instruction::UDiv:
    case Instruction::SDiv:
      return "a quotient";
    case Instruction::URem:
    case Instruction::SRem:
      return "a remainder";
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
      return "a shift";
    case Instruction::And:
    case Instruction::Or:
    case Instruction::Xor:
      return "a bit operation";
    case Instruction::ICmp:
    case Instruction::FCmp:
      return "a comparison";
    case Instruction::Select:
    case Instruction::PHI:
      return "a choice";
    default:
      return isa<CastInst>(instruction) ? "a conversion" : "a function";
  }
}

/// Nothing if the value only passes on what an operand brings.
std::optional<Origin> own_cause(const Plan& plan, const Instruction& value, const Place& viewer) {
  const auto at = [&](std::string_view what, const Instruction& where,
                      Expense expense = Expense::kIrregular) {
    return Origin{fmt::format("{} at {}", what, place_of(where).seen_from(viewer)), expense};
  };
  const Node node = plan.flow().node(value.getParent());
  if (isa<LoadInst>(value)) return at("a value loaded from memory", value, Expense::kIndexFromData);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(value)) return at("the result of an atomic", value);
  if (simt::warp_op(value)) return at("the result of a warp operation", value);
  if (simt::is_call_to(value, abi::kThread)) return Origin{"the thread's index"};
  if (isa<CallInst>(value) && !simt::is_pure(value)) return at("the result of a call", value);
  if (isa<PHINode>(value) && plan.block(node).is_join) {
    if (const auto branch = branch_before(plan, node))
      return at("a value merged after the divergent branch",
                *plan.flow().block(*branch).getTerminator());
  }
  return std::nullopt;
}

/// For a value that varies though none of its operands does.
Origin lost_pattern(const Plan& plan, const Instruction& value, const Place& viewer) {
  const std::string where = place_of(value).seen_from(viewer);
  const auto differs = [&](const Value* operand) { return !plan.shape(operand).is_uniform(); };
  if (none_of(value.operand_values(), differs))
    return {fmt::format("a value that threads compute out of step at {}", where)};
  if (value.getOpcode() == Instruction::Mul) {
    return {fmt::format("a stride between lanes that is known only at run time, from {}", where),
            Expense::kRunTimeStride};
  }
  const bool clamps_or_divides = value.isIntDivRem() || isa<MinMaxIntrinsic, CmpInst>(value);
  return {fmt::format("{} of the thread's index at {}", name_of_operation(value), where),
          clamps_or_divides ? Expense::kClampOrFlatIndex : Expense::kIrregular};
}

}  // namespace

Place place_of(const Instruction& instruction) {
  const DILocation* location = own_location(instruction);
  if (location == nullptr) location = borrowed_location(instruction);
  if (location == nullptr) return {};
  return {location->getFilename().str(), location->getLine(), location->getColumn()};
}

Origin origin_of(const Plan& plan, const Value& varying, const Place& viewer) {
  if (!plan.target().analyses) return {"the width of 1, which turns the analyses off"};
  SetVector<const Value*> inputs;
  inputs.insert(&varying);
  const Instruction* first_phi = nullptr;
  for (std::size_t next = 0; next < std::min(inputs.size(), kMaxSearch); ++next) {
    const auto* value = dyn_cast<Instruction>(inputs[next]);
    if (value == nullptr)
      return {"an argument of a function that was not inlined", Expense::kArgument};
    if (auto cause = own_cause(plan, *value, viewer)) return *std::move(cause);
    if (first_phi == nullptr && isa<PHINode>(value)) first_phi = value;
    bool inherits = false;
    for (const Value* operand : value->operand_values()) {
      if (isa<Constant>(operand) || !plan.shape(operand).is_varying()) continue;
      inherits = true;
      inputs.insert(operand);
    }
    if (!inherits) return lost_pattern(plan, *value, viewer);
  }
  // The value feeds itself: it had a pattern in the first iteration, and lost it.
  if (first_phi != nullptr && inputs.size() <= kMaxSearch) {
    return {fmt::format("a value whose pattern changes as the loop at {} goes round",
                        place_of(*first_phi).seen_from(viewer))};
  }
  return {"a long chain of varying values"};
}

}  // namespace anywarp::explain
