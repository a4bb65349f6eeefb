// Each operation on halves expands its operands to floats and packs its result, and those
// conversions cost more than the arithmetic. Where one result is the next operand they cancel. For
// a sum that goes round a loop, that takes a second phi, which carries the expanded value.
#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;
using abi::ShortFloatOp;

namespace {

/// The phi's value may come straight from an operation.
bool gains_by_expanding(const PHINode& phi) {
  constexpr std::size_t kMaxSources = 64;
  return any_of(sources_of(phi, IsaPred<PHINode>, kMaxSources), [](const Instruction* source) {
    return short_float_op(*source) == ShortFloatOp::kPack;
  });
}

/// Converting there and back changes a signalling NaN, and bits that were only passed on may be
/// one.
bool survives_expanding(const PHINode& phi) {
  SmallSetVector<const Value*, 8> sources;
  sources.insert(&phi);
  for (std::size_t next = 0; next < sources.size(); ++next) {
    if (const auto* merge = dyn_cast<PHINode>(sources[next])) {
      sources.insert_range(merge->operand_values());
    } else if (const auto* constant = dyn_cast<ConstantInt>(sources[next])) {
      for (unsigned bit = 0; bit < constant->getBitWidth(); bit += 16) {
        if (APFloat(APFloat::IEEEhalf(), constant->getValue().extractBits(16, bit)).isSignaling())
          return false;
      }
    } else if (!isa<UndefValue>(sources[next]) &&
               short_float_op(*sources[next]) != ShortFloatOp::kPack) {
      return false;
    }
  }
  return true;
}

class Expander {
 public:
  /// The expanded form of the call's operand, if there is one without a conversion here.
  Value* find(CallInst& expansion) {
    Value* packed = expansion.getArgOperand(1);
    const auto* phi = dyn_cast<PHINode>(packed);
    const bool exists = short_float_op(*packed) == ShortFloatOp::kPack ||
                        (phi != nullptr && gains_by_expanding(*phi));
    return exists ? expanded(packed, expansion, expansion) : nullptr;
  }

  /// Gives the new phis their operands, and lets the old ones go where they can.
  void finish() {
    for (std::size_t next = 0; next < phis_.size(); ++next) {
      const auto [old, wide] = *(phis_.begin() + next);
      for (const auto [value, from] : zip(old->incoming_values(), old->blocks())) {
        const int same = wide->getBasicBlockIndex(from);
        wide->addIncoming(same >= 0 ? wide->getIncomingValue(same)
                                    : expanded(value, *models_[wide], *from->getTerminator()),
                          from);
      }
    }
    phis_.remove_if([](const auto& pair) { return !survives_expanding(*pair.first); });
    for (const auto [old, wide] : phis_) {
      IRBuilder<> builder(old->getParent(), old->getParent()->getFirstInsertionPt());
      const std::string name =
          fmt::format("{}{}.{}", abi::kShortFloat, old->getType()->getIntegerBitWidth(),
                      wide->getType()->getIntegerBitWidth());
      Value* operation = builder.getInt32(static_cast<unsigned>(ShortFloatOp::kPack));
      old->replaceAllUsesWith(
          builder.CreateCall(old->getModule()->getFunction(name), {operation, wide, wide, wide}));
      old->eraseFromParent();
    }
  }

 private:
  Value* expanded(Value* packed, const CallInst& model, Instruction& before) {
    if (short_float_op(*packed) == ShortFloatOp::kPack)
      return cast<CallInst>(packed)->getArgOperand(1);
    if (auto* phi = dyn_cast<PHINode>(packed); phi != nullptr && gains_by_expanding(*phi)) {
      PHINode*& wide = phis_[phi];
      if (wide == nullptr)
        wide =
            PHINode::Create(model.getType(), phi->getNumIncomingValues(), "", phi->getIterator());
      models_[wide] = &model;
      return wide;
    }
    return IRBuilder<>(&before).CreateCall(model.getCalledFunction(),
                                           {model.getArgOperand(0), packed, packed, packed});
  }

  MapVector<PHINode*, PHINode*> phis_;
  DenseMap<const PHINode*, const CallInst*> models_;  ///< an expansion of the same type
};

}  // namespace

void keep_halves_expanded(Function& function) {
  std::vector<CallInst*> expansions;
  for (Instruction& call : instructions(function)) {
    if (short_float_op(call) == ShortFloatOp::kExpand) expansions.push_back(cast<CallInst>(&call));
  }
  if (expansions.empty()) return;
  Expander expander;
  for (CallInst* expansion : expansions) {
    if (Value* known = expander.find(*expansion)) expansion->replaceAllUsesWith(known);
  }
  expander.finish();
  SmallVector<WeakTrackingVH> maybe_dead;
  for (Instruction& call : instructions(function)) {
    if (short_float_op(call)) maybe_dead.emplace_back(&call);
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(maybe_dead);
}

}  // namespace anywarp::simt
