#include "nvvm/modules.h"

#include <fmt/format.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/IPO/Internalize.h>

#include "abi/nvvm_tool.h"
#include "nvvm/dialect.h"
#include "nvvm/settings.h"
#include "support/files.h"

namespace anywarp::nvvm {
namespace {

using namespace llvm;

constexpr StringRef kDiscardable = "anywarp-discardable";

void check_origin(const Module& module, const std::string& name) {
  if (!module.getTargetTriple().empty() && module.getTargetTriple().getArch() != Triple::nvptx64) {
    throw Failure(NVVM_ERROR_INVALID_IR, fmt::format("{}: the target triple is {}, not nvptx64",
                                                     name, module.getTargetTriple().str()));
  }
  const NamedMDNode* versions = module.getNamedMetadata("nvvmir.version");
  if (versions == nullptr) return;
  for (const MDNode* version : versions->operands()) {
    const auto* major = version->getNumOperands() == 0
                            ? nullptr
                            : mdconst::dyn_extract_or_null<ConstantInt>(version->getOperand(0));
    if (major == nullptr || major->getSExtValue() > abi::nvvm::kIrVersion) {
      throw Failure(NVVM_ERROR_IR_VERSION_MISMATCH,
                    fmt::format("{} needs an NVVM IR newer than {}", name, abi::nvvm::kIrVersion));
    }
  }
}

std::unique_ptr<Module> read_module(const ModuleFile& file, const TargetMachine& machine,
                                    LLVMContext& context) {
  std::string bytes = support::read_file(file.path).value_or("");
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  if (!isBitcode(start, start + bytes.size())) bytes.resize(std::strlen(bytes.c_str()));
  SMDiagnostic diagnostic;
  std::unique_ptr<Module> module =
      getLazyIRModule(MemoryBuffer::getMemBufferCopy(bytes, file.name), diagnostic, context);
  std::string message;
  raw_string_ostream stream(message);
  if (module == nullptr) {
    diagnostic.print(nullptr, stream, false, false);
    throw Failure(NVVM_ERROR_INVALID_IR, message);
  }
  check_origin(*module, file.name);
  module->setTargetTriple(machine.getTargetTriple());
  module->setDataLayout(machine.createDataLayout());
  // Most of libdevice is never read.
  if (file.is_lazy && module->getMaterializer() != nullptr) return module;
  if (Error error = module->materializeAll()) message = toString(std::move(error));
  if (!message.empty() || verifyModule(*module, &stream)) {
    throw Failure(NVVM_ERROR_INVALID_IR, file.name + ": " + message);
  }
  return module;
}

void hide_added(Module& module, const StringSet<>& added) {
  internalizeModule(module,
                    [&](const GlobalValue& value) { return !added.contains(value.getName()); });
}

}  // namespace

std::unique_ptr<Module> link_modules(const std::vector<ModuleFile>& files,
                                     const TargetMachine& machine, LLVMContext& context) {
  auto whole = std::make_unique<Module>("program", context);
  whole->setTargetTriple(machine.getTargetTriple());
  whole->setDataLayout(machine.createDataLayout());
  Linker linker(*whole);
  for (const bool lazy : {false, true}) {
    for (const ModuleFile& file : files) {
      if (file.is_lazy != lazy) continue;
      std::unique_ptr<Module> module = read_module(file, machine, context);
      // The linker would drop one that only a later module calls.
      for (Function& function : *module) {
        if (function.hasLinkOnceLinkage() && !lazy) {
          function.setLinkage(GlobalValue::WeakODRLinkage);
          function.addFnAttr(kDiscardable);
        }
      }
      if (lazy ? linker.linkInModule(std::move(module), Linker::LinkOnlyNeeded, hide_added)
               : linker.linkInModule(std::move(module))) {
        throw Failure(NVVM_ERROR_COMPILATION, "cannot link " + file.name);
      }
    }
  }
  for (Function& function : *whole) {
    if (function.hasFnAttribute(kDiscardable)) function.setLinkage(GlobalValue::InternalLinkage);
  }
  upgrade_dialect(*whole);
  return whole;
}

}  // namespace anywarp::nvvm
