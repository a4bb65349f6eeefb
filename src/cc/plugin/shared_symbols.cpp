#include "cc/plugin/shared_symbols.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/interface_file.h"
#include "cc/plugin/annotations.h"
#include "cc/plugin/output_file.h"

namespace anywarp::cc {
namespace {

// The arguments that __cudaRegisterFunction and __cudaRegisterVar have in common.
constexpr unsigned kRegisteredAddress = 1;
constexpr std::array<unsigned, 2> kRegisteredNames = {2, 3};

llvm::CallInst* registration_of(llvm::GlobalValue& symbol) {
  for (llvm::User* user : symbol.users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr) continue;
    const llvm::StringRef callee = call->getCalledOperand()->getName();
    if ((callee == "__cudaRegisterFunction" || callee == "__cudaRegisterVar") &&
        call->getArgOperand(kRegisteredAddress) == &symbol) {
      return call;
    }
  }
  return nullptr;
}

/// In relocatable code, Clang sets a file's static symbols apart by a suffix. Gives npos if the
/// name has none.
std::size_t start_of_suffix(llvm::StringRef name) {
  return std::min(name.rfind("__intern__"), name.rfind("__static__"));
}

std::string with_suffix_of(llvm::StringRef name, llvm::StringRef old_name) {
  return (name + old_name.substr(start_of_suffix(old_name))).str();
}

/// A name in PTX has only ASCII, so any other byte is written as $ and two digits.
std::string in_ascii(llvm::StringRef name) {
  std::string spelled;
  for (const char byte : name) {
    spelled +=
        llvm::isASCII(byte) ? std::string(1, byte) : "$" + llvm::toHex(llvm::StringRef(&byte, 1));
  }
  return spelled;
}

/// As nvcc does. `description` has the symbol's place, a tab, and then its name in quotes.
void refuse_name_beyond_ascii(llvm::Module& module, llvm::StringRef description) {
  const auto [place, rest] = description.split('\t');
  const llvm::StringRef name = rest.drop_front().split('\'').first;
  if (llvm::isASCII(name)) return;
  module.getContext().emitError(
      place + ": the name of a kernel or device variable must be ASCII, and '" + name + "' is not");
}

std::string rename_on_device(llvm::GlobalValue& symbol, llvm::StringRef agreed_name) {
  if (!agreed_name.empty()) symbol.setName(with_suffix_of(agreed_name, symbol.getName()));
  symbol.setName(in_ascii(symbol.getName()));
  return symbol.getName().str();
}

std::string rename_on_host(llvm::CallInst& registration, llvm::StringRef agreed_name) {
  llvm::StringRef old_name;
  llvm::getConstantStringInfo(registration.getArgOperand(kRegisteredNames[0]), old_name);
  const std::string name =
      in_ascii(agreed_name.empty() ? old_name.str() : with_suffix_of(agreed_name, old_name));
  if (name == old_name) return name;
  llvm::Constant* text = llvm::IRBuilder<>(&registration).CreateGlobalString(name);
  for (const unsigned argument : kRegisteredNames) registration.setArgOperand(argument, text);
  return name;
}

/// A kernel's stub also names itself, to say which kernel it launches.
bool is_used_by_host_code(const llvm::GlobalValue& symbol, const llvm::CallInst& registration) {
  return llvm::any_of(symbol.users(), [&](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction == nullptr ||
           (instruction != &registration && instruction->getFunction() != &symbol);
  });
}

/// Functions that the host lacks would fail the link, and it could not call them anyway.
llvm::Constant* without_missing_functions(llvm::Constant* value) {
  if (const auto* function = llvm::dyn_cast<llvm::Function>(value->stripPointerCasts())) {
    return function->isDeclaration() ? llvm::Constant::getNullValue(value->getType()) : value;
  }
  if (!llvm::isa<llvm::ConstantArray, llvm::ConstantStruct, llvm::ConstantExpr>(value))
    return value;
  llvm::SmallVector<llvm::Constant*> parts;
  for (llvm::Value* part : value->operands()) {
    parts.push_back(without_missing_functions(llvm::cast<llvm::Constant>(part)));
  }
  if (auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value)) {
    return expression->getWithOperands(parts);
  }
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(value->getType())) {
    return llvm::ConstantArray::get(array, parts);
  }
  return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(value->getType()), parts);
}

void check_register_limit(const llvm::Function& kernel, std::int64_t count) {
  if (count > 0 && !kernel.hasFnAttribute("nvvm.maxntid")) return;
  const llvm::DISubprogram* source = kernel.getSubprogram();
  const std::string place =
      source == nullptr ? kernel.getName().str()
                        : (source->getFilename() + ":" + llvm::Twine(source->getLine())).str();
  kernel.getContext().emitError(
      place + (count > 0 ? ": a kernel cannot have both __launch_bounds__ and __maxnreg__"
                         : ": __maxnreg__ takes a positive number"));
}

}  // namespace

void settle_shared_names(llvm::Module& module, llvm::StringRef path) {
  std::string lines;
  llvm::StringSet<> names;
  for (const Annotation& annotation : take_annotations(module, kInterfaceAnnotation)) {
    const auto [agreed_name, description] = annotation.rest.drop_front().split('\t');
    llvm::GlobalValue& symbol = *annotation.target;
    const char* kind =
        llvm::isa<llvm::Function>(symbol) ? abi::kKernelSymbol : abi::kVariableSymbol;
    symbol.removeDeadConstantUsers();
    std::string name;
    bool is_used = true;
    if (module.getTargetTriple().isNVPTX()) {
      refuse_name_beyond_ascii(module, description);
      name = rename_on_device(symbol, agreed_name);
    } else if (llvm::CallInst* registration = registration_of(symbol)) {
      name = rename_on_host(*registration, agreed_name);
      is_used = is_used_by_host_code(symbol, *registration);
    } else {
      continue;
    }
    if (!names.insert(name).second) {
      module.getContext().emitError(description.split('\t').first +
                                    ": two instances of this get the symbol " + name +
                                    "; put their lambdas on separate lines");
    }
    lines +=
        llvm::join_items('\t', kind, name, is_used ? abi::kUsedSymbol : "", description) + '\n';
  }
  if (!path.empty()) write_output_file(module, path, lines);
  if (!module.getTargetTriple().isNVPTX()) return;
  for (llvm::GlobalValue& symbol : module.global_values()) {
    if (!llvm::isASCII(symbol.getName())) symbol.setName(in_ascii(symbol.getName()));
  }
}

void join_renamed_statics(llvm::Module& module) {
  llvm::SmallSetVector<llvm::GlobalValue*, 4> replaced;
  for (llvm::GlobalValue& symbol : module.global_values()) {
    const llvm::StringRef name = symbol.getName();
    llvm::GlobalValue* old = module.getNamedValue(name.substr(0, start_of_suffix(name)));
    if (old == nullptr || old == &symbol || !old->isDeclaration()) continue;
    old->replaceAllUsesWith(
        llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(&symbol, old->getType()));
    replaced.insert(old);
  }
  for (llvm::GlobalValue* old : replaced) old->eraseFromParent();
}

void initialize_stand_ins(llvm::Module& module) {
  if (module.getTargetTriple().isNVPTX()) return;
  for (const Annotation& annotation : take_annotations(module, kValueAnnotation)) {
    auto& stand_in = llvm::cast<llvm::GlobalVariable>(*annotation.target);
    stand_in.replaceInitializer(without_missing_functions(annotation.arguments.front()));
  }
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.hasInitializer() && llvm::isa<llvm::UndefValue>(variable.getInitializer())) {
      variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
    }
  }
}

void limit_registers(llvm::Module& module, unsigned limit) {
  constexpr llvm::StringRef kLimit = "nvvm.maxnreg";
  const std::vector<Annotation> annotations = take_annotations(module, kRegistersAnnotation);
  if (!module.getTargetTriple().isNVPTX()) return;
  for (llvm::Function& function : module) {
    // As with nvcc, __launch_bounds__ wins over the flag.
    if (limit != 0 && function.getCallingConv() == llvm::CallingConv::PTX_Kernel &&
        !function.isDeclaration() && !function.hasFnAttribute("nvvm.maxntid")) {
      function.addFnAttr(kLimit, std::to_string(limit));
    }
  }
  for (const Annotation& annotation : annotations) {
    auto* kernel = llvm::dyn_cast<llvm::Function>(annotation.target);
    const auto* count = llvm::dyn_cast<llvm::ConstantInt>(annotation.arguments.front());
    if (kernel != nullptr && count != nullptr) {
      check_register_limit(*kernel, count->getSExtValue());
      kernel->addFnAttr(kLimit, std::to_string(count->getZExtValue()));
    } else {
      module.getContext().emitError("__maxnreg__ takes an integer, and belongs on a kernel: " +
                                    annotation.target->getName());
    }
  }
}

}  // namespace anywarp::cc
