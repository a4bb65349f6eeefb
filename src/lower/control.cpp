// Branches, calls and the ways a thread ends.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "abi/thread_ir.h"
#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "lower/op.h"

namespace anywarp::lower {
namespace {

using ptx::Operand;
using ptx::Variable;
using Kind = Operand::Kind;

[[noreturn]] void fail_undeclared(const Op& op, const Operand& operand, std::string_view expected) {
  if (operand.kind != Kind::kName) op.fail(fmt::format("expected {}", expected));
  op.fail(fmt::format("'{}' is not declared", op.frame().source().names[operand.index]));
}

llvm::BasicBlock* target(const Op& op, const Operand& operand) {
  if (operand.kind != Kind::kLabel) fail_undeclared(op, operand, "a label");
  return op.frame().label(operand.index);
}

void branch(Op& op) {
  Frame& frame = op.frame();
  llvm::BasicBlock* taken = target(op, op.operands()[0]);
  const std::optional<Value> guard = op.take_guard();
  if (!guard) {
    frame.builder().CreateBr(taken);
    return;
  }
  llvm::BasicBlock* next = frame.new_block();
  frame.builder().CreateCondBr(guard->ir(), taken, next);
  frame.continue_in(next);
}

/// A switch whose default traps.
llvm::SwitchInst* checked_switch(Op& op, Value key, abi::Trap reason) {
  llvm::IRBuilder<>& builder = op.frame().builder();
  llvm::BasicBlock* otherwise = op.frame().new_block();
  llvm::SwitchInst* result = builder.CreateSwitch(key.ir(), otherwise);
  builder.SetInsertPoint(otherwise);
  op.kernel().trap(op, reason);
  return result;
}

void branch_by_index(Op& op) {
  const Operand& list = op.operands()[1];
  if (list.kind != Kind::kTargets) fail_undeclared(op, list, "the label of a .branchtargets");
  const ptx::Function& source = op.frame().source();
  llvm::SwitchInst* choice = checked_switch(op, op.in(0), abi::Trap::kInstruction);
  for (const Operand& label : source.parts_of(source.branch_targets[list.index])) {
    choice->addCase(op.frame().builder().getInt32(choice->getNumCases()), target(op, label));
  }
}

class Call {
 public:
  /// Reads `(results), callee, (arguments), prototype`.
  explicit Call(Op& op) : op_(op), frame_(op.frame()), builder_(frame_.builder()) {
    std::span<const Operand> rest = op.operands();
    const auto take_list = [&]() -> std::span<const Operand> {
      if (rest.empty() || rest.front().kind != Kind::kList) return {};
      const Operand& list = rest.front();
      rest = rest.subspan(1);
      return frame_.source().parts_of(list);
    };
    results_ = take_list();
    if (rest.empty()) op.fail("expected a function to call");
    callee_ = rest.front();
    rest = rest.subspan(1);
    arguments_ = take_list();
    if (callee_.kind != Kind::kFunction && callee_.kind != Kind::kRegister) {
      fail_undeclared(op, callee_, "a function to call");
    }
    if (rest.size() != (callee_.kind == Kind::kRegister ? 1 : 0)) {
      op.fail("an indirect call, and no other, ends with a prototype or a list of targets");
    }
    if (!rest.empty() && rest[0].kind != Kind::kPrototype && rest[0].kind != Kind::kVariable) {
      fail_undeclared(op, rest[0], "a prototype or a list of targets");
    }
  }

  void lower() {
    if (callee_.kind == Kind::kRegister) return lower_indirect();
    const ptx::Function& callee = op_.kernel().source().functions[callee_.index];
    if (callee.is_kernel) op_.fail(fmt::format("the kernel '{}' cannot be called", callee.name));
    if (!fits(callee)) {
      op_.fail(fmt::format("the arguments or results do not match those of '{}'", callee.name));
    }
    emit(callee);
  }

 private:
  void lower_indirect() {
    const ptx::Module& module = op_.kernel().source();
    llvm::SwitchInst* choice =
        checked_switch(op_, op_.read(callee_, ptx::Type::kU64), abi::Trap::kBadFunctionPointer);
    llvm::BasicBlock* after = frame_.new_block();
    for (const std::uint32_t index : op_.kernel().layout().indirect_callees) {
      const ptx::Function& callee = module.functions[index];
      if (!fits(callee)) continue;
      llvm::BasicBlock* block = frame_.new_block();
      choice->addCase(builder_.getInt64(ptx::function_address(index)), block);
      frame_.continue_in(block);
      emit(callee);
      builder_.CreateBr(after);
    }
    frame_.continue_in(after);
  }

  [[nodiscard]] bool is_param(const Operand& actual) const {
    return actual.kind == Kind::kLocal && actual.value == 0 &&
           frame_.variable(actual).space == ptx::Space::kParam;
  }

  [[nodiscard]] bool fits(const Operand& actual, const Variable& formal) const {
    if (is_param(actual)) {
      const bool takes_any_size = formal.is_array && formal.size == 0;
      return takes_any_size || frame_.variable(actual).size == formal.size;
    }
    if (passes_by_pointer(formal)) return false;
    return actual.kind != Kind::kRegister ||
           bits_of(frame_.source().variables[actual.index].type) == bits_of(formal.type);
  }

  [[nodiscard]] bool fits(const ptx::Function& callee) const {
    const auto each = [&](const Operand& actual, const Variable& formal) {
      return fits(actual, formal);
    };
    return std::ranges::equal(results_, callee.results(), each) &&
           std::ranges::equal(arguments_, callee.parameters(), each);
  }

  /// A register takes part by its bits, whatever type the callee declares.
  [[nodiscard]] ptx::Type type_for(const Operand& actual, const Variable& formal) const {
    return actual.kind == Kind::kRegister ? frame_.source().variables[actual.index].type
                                          : formal.type;
  }

  llvm::Value* pointer_to(const Operand& param) {
    if (frame_.is_kernel_parameter(param)) op_.fail("a kernel's parameter must be loaded first");
    return frame_.storage(param.index);
  }

  llvm::Value* load(llvm::Value* pointer, const Variable& formal) {
    return builder_.CreateAlignedLoad(builder_.getIntNTy(bits_of(formal.type)), pointer,
                                      llvm::Align(1));
  }

  llvm::Value* argument(const Operand& actual, const Variable& formal) {
    if (!is_param(actual)) return op_.read(actual, type_for(actual, formal)).as_unsigned().ir();
    return passes_by_pointer(formal) ? pointer_to(actual) : load(pointer_to(actual), formal);
  }

  void take_result(const Operand& actual, const Variable& formal, llvm::Value* value) {
    if (is_param(actual)) {
      builder_.CreateAlignedStore(value, pointer_to(actual), llvm::Align(1));
    } else {
      op_.write(actual, type_for(actual, formal), {builder_, value});
    }
  }

  void emit(const ptx::Function& callee) {
    KernelModule& kernel = op_.kernel();
    llvm::Type* result_type = kernel.type_of(callee)->getReturnType();
    const std::size_t pointers = returns_value(callee) ? 0 : results_.size();
    std::vector<llvm::Value*> values;
    for (std::size_t i = 0; i < pointers; ++i) {
      const Variable& formal = callee.results()[i];
      values.push_back(is_param(results_[i]) ? pointer_to(results_[i])
                                             : frame_.allocate(formal.size, formal.alignment, ""));
    }
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      values.push_back(argument(arguments_[i], callee.parameters()[i]));
    }
    llvm::Value* returned = callee.is_defined
                                ? builder_.CreateCall(kernel.function(callee), values)
                                : kernel.service(op_, callee.name, result_type, values);
    if (returns_value(callee)) take_result(results_[0], callee.results()[0], returned);
    for (std::size_t i = 0; i < pointers; ++i) {
      const Variable& formal = callee.results()[i];
      if (!is_param(results_[i])) take_result(results_[i], formal, load(values[i], formal));
    }
  }

  Op& op_;
  Frame& frame_;
  llvm::IRBuilder<>& builder_;
  std::span<const Operand> results_;
  Operand callee_;
  std::span<const Operand> arguments_;
};

void exit_thread(Op& op) {
  Frame& frame = op.frame();
  if (frame.source().is_kernel) return frame.emit_return();
  op.kernel().meet(abi::kExit, frame.builder().getVoidTy(), {});
  frame.builder().CreateUnreachable();
}

void sleep(Op& op) {
  op.in(0);
  op.kernel().meet(abi::kSleep, op.frame().builder().getVoidTy(), {});
}

}  // namespace

void add_control_forms(Family family) {
  const Lowering trap = [](Op& op) { op.kernel().trap(op, abi::Trap::kInstruction); };
  family.effect("bra{.uni}", "label", branch);
  family.effect("brx.idx{.uni}", "u32, targets", branch_by_index);
  family.effect("call{.uni}", "(results)?, function, (arguments)?, prototype?",
                [](Op& op) { Call(op).lower(); });
  family.effect("ret{.uni}", "", [](Op& op) { op.frame().emit_return(); });
  family.effect("exit", "", exit_thread);
  family.effect("trap", "", trap);
  family.effect("brkpt", "", trap);
  family.effect("nanosleep.u32", "T", sleep);
}

}  // namespace anywarp::lower
