// A shuffle's source lanes are often constants, but only once the widened code is simplified.
#include "simt/block/widen_module.h"
#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

void resolve_permutes(Module& module) {
  DenseMap<Function*, AllocaInst*> tables;
  replace_calls(module, kPermute, [&](IRBuilderBase& builder, CallInst& call) -> Value* {
    Value* values = call.getArgOperand(0);
    Value* sources = call.getArgOperand(1);
    if (const auto* known = dyn_cast<Constant>(sources)) {
      SmallVector<int, abi::kWarpSize> lanes;
      ShuffleVectorInst::getShuffleMask(known, lanes);
      return builder.CreateShuffleVector(values, lanes);
    }
    AllocaInst*& table = tables[call.getFunction()];
    if (table == nullptr)
      table = IRBuilder<>(&call.getFunction()->front().front()).CreateAlloca(values->getType());
    table->setAlignment(Align(kCacheLine));
    builder.CreateAlignedStore(values, table, table->getAlign());
    return builder.CreateMaskedGather(
        values->getType(), builder.CreateGEP(builder.getInt32Ty(), table, sources), Align(4));
  });
}

}  // namespace anywarp::simt
