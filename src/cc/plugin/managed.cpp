// A __managed__ variable has one address for the host and all devices, and only the runtime knows
// it. Clang treats the variable as if its address were a constant. So each use gets a look-up:
//
//     source              device code                     host code
//     __managed__ int n;  ManagedRecord record;           void* shadow;
//     n += 1;             *(int*)record.address += 1;     *(int*)resolve(&shadow) += 1;
//
// The hard case is an initial value that holds the address, as in `int* p = &n`. The host sets such
// a variable in a constructor. The device has no constructors, so there it is an error.
#include "cc/plugin/managed.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/managed.h"

namespace anywarp::cc {
namespace {

/// As in host_defines.h.
constexpr llvm::StringRef kSection = "anywarp.managed";

using Variables = llvm::SmallSetVector<llvm::GlobalVariable*, 4>;

void refuse(const llvm::GlobalVariable& variable, const llvm::Twine& problem) {
  variable.getContext().emitError(variable.getParent()->getSourceFileName() +
                                  ": the __managed__ variable '" +
                                  llvm::demangle(variable.getName()) + "' " + problem);
}

/// These lists only keep symbols alive. Clang's has the `extern` ones that only host code uses.
bool is_list_of_used(const llvm::GlobalVariable& variable) {
  return variable.getName().starts_with("llvm.") ||
         variable.getName() == "__clang_gpu_used_external";
}

/// Adds the variables whose initial values hold `constant`.
void find_holders(llvm::Constant& constant, Variables& holders) {
  for (llvm::User* user : constant.users()) {
    if (auto* holder = llvm::dyn_cast<llvm::GlobalVariable>(user)) {
      if (!is_list_of_used(*holder)) holders.insert(holder);
    } else if (auto* outer = llvm::dyn_cast<llvm::Constant>(user)) {
      find_holders(*outer, holders);
    }
  }
}

/// Clang fills a local array such as {&a, &b} by copying it from a constant.
void store_instead_of_copying(llvm::GlobalVariable& constant) {
  llvm::SmallVector<llvm::User*> users(constant.users());
  while (!users.empty()) {
    llvm::User* user = users.pop_back_val();
    if (llvm::isa<llvm::AddrSpaceCastOperator>(user)) llvm::append_range(users, user->users());
    auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(user);
    if (copy == nullptr ||
        copy->getLengthInBytes() !=
            constant.getDataLayout().getTypeAllocSize(constant.getValueType()).getFixedValue()) {
      continue;
    }
    llvm::IRBuilder<>(copy).CreateAlignedStore(constant.getInitializer(), copy->getRawDest(),
                                               copy->getDestAlign().valueOrOne());
    copy->eraseFromParent();
  }
  constant.removeDeadConstantUsers();
}

/// The variables that need the address of `variable` before any code runs.
Variables holders_of(llvm::GlobalVariable& variable) {
  Variables holders;
  find_holders(variable, holders);
  holders.remove_if([](llvm::GlobalVariable* holder) {
    if (!holder->isConstant() || !holder->hasLocalLinkage()) return false;
    store_instead_of_copying(*holder);
    if (!holder->use_empty()) return false;
    holder->eraseFromParent();
    return true;
  });
  return holders;
}

/// Makes `variable` an operand of instructions, wherever functions use it.
llvm::SmallVector<llvm::Use*> uses_in_code(llvm::GlobalVariable& variable) {
  llvm::convertUsersOfConstantsToInstructions(&variable);
  llvm::SmallVector<llvm::Use*> uses;
  for (llvm::Use& use : variable.uses()) {
    if (llvm::isa<llvm::Instruction>(use.getUser())) uses.push_back(&use);
  }
  return uses;
}

/// A new variable with the linkage of `old`, defined as `value` if `old` is defined.
llvm::GlobalVariable* stand_in_for(llvm::GlobalVariable& old, llvm::Constant* value,
                                   const llvm::Twine& name) {
  auto* variable = new llvm::GlobalVariable(
      *old.getParent(), value->getType(), false, old.getLinkage(),
      old.isDeclaration() ? nullptr : value, name, nullptr, llvm::GlobalValue::NotThreadLocal,
      old.getAddressSpace(), /*isExternallyInitialized=*/true);
  variable->setVisibility(old.getVisibility());
  variable->setDSOLocal(old.isDSOLocal());
  return variable;
}

// The device

std::string record_name(llvm::GlobalVariable& variable, bool relocatable) {
  std::string name = abi::kManagedPrefix + variable.getName().str();
  llvm::replace(name, '.', '_');
  // The runtime finds records by name, so those that other files cannot see must differ too.
  if (relocatable && variable.hasLocalLinkage()) {
    llvm::Module& module = *variable.getParent();
    name += llvm::utohexstr(
        llvm::xxh3_64bits(module.getSourceFileName() + llvm::getUniqueModuleId(&module)));
  }
  return name;
}

llvm::Constant* record_of(llvm::GlobalVariable& variable) {
  llvm::IRBuilder<> builder(variable.getContext());
  llvm::Constant* none = llvm::ConstantPointerNull::get(builder.getPtrTy());
  llvm::Constant* initial_value = none;
  std::uint64_t size = 0;
  if (!variable.isDeclaration()) {
    size = variable.getDataLayout().getTypeAllocSize(variable.getValueType());
    llvm::Constant* value = variable.getInitializer();
    if (!value->isNullValue() && !llvm::isa<llvm::UndefValue>(value)) {
      llvm::GlobalVariable* image = stand_in_for(variable, value, "__anywarp_initial_value");
      image->setLinkage(llvm::GlobalValue::InternalLinkage);
      initial_value = llvm::ConstantExpr::getAddrSpaceCast(image, builder.getPtrTy());
    }
  }
  return llvm::ConstantStruct::getAnon({none, builder.getInt64(size),
                                        builder.getInt64(variable.getAlign().valueOrOne().value()),
                                        initial_value});
}

void lower_for_device(llvm::GlobalVariable& variable, bool relocatable) {
  if (const Variables holders = holders_of(variable); !holders.empty()) {
    refuse(variable, "has no constant address, so it cannot initialize '" +
                         llvm::demangle(holders.front()->getName()) + "'");
    return;
  }
  llvm::Module& module = *variable.getParent();
  llvm::GlobalVariable* record =
      stand_in_for(variable, record_of(variable), record_name(variable, relocatable));
  if (record->hasLocalLinkage()) record->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  if (!record->isDeclaration()) llvm::appendToCompilerUsed(module, record);

  llvm::DenseMap<llvm::Function*, llvm::LoadInst*> addresses;
  for (llvm::Use* use : uses_in_code(variable)) {
    llvm::Function* function = llvm::cast<llvm::Instruction>(use->getUser())->getFunction();
    llvm::LoadInst*& address = addresses[function];
    if (address == nullptr) {
      llvm::IRBuilder<> builder(&function->getEntryBlock().front());
      address = builder.CreateLoad(variable.getType(), record);
      address->setMetadata(llvm::LLVMContext::MD_invariant_load,
                           llvm::MDNode::get(module.getContext(), {}));
    }
    use->set(address);
  }
  variable.replaceAllUsesWith(record);  // in the lists of variables to keep
  variable.eraseFromParent();
}

// The host

/// Gives the variables their values when the program starts, once all files have registered.
void initialize_at_start(const Variables& holders) {
  constexpr int kAfterRegistration = 102;
  llvm::Module& module = *holders.front()->getParent();
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Function* constructor =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                             llvm::GlobalValue::InternalLinkage, "point_to_managed", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", constructor));
  for (llvm::GlobalVariable* holder : holders) {
    builder.CreateAlignedStore(holder->getInitializer(), holder, holder->getAlign().valueOrOne());
    holder->setInitializer(llvm::Constant::getNullValue(holder->getValueType()));
    holder->setConstant(false);
    holder->setExternallyInitialized(true);
  }
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(module, constructor, kAfterRegistration);
}

llvm::FunctionCallee resolver(llvm::Module& module) {
  auto* pointer = llvm::PointerType::getUnqual(module.getContext());
  llvm::FunctionCallee callee = module.getOrInsertFunction(abi::kResolveManaged, pointer, pointer);
  // So it moves out of loops, but not past a call such as cudaDeviceReset.
  auto* function = llvm::cast<llvm::Function>(callee.getCallee());
  function->setMemoryEffects(llvm::MemoryEffects::inaccessibleMemOnly(llvm::ModRefInfo::Ref));
  function->setDoesNotThrow();
  function->setWillReturn();
  return callee;
}

void lower_for_host(llvm::GlobalVariable& variable) {
  llvm::Module& module = *variable.getParent();
  const Variables holders = holders_of(variable);
  if (llvm::any_of(holders, [](auto* holder) { return holder->isThreadLocal(); })) {
    refuse(variable, "has no constant address, so it cannot initialize a thread_local variable");
    return;
  }
  if (!holders.empty()) initialize_at_start(holders);

  llvm::GlobalVariable* shadow =
      stand_in_for(variable, llvm::Constant::getNullValue(variable.getType()), "");
  shadow->setComdat(variable.getComdat());
  bool is_registered = variable.isDeclarationForLinker();
  bool is_used = false;
  for (llvm::Use* use : uses_in_code(variable)) {
    if (use->get() != &variable) continue;
    auto* user = llvm::cast<llvm::Instruction>(use->getUser());
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->getCalledOperand()->getName() == "__cudaRegisterVar") {
      call->setCalledFunction(
          module.getOrInsertFunction(abi::kRegisterManaged, call->getFunctionType()));
      is_registered = true;
      continue;
    }
    is_used = true;
    auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    llvm::BasicBlock* from = phi != nullptr ? phi->getIncomingBlock(*use) : nullptr;
    llvm::IRBuilder<> builder(from != nullptr ? from->getTerminator() : user);
    llvm::Value* address = builder.CreateCall(resolver(module), shadow);
    if (phi != nullptr) {
      phi->setIncomingValueForBlock(from, address);
    } else {
      use->set(address);
    }
  }
  if (is_used && !is_registered) refuse(variable, "cannot be local to a host function");
  shadow->takeName(&variable);
  variable.replaceAllUsesWith(shadow);
  variable.eraseFromParent();
}

}  // namespace

void mark_managed_variables(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getSection() != kSection) continue;
    variable.setSection("");
    variable.setExternallyInitialized(true);
    module.getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(llvm::MDNode::get(
            context,
            {llvm::ValueAsMetadata::get(&variable), llvm::MDString::get(context, "managed"),
             llvm::ValueAsMetadata::get(llvm::IRBuilder<>(context).getInt32(1))}));
  }
}

void lower_managed_variables(llvm::Module& module, bool relocatable) {
  Variables managed;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getSection() == kSection) managed.insert(&variable);
  }
  for (llvm::GlobalVariable* variable : managed) {
    if (module.getTargetTriple().isNVPTX()) {
      lower_for_device(*variable, relocatable);
    } else {
      lower_for_host(*variable);
    }
  }
}

}  // namespace anywarp::cc
