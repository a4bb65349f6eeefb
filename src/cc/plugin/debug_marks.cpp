// A debugger on the CPU needs scopes, types and the addresses of variables, and all that reaches
// the device is PTX. So Clang's debug metadata travels whole in an array, and inline PTX ties the
// code to entries of it. The statement `int x = 1;` becomes, roughly:
//
//     add %anywarp_variable1, ADDRESS_OF_X, 3;   on entry: variable 3 of the table is here
//     mov %anywarp_place1, 17;                   what follows comes from place 17 of the table
//     st [ADDRESS_OF_X], 1;
#include "cc/plugin/debug_marks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/debug_marks.h"
#include "abi/thread_ir.h"

namespace anywarp::cc {
namespace {

class DebugMarker {
 public:
  explicit DebugMarker(llvm::Module& module)
      : module_(module), context_(module.getContext()), builder_(context_), types_(module) {}

  void mark(llvm::Function& function) {
    const Variables variables = variables_of(function);
    for (llvm::BasicBlock& block : function) mark_places(block);
    builder_.SetInsertPoint(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    builder_.SetCurrentDebugLocation({});
    write_mark("mov", abi::debug::kTableMark, abi::debug::kTableName);
    mark_place(llvm::DILocation::get(context_, 0, 0, function.getSubprogram()));
    for (const auto& [description, address] : variables) {
      write_mark("add", abi::debug::kVariableMark, "$0, " + std::to_string(variables_.size()),
                 builder_.CreateAddrSpaceCast(address, builder_.getPtrTy()));
      variables_.push_back(description);
    }
  }

  void write_table() {
    if (places_.empty()) return;
    llvm::NamedMDNode* places = module_.getOrInsertNamedMetadata(abi::debug::kPlaces);
    llvm::NamedMDNode* variables = module_.getOrInsertNamedMetadata(abi::debug::kVariables);
    for (llvm::MDNode* place : llvm::make_first_range(places_)) places->addOperand(place);
    for (llvm::MDNode* variable : variables_) variables->addOperand(variable);
    // The standard headers' `using` declarations would be most of the table.
    for (llvm::DICompileUnit* unit : module_.debug_compile_units())
      unit->replaceImportedEntities(nullptr);
    llvm::ValueToValueMapTy map;
    const auto declarations = llvm::CloneModule(module_, map, [](auto*) { return false; });
    module_.eraseNamedMetadata(places);
    module_.eraseNamedMetadata(variables);

    std::string bitcode;
    llvm::raw_string_ostream stream(bitcode);
    llvm::WriteBitcodeToFile(*declarations, stream);
    llvm::Constant* bytes = llvm::ConstantDataArray::getString(context_, bitcode, false);
    llvm::appendToCompilerUsed(
        module_,
        new llvm::GlobalVariable(module_, bytes->getType(), true,
                                 llvm::GlobalValue::InternalLinkage, bytes, abi::debug::kTableName,
                                 nullptr, llvm::GlobalValue::NotThreadLocal, abi::kGlobalSpace));
  }

 private:
  /// Addresses, by the entries of abi::debug::kVariables.
  using Variables = llvm::MapVector<llvm::MDNode*, llvm::Value*>;

  void write_mark(const char* opcode, const char* mark, const std::string& operands,
                  llvm::Value* address = nullptr) {
    const std::string text =
        llvm::formatv("{{ .reg .u64 {1}; {0}.u64 {1}, {2}; }", opcode, mark, operands);
    llvm::SmallVector<llvm::Value*, 1> arguments;
    if (address != nullptr) arguments.push_back(address);
    const llvm::SmallVector<llvm::Type*, 1> types(arguments.size(), builder_.getPtrTy());
    auto* type = llvm::FunctionType::get(builder_.getVoidTy(), types, false);
    builder_.CreateCall(llvm::InlineAsm::get(type, text, arguments.empty() ? "" : "l", true),
                        arguments);
  }

  void mark_place(llvm::DILocation* place) {
    const std::size_t number = places_.try_emplace(place, places_.size()).first->second;
    write_mark("mov", abi::debug::kPlaceMark, std::to_string(number));
  }

  void mark_places(llvm::BasicBlock& block) {
    const llvm::DILocation* current = nullptr;
    for (llvm::Instruction& instruction : block) {
      const llvm::DebugLoc& at = instruction.getDebugLoc();
      if (!at || at.getLine() == 0 || llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction))
        continue;
      auto* place =
          llvm::DILocation::get(context_, at.getLine(), 0, at.getScope(), at.getInlinedAt());
      if (std::exchange(current, place) == place) continue;
      builder_.SetInsertPoint(&instruction);
      mark_place(place);
    }
  }

  Variables variables_of(llvm::Function& function) {
    Variables variables;
    const auto add = [&](llvm::DILocalVariable* variable, llvm::DIExpression* expression,
                         const llvm::DebugLoc& at, llvm::Value* address) {
      auto* scope = llvm::DILocation::get(context_, 0, 0, variable->getScope(), at.getInlinedAt());
      variables[llvm::MDNode::get(context_, {variable, expression, scope})] = address;
    };
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::DbgVariableRecord& record :
           llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        if (record.isDbgDeclare() && is_known_on_entry(record.getAddress()))
          add(record.getVariable(), record.getExpression(), record.getDebugLoc(),
              record.getAddress());
      }
      const llvm::DebugLoc& at = instruction.getDebugLoc();
      for (llvm::Value* operand : instruction.operands()) {
        if (!at || !llvm::isa<llvm::Constant>(operand)) continue;
        auto* global = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(operand));
        if (global == nullptr) continue;
        if (auto* variable = as_local(*global, at->getScope()->getSubprogram()))
          add(variable, types_.createExpression(), at, global);
      }
    }
    return variables;
  }

  static bool is_known_on_entry(const llvm::Value* address) {
    const auto* slot = llvm::dyn_cast_if_present<llvm::AllocaInst>(address);
    return slot != nullptr ? slot->isStaticAlloca()
                           : llvm::isa_and_present<llvm::Argument>(address);
  }

  /// A variable in shared, global or constant memory has no fixed address on the CPU, so it shows
  /// as a local of each function that uses it. Null if it has no name in the source.
  llvm::DILocalVariable* as_local(const llvm::GlobalVariable& global, llvm::DISubprogram* user) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> descriptions;
    global.getDebugInfo(descriptions);
    llvm::StringRef name;
    llvm::DIType* type = nullptr;
    if (!descriptions.empty()) {
      name = descriptions.front()->getVariable()->getName();
      type = descriptions.front()->getVariable()->getType();
    } else if (global.getAddressSpace() == abi::kSharedSpace) {
      name = global.getName();
      type = dynamic_array_type(global.getValueType());
    }
    if (name.empty() || llvm::is_contained({"threadIdx", "blockIdx", "blockDim", "gridDim"}, name))
      return nullptr;
    return types_.createAutoVariable(user, name, user->getFile(), user->getLine(), type);
  }

  /// Clang does not describe `extern __shared__` arrays. Anything but numbers shows as bytes.
  llvm::DIType* dynamic_array_type(llvm::Type* type) {
    if (type->isArrayTy()) type = type->getArrayElementType();
    const unsigned bits = type->getScalarSizeInBits();
    llvm::DIType* element = types_.createBasicType("char", 8, llvm::dwarf::DW_ATE_signed_char);
    if (type->isFloatTy() || type->isDoubleTy()) {
      element =
          types_.createBasicType(bits == 32 ? "float" : "double", bits, llvm::dwarf::DW_ATE_float);
    } else if (type->isIntegerTy() && bits > 8) {
      element = types_.createBasicType(llvm::formatv("int{0}_t", bits).str(), bits,
                                       llvm::dwarf::DW_ATE_signed);
    }
    return types_.createArrayType(0, 0, element,
                                  types_.getOrCreateArray(types_.getOrCreateSubrange(0, -1)));
  }

  llvm::Module& module_;
  llvm::LLVMContext& context_;
  llvm::IRBuilder<> builder_;
  llvm::DIBuilder types_;
  llvm::MapVector<llvm::DILocation*, std::size_t> places_;
  std::vector<llvm::MDNode*> variables_;
};

}  // namespace

void add_debug_marks(llvm::Module& module) {
  DebugMarker marker(module);
  for (llvm::Function& function : module) {
    if (!function.isDeclarationForLinker() && function.getSubprogram() != nullptr)
      marker.mark(function);
  }
  marker.write_table();
}

void add_host_indices(llvm::Module& module) {
  if (module.debug_compile_units().empty()) return;
  llvm::DICompileUnit* unit = *module.debug_compile_units_begin();
  llvm::DIBuilder builder(module, true, unit);
  llvm::DIType* number = builder.createBasicType("unsigned int", 32, llvm::dwarf::DW_ATE_unsigned);
  llvm::SmallVector<llvm::Metadata*> axes;
  for (const char* axis : {"x", "y", "z"}) {
    axes.push_back(builder.createMemberType(nullptr, axis, nullptr, 0, 32, 0, 32 * axes.size(),
                                            llvm::DINode::FlagZero, number));
  }
  llvm::DIType* type =
      builder.createStructType(nullptr, "", nullptr, 0, 96, 0, llvm::DINode::FlagZero, nullptr,
                               builder.getOrCreateArray(axes));
  llvm::Constant* none =
      llvm::ConstantDataArray::get(module.getContext(), llvm::ArrayRef<unsigned>{~0U, ~0U, ~0U});
  auto* storage = new llvm::GlobalVariable(module, none->getType(), true,
                                           llvm::GlobalValue::InternalLinkage, none, "no_index");
  for (const char* name : {"threadIdx", "blockIdx"}) {
    storage->addDebugInfo(
        builder.createGlobalVariableExpression(unit, name, "", unit->getFile(), 0, type, true));
  }
  llvm::appendToCompilerUsed(module, storage);
  builder.finalize();
}

}  // namespace anywarp::cc
