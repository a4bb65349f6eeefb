#include "lower/debug_marks.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DIBuilder.h>

#include "abi/debug_marks.h"
#include "abi/thread_ir.h"
#include "lower/frame.h"

namespace anywarp::lower {
namespace {

using Kind = ptx::Operand::Kind;

constexpr const char* kDamaged = "the debug information is damaged; rebuild the program";

/// These have no fixed address; functions mark the ones that they use. A function's own would hide
/// the marked one, and for an external one gdb would show the host's variable of that name.
void demote_global_variables(llvm::Module& module, llvm::DICompileUnit& unit) {
  llvm::DIBuilder builder(module);
  llvm::SmallVector<llvm::Metadata*> kept;
  for (const llvm::DIGlobalVariableExpression* global : unit.getGlobalVariables()) {
    const llvm::DIGlobalVariable& old = *global->getVariable();
    if (llvm::isa_and_present<llvm::DILocalScope>(old.getScope())) continue;
    kept.push_back(builder.createGlobalVariableExpression(
        old.getScope(), old.getName(), "", old.getFile(), old.getLine(), old.getType(),
        /*IsLocalToUnit=*/true, /*isDefined=*/true,
        global->getExpression()->isConstant() ? global->getExpression() : nullptr));
  }
  unit.replaceGlobalVariables(llvm::MDTuple::get(unit.getContext(), kept));
}

}  // namespace

bool DebugMarks::begin(const ptx::Function& function, llvm::Function& lowered) {
  function_ = &function;
  table_ = nullptr;
  const auto is_table = [&](ptx::Symbol symbol) {
    return !symbol.is_function &&
           source_.variables[symbol.index].name.starts_with(abi::debug::kTableName);
  };
  const auto symbol = llvm::find_if(function.references, is_table);
  if (symbol == function.references.end()) return false;
  if (!tables_.contains(symbol->index))
    tables_[symbol->index] = read_table(source_.variables[symbol->index]);
  table_ = &tables_[symbol->index];
  for (const ptx::Instruction& instruction : function.instructions) {
    if (!is_mark(instruction, abi::debug::kPlaceMark)) continue;
    start_ = llvm::cast<llvm::DILocation>(entry(instruction, table_->places));
    lowered.setSubprogram(start_->getScope()->getSubprogram());
    return true;
  }
  source_.fail(function.line, kDamaged);
}

bool DebugMarks::lower(Frame& frame, const ptx::Instruction& instruction) {
  llvm::IRBuilder<>& builder = frame.builder();
  if (is_mark(instruction, abi::debug::kPlaceMark)) {
    auto* place = llvm::cast<llvm::DILocation>(entry(instruction, table_->places));
    builder.SetCurrentDebugLocation(place);
    if (place->getLine() != 0)
      builder.CreateCall(module_.getOrInsertFunction(abi::kStatement, builder.getVoidTy()));
    return true;
  }
  if (!is_mark(instruction, abi::debug::kVariableMark)) return false;
  const ptx::Operand& address = function_->operands_of(instruction)[1];
  llvm::MDNode* variable = entry(instruction, table_->variables);
  if (address.kind != Kind::kRegister) source_.fail(instruction.line, kDamaged);
  llvm::CallInst* call = builder.CreateCall(
      module_.getOrInsertFunction(abi::kVariable, builder.getVoidTy(), builder.getInt64Ty()),
      frame.read(address).ir());
  call->setDebugLoc(llvm::cast<llvm::DILocation>(variable->getOperand(2)));
  call->setMetadata(
      abi::kVariable,
      llvm::MDNode::get(module_.getContext(), {variable->getOperand(0), variable->getOperand(1)}));
  return true;
}

bool DebugMarks::is_mark(const ptx::Instruction& instruction, const char* name) const {
  const auto operands = function_->operands_of(instruction);
  return operands.size() >= 2 && operands[0].kind == Kind::kRegister &&
         function_->variables[operands[0].index].name == name;
}

llvm::MDNode* DebugMarks::entry(const ptx::Instruction& mark,
                                const std::vector<llvm::MDNode*>& entries) const {
  const ptx::Operand& number = function_->operands_of(mark).back();
  if (number.kind != Kind::kInteger || static_cast<std::uint64_t>(number.value) >= entries.size())
    source_.fail(mark.line, kDamaged);
  return entries[number.value];
}

DebugMarks::Table DebugMarks::read_table(const ptx::Variable& variable) {
  std::string bitcode(reinterpret_cast<const char*>(variable.initial_bytes.data()),
                      variable.initial_bytes.size());
  bitcode.resize(variable.size);
  auto parsed = llvm::parseBitcodeFile({bitcode, "debug table"}, module_.getContext());
  if (!parsed)
    source_.fail(variable.line, std::string(kDamaged) + ": " + toString(parsed.takeError()));
  // Metadata belongs to the context, and so outlives this module.
  llvm::Module& holder = **parsed;
  for (llvm::DICompileUnit* unit : holder.debug_compile_units()) {
    demote_global_variables(module_, *unit);
    module_.getOrInsertNamedMetadata("llvm.dbg.cu")->addOperand(unit);
  }
  const auto list = [&](const char* name) {
    const auto entries = holder.getOrInsertNamedMetadata(name)->operands();
    return std::vector<llvm::MDNode*>(entries.begin(), entries.end());
  };
  return {list(abi::debug::kPlaces), list(abi::debug::kVariables)};
}

}  // namespace anywarp::lower
