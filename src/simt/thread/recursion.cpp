// Replaces recursion by loops over an explicit stack of frames in the thread's local memory.
//
// The functions of one cycle in the call graph are merged into one body. A call among them writes
// the arguments and a return point to a new frame and jumps to the callee; a return jumps to the
// frame's return point. What is left is ordinary control flow, so threads at different depths
// share lanes, and barriers and collectives work at any depth.
//
// Functions that are too large to inline at each call, but in which threads wait, are merged in the
// same way (see shared_callees.h).
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "simt/ir/operations.h"
#include "simt/thread/passes.h"
#include "simt/thread/shared_callees.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

// A GPU keeps most of a frame in registers, so the same depth needs more bytes here.
constexpr std::uint64_t kStackGenerosity = 8;
constexpr std::uint64_t kFrameAlignment = 16;

/// The values of `function` that are live on entry to one of `continuations`.
std::vector<Instruction*> live_across_calls(Function& function,
                                            const SmallPtrSetImpl<BasicBlock*>& continuations) {
  std::vector<Instruction*> live;
  for (Instruction& value : instructions(function)) {
    if (isa<AllocaInst>(value)) continue;
    SmallVector<BasicBlock*> work;
    for (const Use& use : value.uses()) {
      auto* user = cast<Instruction>(use.getUser());
      auto* phi = dyn_cast<PHINode>(user);
      work.push_back(phi != nullptr ? phi->getIncomingBlock(use) : user->getParent());
    }
    SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
    while (!work.empty()) {
      BasicBlock* block = work.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (continuations.contains(block)) {
        live.push_back(&value);
        break;
      }
      append_range(work, predecessors(block));
    }
  }
  return live;
}

class Cycle {
 public:
  Cycle(const std::vector<Function*>& functions, const Target& target, Arena& frame)
      : module_(*functions.front()->getParent()),
        builder_(module_.getContext()),
        stack_bytes_(target.stack_bytes * kStackGenerosity) {
    for (Function* function : functions) members_[function];
    for (auto& [function, member] : members_) {
      find_calls(*function, member);
      lay_out_frame(*function, member);
      stack_bytes_ += member.frame_bytes;
    }
    stack_ = frame.allocate(stack_bytes_, kCacheLine);
  }

  void merge() {
    start_body();
    for (auto& [function, member] : members_) adopt(*function, member);
    for (auto& [function, member] : members_) {
      for (CallInst* call : member.calls) replace_call(*call, member);
    }
    for (auto& [function, member] : members_) {
      if (!function->use_empty()) write_entry_point(*function, member);
    }
    for (auto& [function, member] : members_) {
      if (function->use_empty()) function->eraseFromParent();
    }
  }

  /// Sends all calls and returns through one switch. Otherwise a large body would be a maze of
  /// irreducible loops, and making those reducible takes quadratic room.
  void add_hub() {
    BasicBlock* hub = block("hub");
    builder_.SetCurrentDebugLocation({});
    builder_.SetInsertPoint(top_);
    Value* next = builder_.CreateAlloca(builder_.getInt32Ty());
    builder_.SetInsertPoint(hub);
    SwitchInst* choice =
        builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), next), overflow_);
    const auto reroute = [&](BasicBlock* target) {
      BasicBlock* approach = block("to.hub");
      for (BasicBlock* from : SmallVector<BasicBlock*>(predecessors(target)))
        from->getTerminator()->replaceSuccessorWith(target, approach);
      ConstantInt* number = builder_.getInt32(choice->getNumCases());
      builder_.SetInsertPoint(approach);
      builder_.CreateStore(number, next);
      builder_.CreateBr(hub);
      choice->addCase(number, target);
    };
    for (BasicBlock* target : jump_targets_) reroute(target);
  }

 private:
  /// A frame starts with its return point, which is 0 in the outermost one.
  struct Member {
    std::vector<CallInst*> calls;
    std::vector<std::uint64_t> arguments;
    std::vector<std::pair<AllocaInst*, std::uint64_t>> variables;
    std::uint64_t frame_bytes = 0;
    BasicBlock* start = nullptr;
    SwitchInst* return_points = nullptr;
    AllocaInst* result = nullptr;
  };

  void find_calls(Function& function, Member& member) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call != nullptr && members_.contains(call->getCalledFunction()))
        member.calls.push_back(call);
    }
  }

  void lay_out_frame(Function& function, Member& member) {
    // Arguments become instructions, so that they too can move to the frame.
    builder_.SetInsertPoint(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (Argument& argument : function.args()) {
      Value* copy = builder_.CreateFreeze(&argument);
      argument.replaceUsesWithIf(copy, [&](Use& use) { return use.getUser() != copy; });
    }
    SmallPtrSet<BasicBlock*, 8> continuations;
    for (CallInst* call : member.calls)
      continuations.insert(call->getParent()->splitBasicBlock(call->getNextNode()));
    for (Instruction* value : live_across_calls(function, continuations)) DemoteRegToStack(*value);

    const DataLayout& layout = module_.getDataLayout();
    Arena arena;
    arena.allocate(sizeof(std::uint32_t), 1);
    for (const Argument& argument : function.args()) {
      const std::uint64_t size = layout.getTypeAllocSize(argument.getType());
      member.arguments.push_back(arena.allocate(size, size));
    }
    for (Instruction& instruction : function.getEntryBlock()) {
      if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
        const std::uint64_t size =
            variable->getAllocationSize(layout).value_or(TypeSize::getZero());
        member.variables.emplace_back(variable, arena.allocate(size, variable->getAlign().value()));
      }
    }
    member.frame_bytes = alignTo(arena.size(), kFrameAlignment);
  }

  /// The merged body is `void (i32 member, ptr result)`, with the first frame already written.
  void start_body() {
    auto* type = FunctionType::get(builder_.getVoidTy(),
                                   {builder_.getInt32Ty(), builder_.getPtrTy()}, false);
    body_ = Function::Create(type, GlobalValue::InternalLinkage, "recursion", module_);
    builder_.SetCurrentDebugLocation({});
    builder_.SetInsertPoint(block("entry"));
    top_ = builder_.CreateAlloca(builder_.getInt32Ty());
    builder_.CreateStore(builder_.getInt32(0), top_);
    overflow_ = new_overflow();
    dispatch_ = builder_.CreateSwitch(body_->getArg(0), overflow_);
  }

  /// Each call has its own, so that the message can name its line.
  BasicBlock* new_overflow() {
    const IRBuilderBase::InsertPointGuard guard(builder_);
    BasicBlock* overflow = block("overflow");
    builder_.SetInsertPoint(overflow);
    Type* i32 = builder_.getInt32Ty();
    const FunctionCallee trap =
        module_.getOrInsertFunction(std::string(abi::kServicePrefix) + "trap", builder_.getVoidTy(),
                                    builder_.getInt64Ty(), i32, i32);
    builder_
        .CreateCall(trap, {call_getter(builder_, abi::kContext, builder_.getInt64Ty()),
                           call_getter(builder_, abi::kThread, i32),
                           builder_.getInt32(static_cast<int>(abi::Trap::kStackOverflow))})
        ->setCannotMerge();
    builder_.CreateUnreachable();
    return overflow;
  }

  BasicBlock* block(const char* name) {
    return BasicBlock::Create(module_.getContext(), name, body_);
  }

  Value* top() { return builder_.CreateLoad(builder_.getInt32Ty(), top_); }

  Value* address(Value* frame, std::uint64_t offset, unsigned space = abi::kLocalSpace) {
    Value* stack = call_getter(builder_, kFrame, builder_.getInt64Ty());
    Value* start = builder_.CreateAdd(stack, builder_.CreateZExt(frame, builder_.getInt64Ty()));
    return builder_.CreateIntToPtr(builder_.CreateAdd(start, builder_.getInt64(stack_ + offset)),
                                   builder_.getPtrTy(space));
  }

  /// Moves a function's blocks into the merged body.
  void adopt(Function& function, Member& member) {
    adopt_source_lines(function);
    member.start = &function.getEntryBlock();
    jump_targets_.push_back(member.start);
    dispatch_->addCase(builder_.getInt32(dispatch_->getNumCases()), member.start);
    SmallVector<ReturnInst*> returns;
    for (BasicBlock& block : function) {
      if (auto* exit = dyn_cast<ReturnInst>(block.getTerminator())) returns.push_back(exit);
    }
    body_->splice(body_->end(), &function);

    for (Argument& argument : function.args()) {
      builder_.SetInsertPoint(member.start->begin());
      argument.replaceAllUsesWith(builder_.CreateLoad(
          argument.getType(), address(top(), member.arguments[argument.getArgNo()])));
    }
    for (const auto& [variable, offset] : member.variables) {
      for (Use& use : make_early_inc_range(variable->uses())) {
        auto* user = cast<Instruction>(use.getUser());
        auto* phi = dyn_cast<PHINode>(user);
        builder_.SetInsertPoint(phi != nullptr ? phi->getIncomingBlock(use)->getTerminator()
                                               : user);
        use.set(address(top(), offset, abi::kGenericSpace));
      }
      variable->eraseFromParent();
    }
    write_return(function.getReturnType(), returns, member);
  }

  /// A function has one debug scope, so the other members appear as inlined into the first.
  void adopt_source_lines(Function& function) {
    if (function.getSubprogram() == nullptr) return;
    if (body_->getSubprogram() == nullptr) {
      body_->setSubprogram(function.getSubprogram());
    } else {
      DenseMap<const MDNode*, MDNode*> cache;
      DILocation* site = DILocation::get(module_.getContext(), 0, 0, body_->getSubprogram());
      for (Instruction& instruction : instructions(function)) {
        const DebugLoc old = instruction.getDebugLoc();
        if (!old) continue;
        const DebugLoc chain = DebugLoc::appendInlinedAt(old, site, module_.getContext(), cache);
        instruction.setDebugLoc(DILocation::get(module_.getContext(), old.getLine(), old.getCol(),
                                                old.getScope(), chain));
      }
    }
    function.setSubprogram(nullptr);
  }

  void write_return(Type* type, ArrayRef<ReturnInst*> returns, Member& member) {
    if (!type->isVoidTy()) {
      builder_.SetInsertPoint(top_);
      member.result = builder_.CreateAlloca(type);
    }
    BasicBlock* leave = block("return");
    for (ReturnInst* exit : returns) {
      builder_.SetInsertPoint(exit);
      if (member.result != nullptr) builder_.CreateStore(exit->getReturnValue(), member.result);
      builder_.CreateBr(leave);
      exit->eraseFromParent();
    }
    BasicBlock* outermost = block("outermost");
    builder_.SetInsertPoint(leave);
    member.return_points = builder_.CreateSwitch(
        builder_.CreateLoad(builder_.getInt32Ty(), address(top(), 0)), outermost);
    builder_.SetInsertPoint(outermost);
    if (member.result != nullptr)
      builder_.CreateStore(builder_.CreateLoad(type, member.result), body_->getArg(1));
    builder_.CreateRetVoid();
  }

  template <class Values>
  void write_frame(Value* frame, const Member& callee, unsigned return_point, Values&& arguments) {
    builder_.CreateStore(builder_.getInt32(return_point), address(frame, 0));
    for (const auto& [offset, argument] : zip(callee.arguments, arguments))
      builder_.CreateStore(argument, address(frame, offset));
  }

  void replace_call(CallInst& call, const Member& caller) {
    const Member& callee = members_[call.getCalledFunction()];
    BasicBlock* before = call.getParent();
    BasicBlock* after = before->splitBasicBlock(&call);
    before->getTerminator()->eraseFromParent();

    builder_.SetInsertPoint(before);
    builder_.SetCurrentDebugLocation(call.getDebugLoc());
    Value* step = builder_.getInt32(caller.frame_bytes);
    Value* frame = builder_.CreateAdd(top(), step);
    BasicBlock* push = block("push");
    builder_.CreateCondBr(
        builder_.CreateICmpULE(frame, builder_.getInt32(stack_bytes_ - callee.frame_bytes)), push,
        new_overflow());
    builder_.SetInsertPoint(push);
    const unsigned return_point = callee.return_points->getNumCases() + 1;
    write_frame(frame, callee, return_point, call.args());
    builder_.CreateStore(frame, top_);
    builder_.CreateBr(callee.start);

    callee.return_points->addCase(builder_.getInt32(return_point), after);
    jump_targets_.push_back(after);
    builder_.SetInsertPoint(&call);
    builder_.CreateStore(builder_.CreateSub(top(), step), top_);
    if (callee.result != nullptr)
      call.replaceAllUsesWith(builder_.CreateLoad(call.getType(), callee.result));
    call.eraseFromParent();
  }

  /// For callers outside the cycle, the emptied function enters the merged body.
  void write_entry_point(Function& function, const Member& member) {
    builder_.SetInsertPoint(BasicBlock::Create(module_.getContext(), "entry", &function));
    builder_.SetCurrentDebugLocation({});
    if (DISubprogram* scope = body_->getSubprogram()) {
      function.setSubprogram(MDNode::replaceWithDistinct(scope->clone()));
      builder_.SetCurrentDebugLocation(
          DILocation::get(module_.getContext(), 0, 0, function.getSubprogram()));
    }
    Type* type = function.getReturnType();
    Value* result = builder_.CreateAlloca(type->isVoidTy() ? builder_.getInt8Ty() : type);
    write_frame(builder_.getInt32(0), member, 0, make_pointer_range(function.args()));
    builder_.CreateCall(body_, {dispatch_->findCaseDest(member.start), result});
    if (type->isVoidTy()) {
      builder_.CreateRetVoid();
    } else {
      builder_.CreateRet(builder_.CreateLoad(type, result));
    }
  }

  Module& module_;
  IRBuilder<> builder_;
  MapVector<Function*, Member> members_;
  std::uint64_t stack_bytes_;
  std::uint64_t stack_ = 0;  ///< its offset in the thread's local memory
  Function* body_ = nullptr;
  AllocaInst* top_ = nullptr;  ///< the current frame's offset in the stack
  SwitchInst* dispatch_ = nullptr;
  BasicBlock* overflow_ = nullptr;
  std::vector<BasicBlock*> jump_targets_;  ///< of calls and returns
};

}  // namespace

bool replace_recursion(Function& kernel, const Target& target, Arena& frame) {
  Module& module = *kernel.getParent();
  const std::vector<Function*> shared = choose_shared_callees(kernel);
  if (!shared.empty()) {
    Cycle all(shared, target, frame);
    all.merge();
    all.add_hub();
  }
  std::vector<std::vector<Function*>> cycles;
  {
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
      if (!component.hasCycle()) continue;
      auto& cycle = cycles.emplace_back();
      for (const CallGraphNode* node : *component) cycle.push_back(node->getFunction());
    }
  }
  for (const auto& cycle : cycles) Cycle(cycle, target, frame).merge();
  return !shared.empty();
}

}  // namespace anywarp::simt
