#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <array>

#include "simt/ir/operations.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// Whether it matters which threads share a warp.
bool knows_warps(const Module& module) {
  const auto knows = [](const Instruction& instruction) {
    return acts_by_warp(instruction) || (barrier_op(instruction) && !plain_barrier(instruction, 0));
  };
  return any_of(module,
                [&](const Function& function) { return any_of(instructions(function), knows); });
}

/// In a 10 x 10 block, a gang's lanes straddle rows at ever different places, and every access is a
/// gather. Longer rows, whose extra threads exit at once, line up with the gangs.
void pad_rows(Function& kernel, Target& target) {
  constexpr unsigned kRowMultiple = 8;
  Module& module = *kernel.getParent();
  const unsigned length = target.block.x;
  abi::BlockShape padded = target.block;
  padded.x = alignTo(length, kRowMultiple);
  if (!target.analyses || length == target.block.threads() || length == padded.x ||
      2 * length <= padded.x || padded.threads() > abi::kMaxBlockThreads || knows_warps(module))
    return;
  target.block = padded;

  const auto thread = [](IRBuilderBase& builder) {
    return call_getter(builder, abi::kThread, builder.getInt32Ty());
  };
  replace_calls(module, abi::kThread, [&](IRBuilderBase& builder, CallInst&) {
    Value* index = thread(builder);
    Value* row = builder.CreateUDiv(index, builder.getInt32(padded.x));
    return builder.CreateSub(index, builder.CreateMul(row, builder.getInt32(padded.x - length)));
  });
  BasicBlock& entry = kernel.getEntryBlock();
  for (Instruction& variable : make_early_inc_range(drop_begin(entry))) {
    if (isa<AllocaInst>(variable)) variable.moveBefore(entry.begin());
  }
  IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  Value* column = builder.CreateURem(thread(builder), builder.getInt32(padded.x));
  Instruction* end =
      SplitBlockAndInsertIfThen(builder.CreateICmpUGE(column, builder.getInt32(length)),
                                builder.GetInsertPoint(), /*Unreachable=*/true);
  IRBuilder<>(end).CreateRetVoid();
  end->eraseFromParent();
}

}  // namespace

void specialize_block_shape(Function& kernel, Target& target) {
  Module& module = *kernel.getParent();
  const auto axis_of = [](const CallInst& call) {
    return cast<ConstantInt>(call.getArgOperand(0))->getZExtValue();
  };
  std::array sizes{target.block.x, target.block.y, target.block.z};
  replace_calls(module, abi::kBlockSize, [&](IRBuilderBase& builder, CallInst& call) {
    return builder.getInt32(sizes.at(axis_of(call)));
  });
  pad_rows(kernel, target);
  sizes[0] = target.block.x;
  const std::array strides{1U, target.block.x, target.block.x * target.block.y};
  replace_calls(module, abi::kThreadIndex, [&](IRBuilderBase& builder, CallInst& call) {
    const auto axis = axis_of(call);
    Value* thread = call_getter(builder, abi::kThread, builder.getInt32Ty());
    return builder.CreateURem(builder.CreateUDiv(thread, builder.getInt32(strides.at(axis))),
                              builder.getInt32(sizes.at(axis)));
  });
  if (Function* thread = module.getFunction(abi::kThread)) {
    thread->addRetAttr(Attribute::NoUndef);
    thread->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, target.block.threads())));
  }
}

}  // namespace anywarp::simt
