#include <llvm/IR/ConstantRange.h>

#include <array>

#include "simt/operations.h"
#include "simt/passes.h"

namespace anywarp::simt {

using namespace llvm;

void specialize_block_shape(Module& module, const Target& target) {
  const std::array sizes{target.block.x, target.block.y, target.block.z};
  const std::array strides{1U, target.block.x, target.block.x * target.block.y};
  const auto axis_of = [](const CallInst& call) {
    return cast<ConstantInt>(call.getArgOperand(0))->getZExtValue();
  };
  replace_calls(module, abi::kBlockSize, [&](IRBuilderBase& builder, CallInst& call) {
    return builder.getInt32(sizes.at(axis_of(call)));
  });
  replace_calls(module, abi::kThreadIndex, [&](IRBuilderBase& builder, CallInst& call) {
    const auto axis = axis_of(call);
    Value* thread = call_getter(builder, abi::kThread, builder.getInt32Ty());
    return builder.CreateURem(builder.CreateUDiv(thread, builder.getInt32(strides.at(axis))),
                              builder.getInt32(sizes.at(axis)));
  });
  if (Function* thread = module.getFunction(abi::kThread))
    thread->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, target.block.threads())));
}

}  // namespace anywarp::simt
