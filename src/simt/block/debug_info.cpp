#include "simt/block/debug_info.h"

//
// The passes before leave source lines on the scheduler's code too, where a debugger must not stop.
// So lines are assigned afresh: an instruction has that of the last statement before it, and none
// if that depends on the path. A breakpoint on a line then always lands on a statement.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

/// No line, in the function or inlined call that holds `place`.
DILocation* frame_of(const DILocation* place) {
  return DILocation::get(place->getContext(), 0, 0, place->getScope()->getSubprogram(),
                         place->getInlinedAt());
}

DILocation* common_place(DILocation* a, DILocation* b) {
  if (a == nullptr || a == b) return b;
  SmallPtrSet<const DILocation*, 8> frames;
  for (; a != nullptr; a = a->getInlinedAt()) frames.insert(frame_of(a));
  while (!frames.contains(frame_of(b))) b = b->getInlinedAt();
  return frame_of(b);
}

void assign_lines(Function& function) {
  EliminateUnreachableBlocks(function);
  const ReversePostOrderTraversal<Function*> order(&function);
  DenseMap<const BasicBlock*, DILocation*> at_start;
  at_start[&function.getEntryBlock()] =
      DILocation::get(function.getContext(), 0, 0, function.getSubprogram());
  for (bool changed = true; std::exchange(changed, false);) {
    for (BasicBlock* block : order) {
      DILocation* place = at_start[block];
      for (Instruction& instruction : *block) {
        if (is_call_to(instruction, abi::kStatement) && instruction.getDebugLoc())
          place = instruction.getDebugLoc();
        instruction.setDebugLoc(place);
      }
      for (const BasicBlock* next : successors(block)) {
        DILocation* common = common_place(at_start[next], place);
        changed |= std::exchange(at_start[next], common) != common;
      }
    }
  }
  // gdb puts a breakpoint at the lowest address of its line.
  for (BasicBlock* block : drop_begin(order)) block->moveAfter(&function.back());
}

/// A breakpoint on the function's name should stop at its first statement, not before there is a
/// thread. LLVM leaves that to gdb if it finds an idle entry block and then a branch.
void add_idle_entry(Function& function) {
  BasicBlock* old = &function.getEntryBlock();
  const auto block = [&] { return BasicBlock::Create(function.getContext(), "", &function, old); };
  IRBuilder<> builder(block());
  BasicBlock* test = block();
  BasicBlock* never = block();
  const auto jump = builder.CreateBr(test)->getIterator();
  builder.SetInsertPoint(test);
  builder.CreateCondBr(builder.CreateIsNull(function.getArg(0)), never, old);
  builder.SetInsertPoint(never);
  builder.CreateUnreachable();
  for (Instruction& instruction : make_early_inc_range(*old)) {
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(jump);
  }
}

class VariableWriter {
 public:
  VariableWriter(Module& module, const DebugRecords& records)
      : records_(records), builder_(module) {
    DIType* number = builder_.createBasicType("unsigned int", 32, dwarf::DW_ATE_unsigned);
    SmallVector<Metadata*> axes;
    for (const char* name : {"x", "y", "z"}) {
      axes.push_back(builder_.createMemberType(nullptr, name, nullptr, 0, 32, 0, 32 * axes.size(),
                                               DINode::FlagZero, number));
    }
    index_type_ = builder_.createStructType(nullptr, "uint3", nullptr, 0, 96, 0, DINode::FlagZero,
                                            nullptr, builder_.getOrCreateArray(axes));
  }

  void describe(Function& function) {
    IRBuilder<> code(&*function.getEntryBlock().begin());
    context_ = code.CreateAlloca(code.getPtrTy());
    function.getArg(0)->replaceAllUsesWith(code.CreateLoad(code.getPtrTy(), context_));
    code.SetInsertPoint(context_->getNextNode());
    anchor_ = code.CreateStore(function.getArg(0), context_);

    SetVector<DILocation*> frames;
    for (const Instruction& instruction : instructions(function)) {
      if (!is_call_to(instruction, abi::kStatement)) continue;
      for (DILocation* at = instruction.getDebugLoc(); at != nullptr; at = at->getInlinedAt())
        frames.insert(frame_of(at));
    }
    for (DILocation* frame : frames) declare_built_ins(frame);
    for (const auto& [number, variable] : enumerate(records_.variables)) {
      if (!frames.contains(frame_of(variable.scope))) continue;
      Operations operations = in_record(DebugRecords::address_offset(number));
      operations.push_back(dwarf::DW_OP_deref);
      append_range(operations, variable.expression->getElements());
      declare(variable.variable, operations, variable.scope);
    }
  }

 private:
  /// A DWARF expression that starts with the address of `context_`.
  using Operations = SmallVector<std::uint64_t, 24>;

  static Operations in_context(std::uint64_t offset) {
    return {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset};
  }

  [[nodiscard]] Operations in_record(std::uint64_t offset) const {
    using namespace dwarf;
    // clang-format off
    return {DW_OP_deref, DW_OP_dup,
            DW_OP_plus_uconst, offsetof(abi::BlockContext, running_thread), DW_OP_deref_size, 4,
            DW_OP_constu, records_.stride(), DW_OP_mul,
            DW_OP_swap, DW_OP_plus_uconst, offsetof(abi::BlockContext, state), DW_OP_deref,
            DW_OP_plus, DW_OP_plus_uconst, records_.start + offset};
    // clang-format on
  }

  void declare_built_ins(DILocation* frame) {
    const auto built_in = [&](const char* name, const Operations& operations) {
      declare(builder_.createAutoVariable(frame->getScope(), name, nullptr, 0, index_type_, false,
                                          DINode::FlagArtificial),
              operations, frame);
    };
    built_in("threadIdx", in_record(DebugRecords::kThreadIndex));
    built_in("blockIdx", in_context(offsetof(abi::BlockContext, block_index)));
    built_in("blockDim", in_record(DebugRecords::kBlockSize));
    built_in("gridDim", in_context(offsetof(abi::BlockContext, grid_size)));
  }

  void declare(DILocalVariable* variable, const Operations& operations, DILocation* scope) {
    builder_.insertDeclare(context_, variable, builder_.createExpression(operations), scope,
                           anchor_->getIterator());
  }

  const DebugRecords& records_;
  DIBuilder builder_;
  DIType* index_type_ = nullptr;
  AllocaInst* context_ = nullptr;  ///< holds the address of the BlockContext
  Instruction* anchor_ = nullptr;
};

}  // namespace

void write_debug_info(Module& module, const DebugRecords& records) {
  VariableWriter variables(module, records);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(Attribute::OptimizeNone);
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr("frame-pointer", "all");
    if (function.getSubprogram() == nullptr) continue;
    variables.describe(function);
    add_idle_entry(function);
    assign_lines(function);
  }
  // Each statement needs an address of its own.
  replace_calls(module, abi::kStatement, [](IRBuilderBase& builder, CallInst& call) {
    return builder.CreateCall(InlineAsm::get(call.getFunctionType(), "nop", "", true));
  });
}

}  // namespace anywarp::simt
