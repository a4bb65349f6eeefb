#include "simt/block/widen_module.h"

#include <llvm/IR/Module.h>

#include <bit>
#include <numeric>

#include "abi/waiting.h"
#include "simt/block/region_writer.h"
#include "simt/block/schedule.h"
#include "simt/ir/operations.h"
#include "simt/plan/verifier.h"
#include "simt/widen/remarks.h"
#include "support/internal_error.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// The arguments before a function's own: the BlockContext, the gang's index and the mask.
constexpr unsigned kGangArguments = 3;

Function* declare_wide(Function& function, FunctionType* type, GlobalValue::LinkageTypes linkage) {
  Function* wide = Function::Create(type, linkage, "", function.getParent());
  wide->takeName(&function);
  wide->setSubprogram(function.getSubprogram());
  wide->setDoesNotThrow();
  wide->addFnAttr(Attribute::NullPointerIsValid);  // so that an access there is made, and faults
  return wide;
}

Function* declare_wide_callee(Function& function, unsigned width) {
  LLVMContext& context = function.getContext();
  const auto varying = [&](Type* type) {
    return type->isVoidTy() ? type : part_types(type, Shape::varying(), width).front();
  };
  std::vector<Type*> parameters{PointerType::getUnqual(context), Type::getInt32Ty(context),
                                Type::getIntNTy(context, width)};
  for (const Argument& argument : function.args())
    parameters.push_back(varying(argument.getType()));
  Function* wide = declare_wide(
      function, FunctionType::get(varying(function.getReturnType()), parameters, false),
      GlobalValue::InternalLinkage);
  wide->setCallingConv(CallingConv::Fast);
  return wide;
}

void write_callee(Function& function, const Target& target, const WideFunctions& callees) {
  Function& wide = *callees.lookup(&function);
  const Plan plan(function, target, false);
  if (target.verify) verify_plan(plan);
  remark(plan);
  Arena no_state;
  const Slots slots(plan, no_state);
  support::ensure(no_state.size() == 0, "a function that is called keeps nothing across a cut");
  Gang gang(wide, plan, slots, callees);
  gang.start_region(wide.getArg(1));
  for (const Argument& argument : function.args())
    gang.define(&argument, {wide.getArg(kGangArguments + argument.getArgNo())});
  std::vector<Node> nodes(plan.flow().size());
  std::iota(nodes.begin(), nodes.end(), 0);
  write_region(gang, nodes, wide.getArg(2), nullptr);
  if (wide.getReturnType()->isVoidTy()) {
    gang.builder().CreateRetVoid();
  } else {
    gang.builder().CreateUnreachable();
  }
}

}  // namespace

Arena new_block_state() {
  Arena state;
  state.allocate(sizeof(abi::StateHeader), alignof(abi::StateHeader));
  return state;
}

BlockCode widen_module(Function& kernel, const Target& target, Arena& state) {
  support::ensure(std::has_single_bit(target.width) && target.width <= abi::kWarpSize,
                  "a width has been chosen, and divides a warp");
  support::ensure(state.size() >= sizeof(abi::StateHeader), "the state starts with its header");
  std::vector<Function*> functions;
  for (Function& function : *kernel.getParent()) {
    if (!function.isDeclaration() && &function != &kernel) functions.push_back(&function);
  }
  WideFunctions callees;
  for (Function* function : functions)
    callees[function] = declare_wide_callee(*function, target.width);
  for (Function* function : functions) write_callee(*function, target, callees);

  LLVMContext& context = kernel.getContext();
  auto* type =
      FunctionType::get(Type::getInt32Ty(context), {PointerType::getUnqual(context)}, false);
  BlockCode code{.function = declare_wide(kernel, type, GlobalValue::ExternalLinkage)};
  // With a count, LLVM trusts the odds of branches, and moves no work out of rare code.
  if (target.is_tuned) code.function->setEntryCount(1000);
  {
    const Plan plan(kernel, target, true);
    if (target.verify) verify_plan(plan);
    remark(plan);
    const Slots slots(plan, state);
    Gang gang(*code.function, plan, slots, callees);
    code.may_yield = write_schedule(gang, state);
  }
  functions.push_back(&kernel);
  for (Function* function : functions) function->dropAllReferences();
  for (Function* function : functions) function->eraseFromParent();
  return code;
}

}  // namespace anywarp::simt
