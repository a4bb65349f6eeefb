// Rewrites each pair of cudaGetParameterBuffer and cudaLaunchDevice.
#include "cc/plugin/nested_launches.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace anywarp::cc {
namespace {

/// The arguments of cudaLaunchDevice.
enum LaunchArgument : unsigned { kKernel, kBuffer, kGrid, kBlock, kSharedBytes, kStream };

/// Calls `name` with some of the launch's arguments, keeping how each is passed.
llvm::CallInst* call_with(llvm::IRBuilder<>& builder, const char* name, llvm::Type* result,
                          llvm::CallInst& launch, llvm::ArrayRef<unsigned> which) {
  llvm::SmallVector<llvm::Value*> values;
  llvm::SmallVector<llvm::Type*> types;
  llvm::SmallVector<llvm::AttributeSet> passing;
  for (const unsigned index : which) {
    values.push_back(launch.getArgOperand(index));
    types.push_back(values.back()->getType());
    passing.push_back(launch.getAttributes().getParamAttrs(index));
  }
  const auto attributes = llvm::AttributeList::get(launch.getContext(), {}, {}, passing);
  llvm::CallInst* call =
      builder.CreateCall(launch.getModule()->getOrInsertFunction(
                             name, llvm::FunctionType::get(result, types, false), attributes),
                         values);
  call->setAttributes(attributes);
  return call;
}

void modernize(llvm::CallInst& launch, llvm::CallInst& request, const llvm::ConstantInt& alignment,
               llvm::ConstantInt& bytes) {
  llvm::IRBuilder<> builder(&*launch.getFunction()->getEntryBlock().getFirstInsertionPt());
  llvm::AllocaInst* arguments = builder.CreateAlloca(builder.getInt8Ty(), &bytes);
  arguments->setAlignment(
      llvm::Align(llvm::PowerOf2Ceil(std::max<std::uint64_t>(alignment.getZExtValue(), 8))));
  request.replaceAllUsesWith(arguments);
  request.eraseFromParent();

  builder.SetInsertPoint(&launch);
  llvm::Value* buffer = call_with(builder, "__cudaCDP2GetParameterBufferV2", builder.getPtrTy(),
                                  launch, {kKernel, kGrid, kBlock, kSharedBytes});
  // With no buffer, the thread's last error says why.
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(buffer), &launch, false));
  builder.CreateMemCpy(buffer, llvm::Align(8), arguments, llvm::Align(8), &bytes);
  launch.setArgOperand(kBuffer, buffer);
  call_with(builder, "__cudaCDP2LaunchDeviceV2", launch.getType(), launch, {kBuffer, kStream});
  launch.eraseFromParent();
}

}  // namespace

void modernize_nested_launches(llvm::Module& module) {
  llvm::Function* old_launch = module.getFunction("__cudaCDP2LaunchDevice");
  const llvm::Function* old_request = module.getFunction("__cudaCDP2GetParameterBuffer");
  if (old_launch == nullptr || old_request == nullptr) return;
  // A program's own calls of the pair, which go through variables, stay as they are.
  for (llvm::User* user : llvm::to_vector(old_launch->users())) {
    auto* launch = llvm::dyn_cast<llvm::CallInst>(user);
    if (launch == nullptr || launch->getCalledFunction() != old_launch || !launch->use_empty()) {
      continue;
    }
    auto* request = llvm::dyn_cast<llvm::CallInst>(launch->getArgOperand(kBuffer));
    if (request == nullptr || request->getCalledFunction() != old_request) continue;
    auto* alignment = llvm::dyn_cast<llvm::ConstantInt>(request->getArgOperand(0));
    auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(request->getArgOperand(1));
    if (alignment != nullptr && bytes != nullptr) modernize(*launch, *request, *alignment, *bytes);
  }
}

}  // namespace anywarp::cc
