// What anywarp adds to Clang's optimisation passes. `add_passes` lists the steps in order.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <functional>

#include "abi/thread_ir.h"
#include "cc/plugin/contraction.h"
#include "cc/plugin/debug_marks.h"
#include "cc/plugin/dropped_results.h"
#include "cc/plugin/for_check.h"
#include "cc/plugin/header_lines.h"
#include "cc/plugin/host_accesses.h"
#include "cc/plugin/list_loops.h"
#include "cc/plugin/long_double.h"
#include "cc/plugin/managed.h"
#include "cc/plugin/nested_launches.h"
#include "cc/plugin/openmp_locks.h"
#include "cc/plugin/reads_ahead.h"
#include "cc/plugin/registration.h"
#include "cc/plugin/shared_symbols.h"
#include "cc/plugin/side_table.h"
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
llvm::cl::opt<bool> host_for_check("anywarp-host-for-check",
                                   llvm::cl::desc("Host code is built for `anywarp check`"));

llvm::cl::list<std::string> library_folders(
    "anywarp-library-folder", llvm::cl::desc("Code from headers here takes its caller's line"));

llvm::cl::opt<std::string> interface_file(
    "anywarp-interface", llvm::cl::desc("Describe what host and device share in this file"));
llvm::cl::opt<std::string> side_table_file(
    "anywarp-side-table", llvm::cl::desc("Write the device code's side table to this file"));
llvm::cl::opt<unsigned> register_limit("anywarp-register-limit",
                                       llvm::cl::desc("The most registers for a kernel's thread"));

bool is_device_code(const llvm::Module& module) { return module.getTargetTriple().isNVPTX(); }

enum class Side : std::uint8_t { kHostAndDevice, kDevice };

/// Makes a pass of LLVM's from a function that changes a module.
struct ModuleStep : llvm::PassInfoMixin<ModuleStep> {
  explicit ModuleStep(std::function<void(llvm::Module&)> change, Side side = Side::kHostAndDevice)
      : change(std::move(change)), side(side) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    if (side == Side::kDevice && !is_device_code(module)) return llvm::PreservedAnalyses::all();
    change(module);
    return llvm::PreservedAnalyses::none();
  }

  std::function<void(llvm::Module&)> change;
  Side side;
};

/// Likewise for a function that changes a function, and may ask for its loops. LLVM skips such a
/// pass for what is built without optimisation.
template <auto kChange, Side kSide = Side::kHostAndDevice>
struct FunctionStep : llvm::PassInfoMixin<FunctionStep<kChange, kSide>> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    if (kSide == Side::kDevice && !is_device_code(*function.getParent())) {
      return llvm::PreservedAnalyses::all();
    }
    if constexpr (std::is_invocable_v<decltype(kChange), llvm::Function&>) {
      kChange(function);
    } else {
      kChange(function, analyses.getResult<llvm::LoopAnalysis>(function));
    }
    return llvm::PreservedAnalyses::none();
  }
};

void settle_shared_symbols(llvm::Module& module) {
  limit_registers(module, register_limit);
  initialize_stand_ins(module);
  settle_shared_names(module, interface_file);
  share_critical_locks(module);
}

/// A step on the module, so that it also reaches what is built without optimisation.
void define_operations(llvm::Module& module) {
  const bool on_device = is_device_code(module);
  if (on_device) lower_long_double(module);
  for (llvm::Function& function : module) {
    if (!function.hasOptNone()) define_wide_shifts(function);
    allow_missing_references(function);
    if (!on_device) continue;
    convert_as_gpu(function);
    read_any_byte_as_bool(function);
    keep_allocations(function);
  }
}

void drop_assumptions(llvm::Function& function, const llvm::LoopInfo& loops) {
  keep_waiting_loops(function, loops);
  wrap_signed_overflow(function);
  decide_unset_branches(function);
}

void finish_conversions(llvm::Module& module) {
  for (llvm::Function& function : module) convert_as_cpu(function);
}

void notice_functions(llvm::Module& module, producers::CubFunctions& cub) {
  record_function_names(module);
  for (const llvm::Function& function : module) cub.notice(function.getName());
}

void keep_users_arrays(llvm::Module& module) {
  for (llvm::Function* function : functions_outside(module, library_folders))
    keep_local_arrays(*function);
}

void settle_library_code(llvm::Module& module, const producers::CubFunctions& cub) {
  const auto is_cub = [&](std::string_view function) { return cub.contain(function); };
  llvm::DenseMap<llvm::Function*, std::vector<llvm::Instruction*>> reads;
  for (llvm::Function& function : module) reads[&function] = find_reads_in(function, is_cub);
  if (!library_folders.empty()) attribute_headers_to_callers(module, library_folders, is_cub);
  for (llvm::Function& function : module) mark_reads_ahead(function, reads[&function]);
  if (for_check) mark_inlined_code(module, library_folders, is_cub);
}

/// As with nvcc, a function that no kernel reaches is dropped, and one with one caller is inlined.
void hide_functions(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.isDeclarationForLinker() &&
        function.getCallingConv() != llvm::CallingConv::PTX_Kernel) {
      function.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
}

/// With nvcc, `extern __shared__` with a size, and no -rdc, is an ordinary __shared__ variable.
void define_sized_shared(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    llvm::Type* type = variable.getValueType();
    if (variable.getAddressSpace() == abi::kSharedSpace && variable.isDeclaration() &&
        type->isSized() && !module.getDataLayout().getTypeAllocSize(type).isZero()) {
      variable.setInitializer(llvm::UndefValue::get(type));
      variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  }
}

/// Clang puts a function's `static const` table in constant memory, of which a file has only 64
/// KiB. With nvcc it is in global memory.
void move_static_tables(llvm::Module& module) {
  for (llvm::GlobalVariable& old : llvm::make_early_inc_range(module.globals())) {
    // With -rdc, an object that was built earlier may share an inline function's table.
    if (old.getAddressSpace() != abi::kReadOnlySpace || !old.getName().starts_with("_ZZ") ||
        !old.isConstant() || old.isDeclaration() || !(whole_program || old.hasLocalLinkage()))
      continue;
    auto* table = new llvm::GlobalVariable(module, old.getValueType(), true, old.getLinkage(),
                                           old.getInitializer(), "", &old, old.getThreadLocalMode(),
                                           abi::kGlobalSpace);
    table->copyAttributesFrom(&old);
    table->copyMetadata(&old, 0);
    table->takeName(&old);
    old.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(table, old.getType()));
    old.eraseFromParent();
  }
}

/// With nvcc, cuModuleGetGlobal finds a static variable of the file by the name in the source.
void unmangle_statics(llvm::Module& module) {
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
}

void settle_managed_variables(llvm::Module& module) {
  if (for_driver) {
    mark_managed_variables(module);
  } else {
    lower_managed_variables(module, !whole_program);
  }
}

void prepare_for_debugger(llvm::Module& module) {
  if (is_device_code(module)) {
    add_debug_marks(module);
  } else {
    add_host_indices(module);
  }
}

void add_passes(llvm::PassBuilder& builder) {
  if (for_check) keep_accesses(builder);
  const auto cub = std::make_shared<producers::CubFunctions>();
  builder.registerPipelineStartEPCallback([cub](llvm::ModulePassManager& passes, auto) {
    passes.addPass(
        ModuleStep([cub](llvm::Module& module) { notice_functions(module, *cub); }, Side::kDevice));
    if (host_for_check) passes.addPass(ModuleStep(report_dropped_results));
    // Before any step renames one of the two names.
    passes.addPass(ModuleStep(join_renamed_statics, Side::kDevice));
    passes.addPass(ModuleStep(settle_shared_symbols));
    passes.addPass(ModuleStep(move_static_tables, Side::kDevice));
    if (for_check) passes.addPass(ModuleStep(keep_users_arrays, Side::kDevice));
    passes.addPass(ModuleStep(define_operations));
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(FunctionStep<wrap_mixed_values>()));
    passes.addPass(ModuleStep(register_early));
    passes.addPass(ModuleStep(register_without_device_linker));
    passes.addPass(ModuleStep(settle_managed_variables));
    passes.addPass(ModuleStep(modernize_nested_launches));
    if (!whole_program) return;
    if (for_driver) passes.addPass(ModuleStep(unmangle_statics));
    passes.addPass(ModuleStep(define_sized_shared));
    passes.addPass(ModuleStep(hide_functions));
    passes.addPass(llvm::GlobalDCEPass());
  });
  builder.registerPipelineEarlySimplificationEPCallback(
      [](llvm::ModulePassManager& passes, auto, auto) {
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(FunctionStep<drop_assumptions>()));
      });
  builder.registerOptimizerEarlyEPCallback([](llvm::ModulePassManager& passes, auto, auto) {
    passes.addPass(ModuleStep(finish_conversions));
  });
  builder.registerVectorizerStartEPCallback([](llvm::FunctionPassManager& passes, auto) {
    passes.addPass(FunctionStep<keep_list_loops_rolled, Side::kDevice>());
  });
  builder.registerOptimizerLastEPCallback([cub](llvm::ModulePassManager& passes, auto, auto) {
    if (device_debug) passes.addPass(ModuleStep(prepare_for_debugger));
    // Last, since SROA splits a struct by its fields better while its copies are whole.
    llvm::FunctionPassManager function_passes;
    function_passes.addPass(FunctionStep<expand_small_copies, Side::kDevice>());
    function_passes.addPass(llvm::SROAPass(llvm::SROAOptions::PreserveCFG));
    if (contract) function_passes.addPass(FunctionStep<contract_as_nvcc>());
    if (for_check) function_passes.addPass(FunctionStep<separate_local_arrays>());
    passes.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(function_passes)));
    passes.addPass(ModuleStep([cub](llvm::Module& module) { settle_library_code(module, *cub); },
                              Side::kDevice));
    if (host_for_check) passes.addPass(ModuleStep(report_host_accesses));
  });
}

/// Even after the last place for a plugin's pass, LLVM drops unused symbols. So the side table is
/// written here. The result says that LLVM still has to generate the code.
bool before_code_generation(llvm::Module& module, llvm::TargetMachine&, llvm::CodeGenFileType,
                            llvm::raw_pwrite_stream&) {
  if (!side_table_file.empty()) write_side_table(module, side_table_file);
  return false;
}

}  // namespace
}  // namespace anywarp::cc

// NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "anywarp", ANYWARP_VERSION, anywarp::cc::add_passes,
          anywarp::cc::before_code_generation};
}
