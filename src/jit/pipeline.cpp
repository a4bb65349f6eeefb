// The steps from one thread's IR to the code for a whole block. `kSteps` lists them in order, each
// with the modes in which it runs and the reason why it stands where it does.
#include "jit/pipeline.h"

#include <fmt/format.h>
#include <llvm/IR/IntrinsicInst.h>

#include <variant>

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
#include "simt/ir/verifier.h"
#include "simt/thread/passes.h"
#include "simt/widen/matrices.h"
#include "support/internal_error.h"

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

/// What the code is for. A tool overrides -G.
enum class Purpose : std::uint8_t { kPlain, kDebug, kWatched };

/// Chosen once, before the first step.
struct Mode {
  Purpose purpose = Purpose::kPlain;
  bool flushes = false;  ///< the CPU flushes subnormals while the kernel runs; see flush_mode.h
};

/// One kernel on its way through the steps, and what they leave for each other.
struct Job {
  const Mode mode;
  const abi::Tool tool;
  llvm::Module& module;
  llvm::Function* kernel;  ///< one thread's code; null once it has been widened
  simt::Target target;
  simt::Arena frame;
  simt::Arena state = simt::new_block_state();
  simt::DebugRecords records;
  /// The kernel has become one huge loop, over which LLVM's usual passes take minutes.
  bool shares_callees = false;
  simt::BlockCode block;

  [[nodiscard]] llvm::Function& thread() const {
    support::ensure(kernel != nullptr, "the steps on one thread come before widening");
    return *kernel;
  }
};

template <auto pass>
void on_each_function(Job& job) {
  for (llvm::Function& function : job.module) {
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
void hide_c_name(llvm::Function& function) {
  if (function.hasLocalLinkage() && !function.getName().starts_with("_Z"))
    function.setName(function.getName() + ".device");
}

void choose_width(Job& job) { job.target.width = simt::choose_width(job.thread(), job.target.cpu); }

void isolate_waits(Job& job) {
  for (llvm::Function& function : job.module) {
    if (!function.isDeclaration()) simt::isolate_waits(function, job.target);
  }
}

void widen(Job& job) {
  job.block = simt::widen_module(job.thread(), job.target, job.state);
  job.kernel = nullptr;
  job.block.function->setName(kBlockSymbol);
}

// When a step runs.
bool always(const Job& /*job*/) { return true; }
bool if_debug(const Job& job) { return job.mode.purpose == Purpose::kDebug; }
bool if_watched(const Job& job) { return job.mode.purpose == Purpose::kWatched; }
bool if_flushing(const Job& job) { return job.mode.flushes; }
bool if_verifying(const Job& job) { return job.target.verify; }
bool if_analysing(const Job& job) { return job.target.analyses; }
bool if_width_is_open(const Job& job) { return job.target.width == 0; }
bool if_huge(const Job& job) { return !if_debug(job) && job.shares_callees; }
bool if_usual(const Job& job) { return !if_debug(job) && !job.shares_callees; }

struct Step {
  const char* name;  ///< of its dump
  bool (*runs)(const Job&);
  /// A pass of ours, or a list of LLVM's.
  std::variant<void (*)(Job&), const char*> action;
};

// clang-format off
constexpr Step kSteps[] = {
    // The contract with `lower` holds only until the first step changes something.
    {"verify-lowered", if_verifying, [](Job& job) { simt::verify_lowered(job.thread()); }},
    // These two tell LLVM what it must know before any of its passes runs.
    {"hide-names", always, on_each_function<hide_c_name>},
    {"assume-flush", if_flushing, on_each_function<assume_flush_mode>},

    // A tool runs whole warps, which the marks of -G do not allow.
    {"drop-marks", if_watched, [](Job& job) { simt::drop_debug_marks(job.module); }},
    // Once registers are values, the accesses that are left are the program's. No branch moves.
    {"registers", if_watched, kPromoteRegisters},
    // Events come before all optimisation, so that a tool hears of what the PTX says.
    {"events", if_watched, [](Job& job) { instrument::add_events(job.module, job.tool); }},

    // The block's size becomes a constant early, so that all that follows can fold it. This needs
    // the events in place, since rows are padded only if nothing acts by warp.
    {"specialize", always, [](Job& job) { simt::specialize_block_shape(job.thread(), job.target); }},
    // The next steps follow values and weigh functions, which they cannot do through allocas.
    {"promote", always, kPromote},
    // This looks for recursive calls, which are about to go.
    {"redeclare", if_debug, [](Job& job) { simt::redeclare_after_recursion(job.module); }},
    // Constant operands show now, and instcombine has not yet folded `x * 1` away.
    {"keep-flushes", if_flushing, on_each_function<keep_flushes>},
    // Inlining and the placing of locals both need a call graph without cycles.
    {"recursion", always, [](Job& job) {
       job.shares_callees = simt::replace_recursion(job.thread(), job.target, job.frame); }},
    // A function that polls may wait, and the inliner must know that.
    {"polls", always, on_each_function<simt::order_polling_loads>},
    // Threads can wait only in the kernel's own body.
    {"inline", always, [](Job& job) { simt::inline_calls(job.thread()); }},
    // Each inlined copy of a variable needs its own place in the record.
    {"records", if_debug, [](Job& job) {
       job.records = simt::write_debug_records(job.thread(), job.target, job.state); }},
    // A load may only now be inside its caller's loop, and must be ordered before LLVM moves it.
    {"polls-inlined", always, on_each_function<simt::order_polling_loads>},
    // Arguments that were passed through memory can now be values.
    {"promote-inlined", always, kPromoteInlined},

    // The choice counts live values, so it follows promotion. Every later layout depends on it.
    {"width", if_width_is_open, choose_width},
    // The allocas that have survived promotion are the real arrays.
    {"locals", always, [](Job& job) {
       simt::place_locals(job.module, job.target, job.frame, job.state); }},
    // This folds the locals' new addresses, and is the last time that LLVM optimises one thread.
    {"simplify-thread", always, kSimplifyThread},
    // Dead matrix operations are gone by now, and LLVM will not reorder the steps of the rest.
    {"matrices", always, [](Job& job) { simt::place_matrices(job.module, job.target, job.state); }},
    // This undoes instcombine's idioms, so instcombine may not run again before widening.
    {"normalize", always, on_each_function<simt::normalize>},
    // All that follows needs canonical loops, and has to keep them so.
    {"loops", always, kCanonicalLoops},
    // Prefetches look ahead by a loop's counter, so the counters are split first.
    {"counters", always, [](Job& job) { simt::split_counters(job.thread()); }},
    // This reads plain loads and stores, some of which the next step turns into calls.
    {"prefetch", always, [](Job& job) { simt::add_prefetches(job.thread(), job.target); }},
    // Stores are joined within a basic block, so before the blocks are split.
    {"fields", if_analysing, on_each_function<simt::group_fields>},
    // This is the last change to control flow, since any simplification would merge its blocks.
    {"waits", always, isolate_waits},
    // A line resumes after a wait, whose place is only now final.
    {"statements", if_debug, on_each_function<simt::resume_statements>},
    // Here all the promises of the steps above must hold at once.
    {"verify-thread", if_verifying, [](Job& job) {
       simt::verify_ready_to_widen(job.thread(), job.target); }},

    // Above, a function is one thread. Below, it is a whole block.
    {"widen", always, widen},
    // The widened functions are new, and LLVM is about to see them.
    {"assume-flush-wide", if_flushing, on_each_function<assume_flush_mode>},
    // The widener leaves its variables in allocas, and repeats itself. One of these three tidies up.
    {"simplify-block", if_usual, kSimplifyBlock},
    {"simplify-block", if_huge, kSimplifyHugeBlock},
    {"simplify-block", if_debug, kTidyBlock},
    // A shuffle's source lanes show as constants only in simplified code.
    {"permutes", always, [](Job& job) { simt::resolve_permutes(job.module); }},
    // The statements have reached their final places.
    {"debug-info", if_debug, [](Job& job) { simt::write_debug_info(job.module, job.records); }},
    // The routines are written in their final form, so LLVM's passes need not spend time on them.
    {"matrix-routines", always, [](Job& job) { simt::write_matrix_routines(job.module); }},
    // This is last, because a pass could move arithmetic across a change of mode.
    {"flush-mode", if_flushing, [](Job& job) { switch_flush_mode(*job.block.function); }},
};
// clang-format on

Code run_steps(Compilation& compilation, Job& job) {
  for (const Step& step : kSteps) {
    if (!step.runs(job)) continue;
    if (const auto* passes = std::get_if<const char*>(&step.action)) {
      compilation.llvm_passes(step.name, *passes);
    } else {
      compilation.pass(step.name, [&] { std::get<0>(step.action)(job); });
    }
  }
  const bool is_slow_to_generate =
      job.shares_callees || llvm::any_of(job.module, has_too_many_masked_stores);
  return {.facts = {.state_bytes = job.state.size(),
                    .may_yield = job.block.may_yield ? 1U : 0U,
                    .width = job.target.width,
                    .debuggable = if_debug(job) ? 1U : 0U},
          .object = compilation.emit_object(is_slow_to_generate ? Compilation::Effort::kLeast
                                                                : Compilation::Effort::kUsual)};
}

Purpose purpose_of(const llvm::Module& lowered, const Options& options) {
  if (options.tool != abi::Tool::kNone) return Purpose::kWatched;
  return simt::is_built_for_debugging(lowered) ? Purpose::kDebug : Purpose::kPlain;
}

/// A tool hears of whole warps, and a debugger follows one thread. 0 leaves the choice to a step.
unsigned width_for(Purpose purpose, const Options& options) {
  if (purpose == Purpose::kWatched) return abi::kWarpSize;
  return purpose == Purpose::kDebug ? 1 : options.width;
}

}  // namespace

Code compile(const ptx::Module& module, const std::string& kernel,
             const Specialization& specialization, const Options& options) {
  const support::KernelInHand in_hand(kernel);
  const ptx::Function* entry = module.find_kernel(kernel);
  const abi::BlockShape& block = specialization.block;
  const bool flushes = entry != nullptr && Machine::host().has_flush_mode &&
                       lower::judge_flush_mode(module, *entry).uses_mode();

  llvm::LLVMContext context;
  context.setDiscardValueNames(options.dump_folder.empty() && options.tool == abi::Tool::kNone);
  Compilation compilation(
      lower::lower_kernel(context, module, kernel, flushes, specialization.stack_bytes,
                          specialization.textures, options.tool),
      options.dump_folder, fmt::format("{:.160}.{}x{}x{}", kernel, block.x, block.y, block.z));

  const Purpose purpose = purpose_of(compilation.module(), options);
  Job job{
      .mode = {.purpose = purpose, .flushes = flushes},
      .tool = options.tool,
      .module = compilation.module(),
      .kernel = compilation.module().getFunction(kernel),
      .target = {.block = block,
                 .width = width_for(purpose, options),
                 .analyses = options.analyses && purpose != Purpose::kDebug,
                 .verify = options.verify,
                 .remarks = options.remarks,
                 .cpu = Machine::host().costs,
                 .first_gang = options.seed,
                 .static_shared_bytes = ptx::kernel_layout(module, *entry).dynamic_shared_offset,
                 .stack_bytes = specialization.stack_bytes}};
  try {
    return run_steps(compilation, job);
  } catch (const simt::LimitError& error) {
    throw ptx::Error(fmt::format("{}: kernel {}: {}", module.name, kernel, error.what()));
  }
}

}  // namespace anywarp::jit
