#include "cc/plugin/side_table.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/managed.h"
#include "abi/side_table.h"
#include "abi/thread_ir.h"
#include "cc/plugin/output_file.h"

namespace anywarp::cc {
namespace {

using abi::SideTable;

std::vector<std::uint32_t> pointer_offsets_in(llvm::Type* type, const llvm::DataLayout& layout) {
  if (type->isPointerTy()) return {0};
  std::vector<std::uint32_t> offsets;
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) {
    const std::vector<std::uint32_t> inner = pointer_offsets_in(array->getElementType(), layout);
    const std::uint64_t stride = layout.getTypeAllocSize(array->getElementType());
    for (std::uint64_t i = 0; !inner.empty() && i < array->getNumElements(); ++i) {
      for (const std::uint32_t offset : inner) offsets.push_back(i * stride + offset);
    }
  }
  // Clang gives a union the type of one of its members, and only the name shows that it is one.
  auto* record = llvm::dyn_cast<llvm::StructType>(type);
  if (record == nullptr || (record->hasName() && record->getName().starts_with("union."))) {
    return offsets;
  }
  for (unsigned i = 0; i < record->getNumElements(); ++i) {
    const std::uint64_t start = layout.getStructLayout(record)->getElementOffset(i);
    for (const std::uint32_t offset : pointer_offsets_in(record->getElementType(i), layout)) {
      offsets.push_back(start + offset);
    }
  }
  return offsets;
}

std::vector<SideTable::Parameter> parameters_of(const llvm::Function& kernel) {
  const llvm::DataLayout& layout = kernel.getDataLayout();
  std::vector<SideTable::Parameter> parameters;
  for (const llvm::Argument& argument : kernel.args()) {
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    parameters.push_back({.size = static_cast<std::uint32_t>(layout.getTypeAllocSize(type)),
                          .pointer_offsets = pointer_offsets_in(type, layout)});
  }
  return parameters;
}

/// Adds the instructions that name `value`, also as part of a constant expression.
void find_instructions_using(const llvm::Value& value,
                             llvm::SmallPtrSetImpl<const llvm::Instruction*>& found) {
  for (const llvm::User* user : value.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
      found.insert(instruction);
    } else if (!llvm::isa<llvm::GlobalValue>(user)) {
      find_instructions_using(*user, found);
    }
  }
}

/// The use with the lowest line and column. Empty if no use has a line.
std::string first_use_of(const llvm::GlobalValue& symbol) {
  llvm::SmallPtrSet<const llvm::Instruction*, 8> users;
  find_instructions_using(symbol, users);
  const auto order = [](const llvm::DILocation* place) {
    return std::tuple(place->getLine(), place->getColumn(), place->getFilename());
  };
  const llvm::DILocation* first = nullptr;
  for (const llvm::Instruction* user : users) {
    const llvm::DILocation* place = user->getDebugLoc().get();
    if (place == nullptr || place->getLine() == 0) continue;
    if (first == nullptr || order(place) < order(first)) first = place;
  }
  if (first == nullptr) return {};
  llvm::SmallString<0> path(first->getFilename());
  llvm::sys::path::make_absolute(first->getDirectory(), path);
  return llvm::formatv("{0}:{1}:{2}", path, first->getLine(), first->getColumn());
}

/// Whether the PTX offers it to other units, or needs it from elsewhere.
bool takes_part_in_linking(const llvm::GlobalValue& symbol) {
  if (symbol.hasLocalLinkage() || symbol.hasExternalWeakLinkage() ||
      symbol.getName().starts_with("llvm.") || symbol.getSection() == abi::kAddressSection) {
    return false;
  }
  if (!symbol.isDeclaration()) return true;
  // The code generator drops unused functions, and a launch supplies `extern __shared__` arrays.
  return llvm::isa<llvm::Function>(symbol) ? !symbol.use_empty()
                                           : symbol.getAddressSpace() != abi::kSharedSpace;
}

SideTable::Symbol describe_symbol(const llvm::GlobalValue& value) {
  SideTable::Symbol symbol{.name = value.getName().str()};
  const auto* function = llvm::dyn_cast<llvm::Function>(&value);
  if (llvm::isa<llvm::GlobalVariable>(value)) {
    symbol.kind = abi::is_managed_record(symbol.name) ? SideTable::Kind::kManagedRecord
                                                      : SideTable::Kind::kVariable;
  } else if (function != nullptr && !function->isDeclaration() &&
             function->getCallingConv() == llvm::CallingConv::PTX_Kernel) {
    symbol.kind = SideTable::Kind::kKernel;
    symbol.parameters = parameters_of(*function);
  }
  if (value.isDeclaration()) {
    symbol.first_use = first_use_of(value);
  } else {
    symbol.linkage =
        value.hasExternalLinkage() ? SideTable::Linkage::kStrong : SideTable::Linkage::kWeak;
  }
  return symbol;
}

std::map<std::string, std::string> take_addresses(llvm::Module& module) {
  std::map<std::string, std::string> addresses;
  const auto is_holder = [](const llvm::Constant* constant) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(constant);
    return variable != nullptr && variable->getSection() == abi::kAddressSection;
  };
  llvm::SmallVector<llvm::GlobalVariable*> holders;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (is_holder(&variable)) holders.push_back(&variable);
  }
  if (!holders.empty()) llvm::removeFromUsedLists(module, is_holder);
  for (llvm::GlobalVariable* holder : holders) {
    const llvm::Value* target = llvm::getUnderlyingObject(holder->getInitializer());
    if (llvm::isa<llvm::GlobalValue>(target)) {
      addresses.emplace(holder->getName(), target->getName());
    }
    holder->removeDeadConstantUsers();
    if (holder->use_empty()) holder->eraseFromParent();
  }
  return addresses;
}

}  // namespace

void write_side_table(llvm::Module& module, llvm::StringRef path) {
  SideTable table;
  for (const llvm::GlobalValue& value : module.global_values()) {
    if (takes_part_in_linking(value)) table.symbols.push_back(describe_symbol(value));
  }
  table.addresses = take_addresses(module);
  write_output_file(module, path, abi::write_side_table(table));
}

}  // namespace anywarp::cc
