#include "jit/compilation.h"

#include <fmt/format.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <chrono>
#include <system_error>

#include "jit/machine.h"
#include "support/internal_error.h"

namespace anywarp::jit {

using namespace llvm;

namespace {

/// On x86, LLVM ends a function that uses wide vectors by clearing the high half of every register,
/// even one that has just restored them all for its caller.
void keep_preserved_vectors(Module& module, const TargetMachine& machine) {
  for (Function& function : module) {
    if (function.getCallingConv() == CallingConv::PreserveAll && machine.getTargetTriple().isX86())
      function.addFnAttr("target-features",
                         machine.getTargetFeatureString().str() + ",-vzeroupper");
  }
}

}  // namespace

Compilation::Compilation(std::unique_ptr<Module> module, const std::string& dump_folder,
                         const std::string& name, bool verifies)
    : module_(std::move(module)),
      code_generator_(Machine::host().code_generator()),
      verifies_(verifies) {
  module_->setTargetTriple(code_generator_->getTargetTriple());
  module_->setDataLayout(code_generator_->createDataLayout());
  verify();
  if (dump_folder.empty()) return;
  dump_folder_ = dump_folder + "/" + name;
  if (const std::error_code error = sys::fs::create_directories(dump_folder_))
    throw std::system_error(error, "ANYWARP_DUMP: cannot create " + dump_folder_);
  pass("lower", [] {});
}

void Compilation::pass(const char* name, function_ref<void()> run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  last_pass_ = name;
  if (dump_folder_.empty()) return;
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  std::string text = fmt::format("; {} took {:.1f} ms\n", name, took.count());
  raw_string_ostream(text) << *module_;
  dump(fmt::format("{:02}-{}.ll", passes_run_++, name), text);
  verify();
}

void Compilation::llvm_passes(const char* name, const char* passes) {
  if (verifies_) verify();
  pass(name, [&] {
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
    PassBuilder builder(code_generator_.get());
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    ModulePassManager manager;
    cantFail(builder.parsePassPipeline(manager, passes));
    manager.run(*module_, modules);
  });
}

std::string Compilation::emit_object(Effort effort) {
  // Wrong IR would give wrong code, and LLVM does not look by itself.
  verify();
  keep_preserved_vectors(*module_, *code_generator_);
  if (effort == Effort::kLeast) code_generator_->setOptLevel(CodeGenOptLevel::None);
  if (!dump_folder_.empty())
    dump("code.s", emit(*CloneModule(*module_), CodeGenFileType::AssemblyFile));
  std::string object;
  pass("generate", [&] { object = emit(*module_, CodeGenFileType::ObjectFile); });
  return object;
}

std::string Compilation::emit(Module& module, CodeGenFileType type) const {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager manager;
  if (code_generator_->addPassesToEmitFile(manager, stream, nullptr, type))
    throw support::InternalError("LLVM cannot generate code for this CPU");
  manager.run(module);
  return std::string(bytes);
}

void Compilation::verify() const {
  std::string complaints;
  raw_string_ostream stream(complaints);
  if (verifyModule(*module_, &stream))
    throw support::InternalError(
        fmt::format("invalid IR after the step '{}': {:.2000}", last_pass_, complaints));
}

void Compilation::dump(const std::string& name, const std::string& text) const {
  std::error_code error;
  raw_fd_ostream file(dump_folder_ + "/" + name, error);
  if (error) throw std::system_error(error, "ANYWARP_DUMP: cannot write in " + dump_folder_);
  file << text;
}

}  // namespace anywarp::jit
