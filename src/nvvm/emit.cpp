#include "nvvm/emit.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

#include "cc/plugin/for_check.h"
#include "cc/plugin/header_lines.h"
#include "producers/numba.h"

namespace anywarp::nvvm {
namespace {

using namespace llvm;

void set_float_modes(Module& module, const Settings& settings) {
  module.setModuleFlag(Module::Override, "nvvm-reflect-ftz", settings.flush_denormals ? 1U : 0U);
  for (Function& function : module) {
    if (settings.flush_denormals && !function.isDeclaration()) {
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    }
  }
}

void optimize(Module& module, TargetMachine& machine, const Settings& settings) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager cycles;
  ModuleAnalysisManager modules;
  PassInstrumentationCallbacks callbacks;
  PassBuilder builder(&machine, {}, {}, &callbacks);
  cc::record_function_names(module);
  if (settings.for_check) cc::keep_accesses(builder);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(cycles);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, cycles, modules);
  builder
      .buildPerModuleDefaultPipeline(settings.optimize ? OptimizationLevel::O3
                                                       : OptimizationLevel::O0)
      .run(module, modules);
  if (settings.debug) return;
  for (Function& function : module) {
    if (settings.for_check && !function.isDeclaration()) cc::separate_local_arrays(function);
  }
  // A finding should name the user's line, not one in the Python package that it called.
  cc::attribute_headers_to_callers(module, {}, producers::numba::owns);
}

}  // namespace

std::unique_ptr<TargetMachine> make_machine(const Settings& settings) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  std::vector<const char*> flags{"nvvm"};
  if (!settings.precise_division) flags.push_back("-nvptx-prec-divf32=1");
  if (!settings.precise_square_root) flags.push_back("-nvptx-prec-sqrtf32=0");
  if (settings.for_check) flags.push_back("-enable-tail-merge=false");
  cl::ParseCommandLineOptions(static_cast<int>(flags.size()), flags.data());

  const Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  TargetOptions options;
  options.AllowFPOpFusion =
      settings.contract && settings.optimize ? FPOpFusion::Fast : FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(
              triple, settings.architecture.name(),
              "+ptx" + std::to_string(settings.architecture.ptx_version()), options, std::nullopt,
              std::nullopt,
              settings.optimize ? CodeGenOptLevel::Aggressive : CodeGenOptLevel::None));
}

std::string emit_ptx(Module& module, TargetMachine& machine, const Settings& settings) {
  set_float_modes(module, settings);
  optimize(module, machine, settings);
  SmallString<0> text;
  raw_svector_ostream stream(text);
  legacy::PassManager passes;
  passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
  machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile);
  passes.run(module);
  return std::string(text);
}

}  // namespace anywarp::nvvm
