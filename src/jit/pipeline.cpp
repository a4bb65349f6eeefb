#include "jit/pipeline.h"

#include <fmt/format.h>
#include <llvm/IR/IntrinsicInst.h>

#include "instrument/instrument.h"
#include "jit/compilation.h"
#include "jit/flush_mode.h"
#include "jit/machine.h"
#include "lower/flush_mode.h"
#include "lower/lower.h"
#include "ptx/error.h"
#include "ptx/layout.h"
#include "simt/block/debug_info.h"
#include "simt/block/widen_module.h"
#include "simt/thread/passes.h"
#include "simt/thread/uncached_loads.h"
#include "simt/widen/matrices.h"

namespace anywarp::jit {

namespace {

// LLVM's passes. None may duplicate or merge control flow around a convergent call, and none does.
constexpr const char* kPromoteRegisters = "function(sroa<preserve-cfg>)";
constexpr const char* kPromote = "function(sroa<preserve-cfg>,simplifycfg)";
constexpr const char* kPromoteInlined =
    "function(sroa<preserve-cfg>,simplifycfg,instcombine<no-verify-fixpoint>)";
constexpr const char* kSimplifyThread =
    "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,adce)";
constexpr const char* kCanonicalLoops =
    "globaldce,function(lower-switch,unreachableblockelim,fix-irreducible,instsimplify,loop-"
    "simplify,lcssa)";
constexpr const char* kSimplifyBlock =
    "function(sroa<preserve-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "jump-threading,loop-mssa(licm),early-cse<memssa>,adce,simplifycfg),globaldce";
constexpr const char* kSimplifyHugeBlock =
    "function(sroa<preserve-cfg>,early-cse,simplifycfg,adce),globaldce";
// For -G. This copies no statement, and leaves the code generator no block to add to a loop.
constexpr const char* kTidyBlock =
    "function(sroa<preserve-cfg>,instsimplify,simplifycfg,scalarizer<load-store>,early-cse,"
    "loop-simplify),globaldce";

template <class Pass>
void on_each_function(llvm::Module& module, Pass pass) {
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) pass(function);
  }
}

/// LLVM takes minutes over a thousand of them in a row.
bool has_too_many_masked_stores(const llvm::Function& function) {
  constexpr int kMostInBlock = 200;
  const auto is_masked_store = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::masked_store;
  };
  return llvm::any_of(function, [&](const llvm::BasicBlock& block) {
    return llvm::count_if(block, is_masked_store) > kMostInBlock;
  });
}

/// LLVM would take a device function called memset or sinf for the host's, and also call it so.
void hide_c_names(llvm::Module& module) {
  on_each_function(module, [](llvm::Function& function) {
    if (function.hasLocalLinkage() && !function.getName().starts_with("_Z"))
      function.setName(function.getName() + ".device");
  });
}

Code run_passes(Compilation& run, llvm::Function& kernel, simt::Target target, bool flush_mode,
                abi::Tool tool) {
  llvm::Module& module = run.module();
  hide_c_names(module);
  if (flush_mode) on_each_function(module, assume_flush_mode);
  simt::Arena frame;
  simt::Arena state = simt::new_block_state();
  simt::BlockCode block;
  simt::DebugRecords records;
  const bool is_watched = tool != abi::Tool::kNone;
  if (is_watched) {
    simt::drop_debug_marks(module);
    target.width = abi::kWarpSize;
  }
  const bool debuggable = simt::is_built_for_debugging(module);
  const auto debug_pass = [&](const char* name, llvm::function_ref<void()> pass) {
    if (debuggable) run.pass(name, pass);
  };
  if (debuggable) {
    target.width = 1;
    target.analyses = false;
  }

  if (is_watched) {
    run.llvm_passes("registers", kPromoteRegisters);
    run.pass("events", [&] { instrument::add_events(module, tool); });
  }
  run.pass("specialize", [&] { simt::specialize_block_shape(kernel, target); });
  run.llvm_passes("promote", kPromote);
  debug_pass("redeclare", [&] { simt::redeclare_after_recursion(module); });
  if (flush_mode) on_each_function(module, keep_flushes);
  // Such a kernel is one huge loop, over which LLVM's register allocator takes minutes.
  bool shares_callees = false;
  run.pass("recursion", [&] { shares_callees = simt::replace_recursion(kernel, target, frame); });
  on_each_function(module, simt::order_polling_loads);
  run.pass("inline", [&] { simt::inline_calls(kernel); });
  debug_pass("records", [&] { records = simt::write_debug_records(kernel, target, state); });
  on_each_function(module, simt::order_polling_loads);  // now also in their callers' loops
  run.llvm_passes("promote-inlined", kPromoteInlined);
  if (target.width == 0) target.width = simt::choose_width(kernel, Machine::host().lanes);
  run.pass("locals", [&] { simt::place_locals(module, target, frame, state); });
  run.llvm_passes("simplify-thread", kSimplifyThread);
  run.pass("matrices", [&] { simt::place_matrices(module, target, state); });
  run.pass("normalize", [&] { on_each_function(module, simt::normalize); });
  run.llvm_passes("loops", kCanonicalLoops);
  run.pass("counters", [&] { simt::split_counters(kernel); });
  run.pass("prefetch", [&] { simt::add_prefetches(kernel, target); });
  if (target.analyses) run.pass("fields", [&] { on_each_function(module, simt::group_fields); });
  run.pass("waits", [&] {
    on_each_function(module,
                     [&](llvm::Function& function) { simt::isolate_waits(function, target); });
  });
  debug_pass("statements", [&] { on_each_function(module, simt::resume_statements); });
  run.pass("widen", [&] { block = simt::widen_module(kernel, target, state); });
  block.function->setName(kBlockSymbol);
  if (flush_mode) on_each_function(module, assume_flush_mode);
  run.llvm_passes("simplify-block", debuggable       ? kTidyBlock
                                    : shares_callees ? kSimplifyHugeBlock
                                                     : kSimplifyBlock);

  run.pass("permutes", [&] { simt::resolve_permutes(module); });
  debug_pass("debug-info", [&] { simt::write_debug_info(module, records); });
  run.pass("matrix-routines", [&] { simt::write_matrix_routines(module); });
  if (flush_mode) run.pass("flush-mode", [&] { switch_flush_mode(*block.function); });

  return {
      .facts = {.state_bytes = state.size(),
                .may_yield = block.may_yield ? 1U : 0U,
                .width = target.width,
                .debuggable = debuggable ? 1U : 0U},
      .object = run.emit_object(shares_callees || llvm::any_of(module, has_too_many_masked_stores)
                                    ? Compilation::Effort::kLeast
                                    : Compilation::Effort::kUsual)};
}

}  // namespace

Code compile(const ptx::Module& module, const std::string& kernel,
             const Specialization& specialization, const Options& options) {
  llvm::LLVMContext context;
  context.setDiscardValueNames(options.dump_folder.empty() && options.tool == abi::Tool::kNone);
  const abi::BlockShape& block = specialization.block;
  const ptx::Function* entry = module.find_kernel(kernel);
  const bool flush_mode =
      entry != nullptr && has_flush_mode() && lower::judge_flush_mode(module, *entry).uses_mode();
  Compilation run(
      lower::lower_kernel(context, module, kernel, flush_mode, specialization.stack_bytes,
                          specialization.textures, options.tool),
      options.dump_folder, fmt::format("{:.160}.{}x{}x{}", kernel, block.x, block.y, block.z));
  const simt::Target target{
      .block = block,
      .width = options.width,
      .analyses = options.analyses,
      .remarks = options.remarks,
      .mask_registers = Machine::host().mask_registers,
      .first_gang = options.seed,
      .static_shared_bytes =
          ptx::kernel_layout(module, *module.find_kernel(kernel)).dynamic_shared_offset,
      .stack_bytes = specialization.stack_bytes};
  try {
    return run_passes(run, *run.module().getFunction(kernel), target, flush_mode, options.tool);
  } catch (const simt::LimitError& error) {
    throw ptx::Error(fmt::format("{}: kernel {}: {}", module.name, kernel, error.what()));
  }
}

}  // namespace anywarp::jit
