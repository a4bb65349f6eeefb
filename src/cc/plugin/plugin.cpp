// What anywarp adds to Clang's optimisation passes.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/thread_ir.h"
#include "cc/plugin/contraction.h"
#include "cc/plugin/debug_marks.h"
#include "cc/plugin/for_check.h"
#include "cc/plugin/header_lines.h"
#include "cc/plugin/long_double.h"
#include "cc/plugin/managed.h"
#include "cc/plugin/nested_launches.h"
#include "cc/plugin/openmp_locks.h"
#include "cc/plugin/reads_ahead.h"
#include "cc/plugin/registration.h"
#include "cc/plugin/shared_symbols.h"
#include "cc/plugin/small_copies.h"
#include "cc/plugin/undefined_behavior.h"
#include "producers/cub.h"

namespace anywarp::cc {
namespace {

llvm::cl::opt<bool> whole_program("anywarp-whole-program",
                                  llvm::cl::desc("No other file calls this one's functions"));
llvm::cl::opt<bool> for_driver("anywarp-for-driver",
                               llvm::cl::desc("The driver API loads this, with no runtime"));
llvm::cl::opt<bool> device_debug("anywarp-device-debug",
                                 llvm::cl::desc("Device code is built for a debugger"));

llvm::cl::opt<bool> contract("anywarp-contract",
                             llvm::cl::desc("Device code may fuse multiplications with additions"));
llvm::cl::opt<bool> for_check("anywarp-for-check",
                              llvm::cl::desc("Device code is built for `anywarp check`"));

llvm::cl::list<std::string> library_folders(
    "anywarp-library-folder", llvm::cl::desc("Code from headers here takes its caller's line"));

llvm::cl::opt<std::string> interface_file(
    "anywarp-interface", llvm::cl::desc("Describe what host and device share in this file"));
llvm::cl::opt<unsigned> register_limit("anywarp-register-limit",
                                       llvm::cl::desc("The most registers for a kernel's thread"));

struct SettleSharedSymbols : llvm::PassInfoMixin<SettleSharedSymbols> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    limit_registers(module, register_limit);
    initialize_stand_ins(module);
    settle_shared_names(module, interface_file);
    share_critical_locks(module);
    return llvm::PreservedAnalyses::none();
  }
};

/// A module pass, since function passes skip what is built without optimisation.
struct DefineOperations : llvm::PassInfoMixin<DefineOperations> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    const bool on_device = module.getTargetTriple().isNVPTX();
    if (on_device) lower_long_double(module);
    for (llvm::Function& function : module) {
      if (!function.hasOptNone()) define_wide_shifts(function);
      allow_missing_references(function);
      if (!on_device) continue;
      convert_as_gpu(function);
      read_any_byte_as_bool(function);
      keep_allocations(function);
    }
    return llvm::PreservedAnalyses::none();
  }
};

struct WrapMixedValues : llvm::PassInfoMixin<WrapMixedValues> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    wrap_mixed_values(function, analyses.getResult<llvm::LoopAnalysis>(function));
    return llvm::PreservedAnalyses::none();
  }
};

struct DropAssumptions : llvm::PassInfoMixin<DropAssumptions> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    keep_waiting_loops(function, analyses.getResult<llvm::LoopAnalysis>(function));
    wrap_signed_overflow(function);
    decide_unset_branches(function);
    return llvm::PreservedAnalyses::none();
  }
};

struct Contract : llvm::PassInfoMixin<Contract> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
    contract_as_nvcc(function);
    return llvm::PreservedAnalyses::none();
  }
};

struct FinishConversions : llvm::PassInfoMixin<FinishConversions> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    for (llvm::Function& function : module) convert_as_cpu(function);
    return llvm::PreservedAnalyses::none();
  }
};

struct RecordFunctionNames : llvm::PassInfoMixin<RecordFunctionNames> {
  std::shared_ptr<producers::CubFunctions> cub;

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    if (!module.getTargetTriple().isNVPTX()) return llvm::PreservedAnalyses::all();
    record_function_names(module);
    for (const llvm::Function& function : module) cub->notice(function.getName());
    return llvm::PreservedAnalyses::all();
  }
};

struct SettleLibraryCode : llvm::PassInfoMixin<SettleLibraryCode> {
  std::shared_ptr<const producers::CubFunctions> cub;

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    if (!module.getTargetTriple().isNVPTX()) return llvm::PreservedAnalyses::all();
    const auto is_cub = [&](std::string_view function) { return cub->contain(function); };
    llvm::DenseMap<llvm::Function*, std::vector<llvm::Instruction*>> reads;
    for (llvm::Function& function : module) reads[&function] = find_reads_in(function, is_cub);
    if (!library_folders.empty()) attribute_headers_to_callers(module, library_folders, is_cub);
    for (llvm::Function& function : module) mark_reads_ahead(function, reads[&function]);
    return llvm::PreservedAnalyses::none();
  }
};

/// As with nvcc, a function that no kernel reaches is dropped, and one with one caller is inlined.
struct HideFunctions : llvm::PassInfoMixin<HideFunctions> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    for (llvm::Function& function : module) {
      if (!function.isDeclarationForLinker() &&
          function.getCallingConv() != llvm::CallingConv::PTX_Kernel) {
        function.setLinkage(llvm::GlobalValue::InternalLinkage);
      }
    }
    return llvm::PreservedAnalyses::none();
  }
};

/// With nvcc, `extern __shared__` with a size, and no -rdc, is an ordinary __shared__ variable.
struct DefineSizedShared : llvm::PassInfoMixin<DefineSizedShared> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    for (llvm::GlobalVariable& variable : module.globals()) {
      llvm::Type* type = variable.getValueType();
      if (variable.getAddressSpace() == abi::kSharedSpace && variable.isDeclaration() &&
          type->isSized() && !module.getDataLayout().getTypeAllocSize(type).isZero()) {
        variable.setInitializer(llvm::UndefValue::get(type));
        variable.setLinkage(llvm::GlobalValue::InternalLinkage);
      }
    }
    return llvm::PreservedAnalyses::none();
  }
};

/// With nvcc, cuModuleGetGlobal finds a static variable of the file by the name in the source.
struct UnmangleStatics : llvm::PassInfoMixin<UnmangleStatics> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    llvm::SmallVector<llvm::GlobalValue*> found;
    for (llvm::GlobalVariable& variable : module.globals()) {
      llvm::StringRef name = variable.getName();
      unsigned length = 0;
      if (!variable.isDeclaration() && variable.getAddressSpace() != abi::kSharedSpace &&
          name.consume_front("_ZL") && !name.consumeInteger(10, length) && length == name.size()) {
        variable.setName(name.str());
        variable.setExternallyInitialized(true);
        found.push_back(&variable);
      }
    }
    llvm::appendToCompilerUsed(module, found);
    return llvm::PreservedAnalyses::none();
  }
};

struct ExpandSmallCopies : llvm::PassInfoMixin<ExpandSmallCopies> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
    const bool on_device = function.getParent()->getTargetTriple().isNVPTX();
    return on_device && expand_small_copies(function) ? llvm::PreservedAnalyses::none()
                                                      : llvm::PreservedAnalyses::all();
  }
};

struct AdjustRegistration : llvm::PassInfoMixin<AdjustRegistration> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    register_early(module);
    register_without_device_linker(module);
    return llvm::PreservedAnalyses::none();
  }
};

struct LowerManagedVariables : llvm::PassInfoMixin<LowerManagedVariables> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    if (for_driver) {
      mark_managed_variables(module);
    } else {
      lower_managed_variables(module, !whole_program);
    }
    return llvm::PreservedAnalyses::none();
  }
};

struct ModernizeNestedLaunches : llvm::PassInfoMixin<ModernizeNestedLaunches> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    modernize_nested_launches(module);
    return llvm::PreservedAnalyses::none();
  }
};

struct AddDebugMarks : llvm::PassInfoMixin<AddDebugMarks> {
  static llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) {
    if (module.getTargetTriple().isNVPTX()) {
      add_debug_marks(module);
    } else {
      add_host_indices(module);
    }
    return llvm::PreservedAnalyses::none();
  }
};

struct SeparateLocalArrays : llvm::PassInfoMixin<SeparateLocalArrays> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
    separate_local_arrays(function);
    return llvm::PreservedAnalyses::none();
  }
};

void add_passes(llvm::PassBuilder& builder) {
  if (for_check) keep_accesses(builder);
  const auto cub = std::make_shared<producers::CubFunctions>();
  builder.registerPipelineStartEPCallback([cub](llvm::ModulePassManager& passes, auto) {
    passes.addPass(RecordFunctionNames{.cub = cub});
    passes.addPass(SettleSharedSymbols());
    passes.addPass(DefineOperations());
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(WrapMixedValues()));
    passes.addPass(AdjustRegistration());
    passes.addPass(LowerManagedVariables());
    passes.addPass(ModernizeNestedLaunches());
    if (!whole_program) return;
    if (for_driver) passes.addPass(UnmangleStatics());
    passes.addPass(DefineSizedShared());
    passes.addPass(HideFunctions());
    passes.addPass(llvm::GlobalDCEPass());
  });
  builder.registerPipelineEarlySimplificationEPCallback(
      [](llvm::ModulePassManager& passes, auto, auto) {
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(DropAssumptions()));
      });
  builder.registerOptimizerEarlyEPCallback(
      [](llvm::ModulePassManager& passes, auto, auto) { passes.addPass(FinishConversions()); });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, auto, auto) {
    if (device_debug) passes.addPass(AddDebugMarks());
  });
  // Last, since SROA splits a struct by its fields better while its copies are whole.
  builder.registerOptimizerLastEPCallback([cub](llvm::ModulePassManager& passes, auto, auto) {
    llvm::FunctionPassManager function_passes;
    function_passes.addPass(ExpandSmallCopies());
    function_passes.addPass(llvm::SROAPass(llvm::SROAOptions::PreserveCFG));
    if (contract) function_passes.addPass(Contract());
    if (for_check) function_passes.addPass(SeparateLocalArrays());
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(function_passes)));
    passes.addPass(SettleLibraryCode{.cub = cub});
  });
}

}  // namespace
}  // namespace anywarp::cc

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "anywarp", ANYWARP_VERSION, anywarp::cc::add_passes};
}
