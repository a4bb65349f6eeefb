#include "cc/plugin/contraction.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace anywarp::cc {

using namespace llvm;

namespace {

bool is_sum(const User* user) {
  const auto* instruction = cast<Instruction>(user);
  if (instruction->getOpcode() == Instruction::FNeg) return all_of(instruction->users(), is_sum);
  // Fusing `t - t` would give the product's rounding error, where nvcc gives 0.
  return instruction->getOpcode() == Instruction::FAdd ||
         (instruction->getOpcode() == Instruction::FSub &&
          instruction->getOperand(0) != instruction->getOperand(1));
}

/// LLVM would fuse a product that is also needed by itself, so that `t = a * b` and `t + c` saw two
/// values of `t`.
void keep_shared_product(Instruction& product) {
  if (product.hasOneUse() || all_of(product.users(), is_sum)) return;
  IRBuilder<> builder(product.getNextNode());
  builder.SetCurrentDebugLocation(product.getDebugLoc());
  Value* fenced = builder.CreateArithmeticFence(&product, product.getType());
  product.replaceUsesWithIf(fenced, [&](Use& use) { return use.getUser() != fenced; });
}

/// Arithmetic on half and bfloat16 is inline PTX such as "mul.f16x2 $0, $1, $2;".
struct NarrowOperation {
  CallInst* call = nullptr;
  StringRef name;
  StringRef type;
};

NarrowOperation narrow_operation(Value* value) {
  auto* call = dyn_cast<CallInst>(value);
  if (call == nullptr || !call->isInlineAsm() || call->arg_size() != 2) return {};
  const auto* code = cast<InlineAsm>(call->getCalledOperand());
  StringRef text = code->getAsmString();
  if (code->hasSideEffects() || !text.consume_back(" $0, $1, $2;")) return {};
  const auto [name, type] = text.split('.');
  if (!is_contained<StringRef>({"f16", "f16x2", "bf16", "bf16x2"}, type)) return {};
  return {call, name, type};
}

/// Returns the product that it left unused, if any.
Instruction* fuse_narrow_sum(const NarrowOperation& sum) {
  for (const unsigned side : {0, 1}) {
    const NarrowOperation product = narrow_operation(sum.call->getArgOperand(side));
    if (product.name != "mul" || product.type != sum.type || !product.call->hasOneUse()) continue;
    IRBuilder<> builder(sum.call);
    Type* bits = sum.call->getType();
    const bool is_pair = sum.type.ends_with("x2");
    std::array operands = {product.call->getArgOperand(0), product.call->getArgOperand(1),
                           sum.call->getArgOperand(1 - side)};
    if (sum.name == "sub") {
      Value*& negated = operands[side == 0 ? 2 : 0];
      negated = builder.CreateXor(negated, is_pair ? 0x80008000 : 0x8000);
    }
    auto* code = InlineAsm::get(FunctionType::get(bits, {bits, bits, bits}, false),
                                ("fma.rn." + sum.type + " $0, $1, $2, $3;").str(),
                                is_pair ? "=r,r,r,r" : "=h,h,h,h", /*hasSideEffects=*/false);
    CallInst* fused = builder.CreateCall(code, operands);
    fused->setAttributes(AttributeList::get(fused->getContext(), AttributeList::FunctionIndex,
                                            sum.call->getAttributes().getFnAttrs()));
    sum.call->replaceAllUsesWith(fused);
    sum.call->eraseFromParent();
    return product.call;
  }
  return nullptr;
}

}  // namespace

void contract_as_nvcc(Function& function) {
  SmallVector<Instruction*> unused;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const NarrowOperation narrow = narrow_operation(&instruction);
    if (instruction.getOpcode() == Instruction::FMul) {
      keep_shared_product(instruction);
    } else if ((narrow.name == "add" || narrow.name == "sub") &&
               instruction.getType()->isIntegerTy()) {
      if (Instruction* product = fuse_narrow_sum(narrow)) unused.push_back(product);
    }
  }
  for (Instruction* product : unused) product->eraseFromParent();
}

}  // namespace anywarp::cc
