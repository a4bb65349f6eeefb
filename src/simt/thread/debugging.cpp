// The code that keeps a debugger's view up to date. block/debug_info.cpp describes it.
#include "simt/thread/debugging.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

void redeclare_after_calls(Function& function, const SmallPtrSetImpl<Function*>& cycle) {
  SmallVector<CallInst*> declarations;
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call == nullptr) continue;
    if (is_call_to(*call, abi::kVariable)) declarations.push_back(call);
    if (cycle.contains(call->getCalledFunction())) calls.push_back(call);
  }
  for (CallInst* call : calls) {
    for (const CallInst* declaration : declarations) declaration->clone()->insertAfter(call);
  }
}

}  // namespace

bool is_built_for_debugging(const Module& module) {
  return module.getFunction(abi::kStatement) != nullptr ||
         module.getFunction(abi::kVariable) != nullptr;
}

void drop_debug_marks(Module& module) {
  for (const char* name : {abi::kStatement, abi::kVariable}) {
    Function* mark = module.getFunction(name);
    if (mark == nullptr) continue;
    while (!mark->use_empty()) cast<Instruction>(mark->user_back())->eraseFromParent();
    mark->eraseFromParent();
  }
}

void redeclare_after_recursion(Module& module) {
  CallGraph graph(module);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    SmallPtrSet<Function*, 4> cycle;
    for (const CallGraphNode* node : *component) cycle.insert(node->getFunction());
    for (Function* function : cycle) redeclare_after_calls(*function, cycle);
  }
}

DebugRecords write_debug_records(Function& kernel, const Target& target, Arena& state) {
  DebugRecords records;
  std::vector<std::pair<CallInst*, std::size_t>> declarations;
  DenseMap<std::pair<MDNode*, DILocation*>, std::size_t> numbers;
  for (Function& function : *kernel.getParent()) {
    for (Instruction& instruction : instructions(function)) {
      if (!is_call_to(instruction, abi::kVariable)) continue;
      MDNode* description = instruction.getMetadata(abi::kVariable);
      DILocation* scope = instruction.getDebugLoc();
      const auto [number, is_new] = numbers.try_emplace({description, scope}, numbers.size());
      if (is_new) {
        records.variables.push_back({cast<DILocalVariable>(description->getOperand(0)),
                                     cast<DIExpression>(description->getOperand(1)), scope});
      }
      declarations.emplace_back(cast<CallInst>(&instruction), number->second);
    }
  }
  records.start = state.allocate(records.stride() * target.padded_threads(), kCacheLine);

  IRBuilder<> builder(kernel.getContext());
  const auto thread = [&] { return call_getter(builder, abi::kThread, builder.getInt32Ty()); };
  const auto store = [&](Value* value, std::uint64_t offset) {
    Value* record = builder.CreateMul(builder.CreateZExt(thread(), builder.getInt64Ty()),
                                      builder.getInt64(records.stride()));
    record = builder.CreateAdd(call_getter(builder, kState, builder.getInt64Ty()), record);
    Value* address = builder.CreateAdd(record, builder.getInt64(records.start + offset));
    builder.CreateStore(value, builder.CreateIntToPtr(address, builder.getPtrTy(abi::kLocalSpace)));
  };
  for (const auto& [call, number] : declarations) {
    builder.SetInsertPoint(call);
    store(call->getArgOperand(0), DebugRecords::address_offset(number));
    call->eraseFromParent();
  }
  builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  Value* rest = thread();
  std::uint64_t axis_offset = 0;
  for (const unsigned size : {target.block.x, target.block.y, target.block.z}) {
    store(builder.CreateURem(rest, builder.getInt32(size)),
          DebugRecords::kThreadIndex + axis_offset);
    store(builder.getInt32(size), DebugRecords::kBlockSize + axis_offset);
    rest = builder.CreateUDiv(rest, builder.getInt32(size));
    axis_offset += sizeof(std::uint32_t);
  }
  return records;
}

void resume_statements(Function& function) {
  const FunctionCallee statement = function.getParent()->getOrInsertFunction(
      abi::kStatement, Type::getVoidTy(function.getContext()));
  DenseMap<const BasicBlock*, const DILocation*> at_end;
  for (BasicBlock& block : function) {
    const DILocation* current = at_end.lookup(block.getSinglePredecessor());
    for (Instruction& instruction : block) {
      const DILocation* place = instruction.getDebugLoc();
      // A wait must stay first in its block.
      if (barrier_op(instruction) || warp_op(instruction) || needs_lockstep(instruction)) {
        current = nullptr;
        continue;
      }
      if (place == nullptr || place->getLine() == 0 || !instruction.mayReadOrWriteMemory())
        continue;
      if (std::exchange(current, place) != place && !is_call_to(instruction, abi::kStatement))
        IRBuilder<>(&instruction).CreateCall(statement);
    }
    at_end[&block] = current;
  }
}

}  // namespace anywarp::simt
