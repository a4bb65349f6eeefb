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
#include "jit/vector_routines.h"
#include "lower/flush_mode.h"
#include "lower/lower.h"
#include "ptx/error.h"
#include "ptx/layout.h"
#include "simt/block/debug_info.h"
#include "simt/block/widen_module.h"
#include "simt/ir/verifier.h"
#include "simt/thread/passes.h"
#include "simt/tune/passes.h"
#include "simt/widen/matrices.h"
#include "support/float_environment.h"
#include "support/internal_error.h"

namespace anywarp::jit {

namespace {

// LLVM's passes. None may duplicate or merge control flow around a convergent call, and none does.
constexpr const char* kPromoteParameters = "function(sroa<preserve-cfg>)";
constexpr const char* kPromote = "function(sroa<preserve-cfg>,simplifycfg)";
constexpr const char* kPromoteInlined =
    "function(sroa<preserve-cfg>,simplifycfg,instcombine<no-verify-fixpoint>)";
constexpr const char* kSimplifyThread =
    "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>,adce)";
constexpr const char* kFoldArguments = "function(sccp)";
constexpr const char* kUseRanges =
    "function(simplifycfg,correlated-propagation,instcombine<no-verify-fixpoint>,simplifycfg,"
    "early-cse<memssa>,adce)";
constexpr const char* kUnroll =
    "function(loop-unroll<O2;no-partial;no-peeling;no-runtime;upperbound>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,early-cse)";
constexpr const char* kCanonicalLoops =
    "globaldce,function(lower-switch,unreachableblockelim,fix-irreducible,instsimplify,loop-"
    "simplify,lcssa)";
constexpr const char* kSimplifyBlock =
    "function(sroa<preserve-cfg>,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "jump-threading,loop-mssa(licm),early-cse<memssa>,adce,simplifycfg),globaldce";
constexpr const char* kSimplifyHugeBlock =
    "function(sroa<preserve-cfg>,early-cse,simplifycfg,adce),globaldce";
// Variables stay in memory, as promoting each takes time in proportion to the whole function.
constexpr const char* kSimplifyQuickBlock = "function(early-cse,simplifycfg,adce),globaldce";
// For -G. This copies no statement, and leaves the code generator no block to add to a loop.
constexpr const char* kTidyBlock =
    "function(sroa<preserve-cfg>,instsimplify,simplifycfg,scalarizer<load-store>,early-cse,"
    "loop-simplify),globaldce";

/// Up to this length, optimising takes too little time to be worth a second compile.
constexpr unsigned kMostInstructionsForPlainFirst = 400;

/// What the code is for. A tool overrides -G.
enum class Purpose : std::uint8_t { kPlain, kDebug, kWatched };

/// Chosen once, before the first step.
struct Mode {
  Purpose purpose = Purpose::kPlain;
  bool guards_addresses = false;
  bool flushes = false;  ///< the CPU flushes subnormals while the kernel runs; see flush_mode.h
};

/// One kernel on its way through the steps, and what they leave for each other.
struct Job {
  const Mode mode;
  const abi::Tool tool;
  const bool has_rolled_loop;
  const Tier tier;
  const abi::LaunchFacts& launch;
  llvm::Module& module;
  llvm::Function* kernel;  ///< one thread's code; null once it has been widened
  simt::Target target;
  simt::Arena frame;
  simt::Arena state = simt::new_block_state();
  simt::DebugRecords records;
  /// The kernel has become one huge loop, over which LLVM's usual passes take minutes.
  bool shares_callees = false;
  simt::BlockCode block;
  CodeFacts facts;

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

/// A null argument may become a constant. LLVM would drop the code that uses it, and so the fault.
void keep_null_accesses(llvm::Function& function) {
  function.addFnAttr(llvm::Attribute::NullPointerIsValid);
}

template <auto pass>
void on_each_function_with_facts(Job& job) {
  for (llvm::Function& function : job.module) {
    if (!function.isDeclaration()) pass(function, job.launch);
  }
}

void choose_width(Job& job) {
  const simt::Widths widths = simt::choose_width(job.thread(), job.target.cpu);
  job.target.width = widths.usual;
  job.facts.rival_widths = widths.rivals;
}

void survey(Job& job) {
  std::ranges::copy(simt::find_integer_parameters(job.module, job.facts.words.size()),
                    job.facts.words.begin());
  job.facts.instructions = job.module.getInstructionCount();
  const bool is_long = job.facts.instructions > kMostInstructionsForPlainFirst;
  job.target.is_quick = job.mode.purpose != Purpose::kDebug &&
                        (job.tier == Tier::kQuick || (job.tier == Tier::kFirst && is_long));
  // Observers point into the code that they watch, so that is never replaced.
  job.facts.is_quick = job.target.is_quick && job.mode.purpose == Purpose::kPlain;
  job.facts.can_be_tuned =
      job.mode.purpose == Purpose::kPlain && job.target.analyses && !job.shares_callees;
}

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
bool if_guarding(const Job& job) { return job.mode.guards_addresses; }
bool if_flushing(const Job& job) { return job.mode.flushes; }
bool if_tuned(const Job& job) { return job.target.is_tuned; }
bool if_tuned_and_flushing(const Job& job) { return if_tuned(job) && if_flushing(job); }
bool if_quick(const Job& job) { return job.target.is_quick; }
bool if_quick_and_wide(const Job& job) { return job.target.is_quick && job.target.width > 1; }
bool unless_quick(const Job& job) { return !if_quick(job); }
bool if_verifying(const Job& job) { return job.target.verify; }
bool if_analysing(const Job& job) { return job.target.analyses; }
bool if_optimising_gangs(const Job& job) {
  return job.mode.purpose == Purpose::kPlain && !if_quick(job) && job.target.width > 1;
}
bool if_width_is_open(const Job& job) { return job.target.width == 0; }
bool if_huge(const Job& job) { return !if_debug(job) && !if_quick(job) && job.shares_callees; }
bool if_usual(const Job& job) { return !if_debug(job) && !if_quick(job) && !if_huge(job); }
bool if_usual_and_scalar(const Job& job) { return if_usual(job) && job.target.width == 1; }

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
    // These three tell LLVM what it must know before any of its passes runs.
    {"hide-names", always, on_each_function<hide_c_name>},
    {"keep-nulls", always, on_each_function<keep_null_accesses>},
    {"assume-flush", if_flushing, on_each_function<assume_flush_mode>},

    // A tool runs whole warps, which the marks of -G do not allow.
    {"drop-marks", if_watched, [](Job& job) { simt::drop_debug_marks(job.module); }},
    // LLVM's passes would do this too, but in more than linear time.
    {"registers", always, on_each_function<simt::promote_registers>},
    // Once these are values too, the accesses that are left are the program's. No branch moves.
    {"parameters", if_watched, kPromoteParameters},
    // Events come before all optimisation, so that a tool hears of what the PTX says.
    {"events", if_watched, [](Job& job) {
       instrument::add_events(job.module, job.tool, job.has_rolled_loop);
     }},

    // The block's size becomes a constant early, so that all that follows can fold it. This needs
    // the events in place, since rows are padded only if nothing acts by warp.
    {"specialize", always, [](Job& job) { simt::specialize_block_shape(job.thread(), job.target); }},
    // The next steps follow values and weigh functions, which they cannot do through allocas.
    {"promote", always, kPromote},
    // Most of these tests repeat another, and would count in a function's weight.
    {"drop-tests", always, on_each_function_with_facts<simt::drop_alignment_tests>},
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
    {"debug-records", if_debug, [](Job& job) {
       job.records = simt::write_debug_records(job.thread(), job.target, job.state); }},
    // A load may only now be inside its caller's loop, and must be ordered before LLVM moves it.
    {"polls-inlined", always, on_each_function<simt::order_polling_loads>},
    // Arguments that were passed through memory can now be values.
    {"promote-inlined", always, kPromoteInlined},
    // Each parameter that the kernel uses is one load by now.
    {"survey", always, survey},
    // An argument or a loop's counter may become the 1 in `x * 1`.
    {"keep-flushes", if_tuned_and_flushing, on_each_function<keep_flushes_while_tuning>},
    {"arguments", if_tuned, [](Job& job) { simt::bind_arguments(job.module, job.launch); }},
    {"fold-arguments", if_tuned, kFoldArguments},
    // Addresses can be followed to the kernel's arguments now, and the steps below weigh code too.
    {"drop-tests", always, on_each_function_with_facts<simt::drop_alignment_tests>},

    // The choice counts live values, so it follows promotion. Every later layout depends on it.
    {"width", if_width_is_open, choose_width},
    // The allocas that have survived promotion are the real arrays.
    {"locals", always, [](Job& job) {
       simt::place_locals(job.module, job.target, job.frame, job.state); }},
    // A test of a variable's address would have kept the variable in memory.
    {"guard-addresses", if_guarding, on_each_function<simt::guard_addresses>},
    // `max(x, y) < n` has to be taken apart before the ranges turn it into something else.
    {"normalize", if_tuned, on_each_function<simt::normalize>},
    // This folds the locals' new addresses, and the arguments.
    {"simplify-thread", always, kSimplifyThread},

    // Tuning needs normal form, and leaves work for LLVM, so that form is reached again later.
    {"use-ranges", if_tuned, kUseRanges},
    // Twice, as the steps of an inner loop may be known only once the outer one is unrolled.
    {"choose-loops", if_tuned, [](Job& job) { simt::mark_loops_to_unroll(job.thread()); }},
    {"unroll", if_tuned, kUnroll},
    // A loop over an array among the parameters has become loads of single ones.
    {"arguments", if_tuned, [](Job& job) { simt::bind_arguments(job.module, job.launch); }},
    {"fold-arguments", if_tuned, kFoldArguments},
    {"use-ranges", if_tuned, kUseRanges},
    {"choose-loops", if_tuned, [](Job& job) { simt::mark_loops_to_unroll(job.thread()); }},
    {"unroll", if_tuned, kUnroll},
    {"normalize", if_tuned, on_each_function<simt::normalize>},
    {"loops", if_tuned, kCanonicalLoops},
    // Unrolling has made more steps constants.
    {"drop-tests", if_tuned, on_each_function_with_facts<simt::drop_alignment_tests>},
    // A test that always passes must not use up one of a gate's.
    {"comparisons", if_tuned, [](Job& job) { simt::decide_comparisons(job.thread()); }},
    // Matrix operations are still single calls, which this knows to leave alone.
    {"whole-gangs", if_tuned, [](Job& job) { simt::copy_for_whole_gangs(job.thread(), job.target); }},
    {"simplify-copies", if_tuned, kSimplifyThread},
    // A window that is no longer clamped has a constant size.
    {"unroll", if_tuned, kUnroll},
    // No more constants will come.
    {"drop-flushes", if_tuned_and_flushing, on_each_function<drop_needless_flushes>},

    // Dead matrix operations are gone by now, and LLVM will not reorder the steps of the rest.
    {"matrices", always, [](Job& job) { simt::place_matrices(job.module, job.target, job.state); }},
    // This undoes instcombine's idioms, so instcombine may not run again before widening.
    {"normalize", always, on_each_function<simt::normalize>},
    // LLVM has merged the phis that it can, and none has yet been added at a loop's exit.
    {"halves", if_analysing, on_each_function<simt::keep_halves_expanded>},
    // All that follows needs canonical loops, and has to keep them so.
    {"loops", always, kCanonicalLoops},
    // The tests that are left let go of the addresses, which the next steps write anew.
    {"reduce-tests", always, on_each_function_with_facts<simt::reduce_alignment_tests>},
    // Instcombine would undo what these two do.
    {"narrow", if_tuned, [](Job& job) { simt::narrow_arithmetic(job.thread(), job.target); }},
    {"addresses", if_tuned, [](Job& job) { simt::simplify_addresses(job.thread(), job.target); }},
    // These marks are metadata, which no later pass drops.
    {"streaming", if_tuned, [](Job& job) { simt::mark_streaming_stores(job.thread(), job.target, job.launch); }},
    {"deferred-atomics", if_tuned, [](Job& job) { simt::mark_deferred_atomics(job.thread(), job.mode.flushes); }},
    // Neighbouring accesses have one base now.
    {"records", if_tuned, [](Job& job) { simt::assemble_records(job.thread(), job.target, job.launch); }},
    // Addresses have their final form, of which this makes scalar copies.
    {"pin", if_optimising_gangs, [](Job& job) { simt::pin_indices(job.thread()); }},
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
    // LLVM 22's instcombine can make invalid IR of a loop over vectors of one lane.
    {"scalars", if_usual_and_scalar, "function(sroa<preserve-cfg>,scalarizer)"},
    // The widener leaves its variables in allocas, and repeats itself. One of these tidies up.
    {"simplify-block", if_usual, kSimplifyBlock},
    {"simplify-block", if_huge, kSimplifyHugeBlock},
    {"simplify-block", if_quick, kSimplifyQuickBlock},
    {"simplify-block", if_debug, kTidyBlock},
    // What only the gangs at an edge need has just been hoisted for all.
    {"sink", if_tuned, "function(loop-simplify,loop-sink)"},
    // Loops still have their preheaders, and nothing hoists again.
    {"return-loads", if_tuned, [](Job& job) { simt::return_hoisted_loads(*job.block.function, job.target.cpu); }},
    // A shuffle's source lanes show as constants only in simplified code.
    {"permutes", always, [](Job& job) { simt::resolve_permutes(job.module); }},
    // LLVM's passes would undo this, so it follows them.
    {"selection", unless_quick, [](Job& job) {
       for (llvm::Function& function : job.module) simt::steer_selection(function, job.target.cpu); }},
    // The statements have reached their final places.
    {"debug-info", if_debug, [](Job& job) { simt::write_debug_info(job.module, job.records); }},
    // No pass may follow that would look into the calls, or put the vectors back in registers.
    {"vector-routines", if_quick_and_wide, [](Job& job) { call_vector_routines(job.module); }},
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
      if_quick(job) || job.shares_callees || llvm::any_of(job.module, has_too_many_masked_stores);
  job.facts.state_bytes = job.state.size();
  job.facts.may_yield = job.block.may_yield ? 1 : 0;
  job.facts.width = job.target.width;
  job.facts.debuggable = if_debug(job) ? 1 : 0;
  return {.facts = job.facts,
          .object = compilation.emit_object(is_slow_to_generate ? Compilation::Effort::kLeast
                                                                : Compilation::Effort::kUsual)};
}

Purpose purpose_of(const llvm::Module& lowered, const Options& options) {
  if (options.tool != abi::Tool::kNone) return Purpose::kWatched;
  return simt::is_built_for_debugging(lowered) ? Purpose::kDebug : Purpose::kPlain;
}

/// A tool hears of whole warps, and a debugger follows one thread. 0 leaves the choice to a step.
unsigned width_for(Purpose purpose, const Options& options, const Specialization& specialization) {
  if (purpose == Purpose::kWatched) return abi::kWarpSize;
  if (purpose == Purpose::kDebug) return 1;
  return options.width != 0 ? options.width : specialization.width;
}

std::string dump_name(const std::string& kernel, const Specialization& specialization) {
  const abi::BlockShape& block = specialization.block;
  std::string name = fmt::format("{:.160}.{}x{}x{}", kernel, block.x, block.y, block.z);
  if (specialization.tier == Tier::kPlain) name += ".plain";
  if (specialization.tier == Tier::kTuned) name += ".tuned";
  return specialization.width == 0 ? name : fmt::format("{}-{}", name, specialization.width);
}

}  // namespace

Code compile(const ptx::Module& module, const std::string& kernel,
             const Specialization& specialization, const Options& options) {
  const support::KernelInHand in_hand(kernel);
  const support::DefaultFloatEnvironment environment;
  const ptx::Function* entry = module.find_kernel(kernel);
  const abi::BlockShape& block = specialization.block;
  const bool flushes = entry != nullptr && Machine::host().has_flush_mode &&
                       lower::judge_flush_mode(module, *entry).uses_mode();

  llvm::LLVMContext context;
  context.setDiscardValueNames(options.dump_folder.empty() && options.tool == abi::Tool::kNone);
  Compilation compilation(
      lower::lower_kernel(context, module, kernel, flushes, specialization.stack_bytes,
                          specialization.textures, options.tool),
      options.dump_folder, dump_name(kernel, specialization), options.verify);

  const Purpose purpose = purpose_of(compilation.module(), options);
  Job job{
      .mode = {.purpose = purpose,
               .guards_addresses = specialization.has_host_pointer,
               .flushes = flushes},
      .tool = options.tool,
      .has_rolled_loop = entry != nullptr && entry->has_rolled_loop,
      .tier = specialization.tier,
      .launch = specialization.facts,
      .module = compilation.module(),
      .kernel = compilation.module().getFunction(kernel),
      .target = {.block = block,
                 .width = width_for(purpose, options, specialization),
                 .analyses = options.analyses && purpose != Purpose::kDebug,
                 .is_tuned = specialization.tier == Tier::kTuned,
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
