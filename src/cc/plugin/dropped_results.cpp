// Finds the calls of the API whose result nothing looks at.
//
// A result is followed through local variables, so `cudaError_t e = cudaFree(p);` drops it if `e`
// is never used. A function that only returns a result, as the API's own templates do, counts as
// the function that it calls. Any other use is taken as a look, since a false alarm is worse than a
// miss.
#include "cc/plugin/dropped_results.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/host_watch.h"

namespace anywarp::cc {

using namespace llvm;

namespace {

/// Of several fates, the last counts.
enum class Fate : std::uint8_t { kDropped, kReturned, kLookedAt };

/// For a result, or a local variable that may hold it.
Fate fate_of(const Value& value, SmallPtrSetImpl<const Value*>& seen) {
  Fate fate = Fate::kDropped;
  if (!seen.insert(&value).second) return fate;
  for (const User* user : value.users()) {
    const auto* store = dyn_cast<StoreInst>(user);
    if (isa<AllocaInst>(value) && ((store != nullptr && store->getValueOperand() != &value) ||
                                   cast<Instruction>(user)->isLifetimeStartOrEnd()))
      continue;
    if (isa<LoadInst, PHINode>(user)) {
      fate = std::max(fate, fate_of(*user, seen));
    } else if (store != nullptr && isa<AllocaInst>(store->getPointerOperand())) {
      fate = std::max(fate, fate_of(*store->getPointerOperand(), seen));
    } else {
      fate = std::max(fate, isa<ReturnInst>(user) ? Fate::kReturned : Fate::kLookedAt);
    }
  }
  return fate;
}

/// As in `cudaMalloc(&p, n); if (p == nullptr) ...`, which learns of a failure from the pointer.
bool has_output_tested(const CallBase& call) {
  if (call.arg_empty() || !call.getArgOperand(0)->getType()->isPointerTy()) return false;
  // Clang computes the address of `a.p` afresh for each use.
  const auto is_same = [](const auto& self, const Value* one, const Value* other) -> bool {
    const auto* first = dyn_cast<Instruction>(one);
    const auto* second = dyn_cast<Instruction>(other);
    if (one == other || first == nullptr || second == nullptr) return one == other;
    return isa<LoadInst, GetElementPtrInst, CastInst>(first) && first->isSameOperationAs(second) &&
           all_of(zip(first->operands(), second->operands()), [&](const auto& pair) {
             return self(self, std::get<0>(pair).get(), std::get<1>(pair).get());
           });
  };
  return any_of(instructions(*call.getFunction()), [&](const Instruction& instruction) {
    const auto* test = dyn_cast<ICmpInst>(&instruction);
    return test != nullptr && any_of(test->operands(), IsaPred<ConstantPointerNull>) &&
           any_of(test->operands(), [&](const Value* operand) {
             const auto* load = dyn_cast<LoadInst>(operand);
             return load != nullptr &&
                    is_same(is_same, load->getPointerOperand(), call.getArgOperand(0));
           });
  });
}

Fate fate_of(const CallBase& call) {
  SmallPtrSet<const Value*, 8> seen;
  const Fate fate = fate_of(call, seen);
  return fate != Fate::kLookedAt && has_output_tested(call) ? Fate::kLookedAt : fate;
}

bool may_be_api(const Function& function) {
  const StringRef name = function.getName();
  const StringRef family = name.take_while(isLower);
  return function.isDeclaration() && function.getReturnType()->isIntegerTy(32) &&
         !name.ends_with("LastError") && name.size() > family.size() &&
         isUpper(name[family.size()]) &&
         is_contained({"cuda", "cu", "cublas", "curand", "cufft", "cusparse", "cusolver", "nccl"},
                      family);
}

/// The runtime knows these launches by itself.
bool launches_for_chevrons(const Function& function) {
  const Function* pop = function.getParent()->getFunction("__cudaPopCallConfiguration");
  return pop != nullptr && any_of(pop->users(), [&](const User* user) {
           const auto* call = dyn_cast<CallBase>(user);
           return call != nullptr && call->getFunction() == &function;
         });
}

void report_failure(CallBase& call, StringRef api) {
  Module& module = *call.getModule();
  Instruction* next = call.getNextNode();
  if (auto* invoke = dyn_cast<InvokeInst>(&call))
    next = &*SplitEdge(invoke->getParent(), invoke->getNormalDest())->getFirstInsertionPt();
  IRBuilder<> builder(next);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  FunctionCallee hook = module.getOrInsertFunction(abi::kResultDroppedFunction, builder.getVoidTy(),
                                                   builder.getPtrTy(), builder.getInt32Ty());
  // The program may be linked with another runtime, or none.
  auto* function = cast<Function>(hook.getCallee());
  function->setLinkage(GlobalValue::ExternalWeakLinkage);
  function->setDoesNotThrow();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      builder.CreateAnd(builder.CreateIsNotNull(&call), builder.CreateIsNotNull(function)), next,
      /*Unreachable=*/false));
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  builder.CreateCall(hook, {builder.CreateGlobalString(api), &call});
}

}  // namespace

void report_dropped_results(Module& module) {
  // Each function that gives the API's result, and the name of the call that it stands for.
  std::vector<std::pair<Function*, StringRef>> work;
  for (Function& function : module) {
    if (may_be_api(function)) work.emplace_back(&function, function.getName());
  }
  DenseMap<Function*, StringRef> wrappers;
  std::vector<std::pair<CallBase*, StringRef>> dropped;
  while (!work.empty()) {
    const auto [function, api] = work.back();
    work.pop_back();
    for (User* user : function->users()) {
      auto* call = dyn_cast<CallBase>(user);
      if (call == nullptr || call->getCalledFunction() != function || call->isMustTailCall())
        continue;
      Function* caller = call->getFunction();
      const Fate fate = fate_of(*call);
      if (fate == Fate::kDropped && !launches_for_chevrons(*caller))
        dropped.emplace_back(call, api);
      if (fate == Fate::kReturned && wrappers.try_emplace(caller, api).second)
        work.emplace_back(caller, api);
    }
  }
  // A wrapper that makes other calls too may have looked at the very failure that it returns.
  const auto is_plain = [&](Function& function) {
    return count_if(instructions(function), [&](Instruction& instruction) {
             auto* call = dyn_cast<CallBase>(&instruction);
             Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
             return callee != nullptr && (may_be_api(*callee) || wrappers.contains(callee));
           }) <= 1;
  };
  for (const auto [call, api] : dropped) {
    if (is_plain(*call->getCalledFunction())) report_failure(*call, api);
  }
}

}  // namespace anywarp::cc
