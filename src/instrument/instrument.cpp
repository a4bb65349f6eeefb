// The list of this folder's passes, and the events of barriers, collectives and fences.
#include "instrument/instrument.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>

#include "instrument/sites.h"
#include "simt/ir/operations.h"

namespace anywarp::instrument {

using namespace llvm;
using abi::EventKind;

namespace {

/// Their frames lie on the thread's stack, which must last as long as it does in a normal run.
DenseSet<const Function*> recursive_functions(Module& module) {
  DenseSet<const Function*> found;
  CallGraph graph(module);
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    if (!component.hasCycle()) continue;
    for (const CallGraphNode* node : *component) found.insert(node->getFunction());
  }
  return found;
}

}  // namespace

void announce_waits(Function& function, Sites& sites) {
  const bool checks = sites.tool() == abi::Tool::kCheck;
  for (Instruction& wait : make_early_inc_range(instructions(function))) {
    if (const auto op = simt::barrier_op(wait)) {
      abi::Site site{.detail = static_cast<std::uint32_t>(*op),
                     .kind = EventKind::kArrive,
                     .aligned = wait.hasMetadata(abi::kAligned)};
      const std::array operands{wait.getOperand(1), wait.getOperand(2)};
      Sites::raise(wait, sites.add(site, wait), operands);
      site.kind = EventKind::kDepart;
      if (checks && op != abi::BarrierOp::kArrive)
        Sites::raise(*wait.getNextNode(), sites.add(site, wait), operands);
    } else if (const auto op = simt::warp_op(wait);
               op && checks && !wait.hasMetadata(kShadowShuffle)) {
      const abi::Site site{.detail = static_cast<std::uint32_t>(*op),
                           .kind = EventKind::kCollective,
                           .is_matrix = wait.hasMetadata(kMatrixMeeting)};
      Sites::raise(*wait.getNextNode(), sites.add(site, wait), {wait.getOperand(1)});
    } else if (const bool commits = simt::is_call_to(wait, abi::kCommitCopies);
               commits || simt::is_call_to(wait, abi::kAwaitCopies)) {
      abi::Site site{.kind = commits ? EventKind::kCommitCopies : EventKind::kAwaitCopies};
      if (!commits) site.detail = cast<ConstantInt>(wait.getOperand(0))->getZExtValue();
      Sites::raise(wait, sites.add(site, wait));
      wait.eraseFromParent();
    } else if (const auto* fence = dyn_cast<FenceInst>(&wait); fence != nullptr && checks) {
      const abi::Site site{.kind = EventKind::kFence,
                           .order = order_of(fence->getOrdering()),
                           .block_scope = fence->getSyncScopeID() == SyncScope::SingleThread};
      Sites::raise(wait, sites.add(site, wait));
    }
  }
}

void add_events(Module& module, abi::Tool tool, bool has_rolled_loop) {
  const bool checks = tool == abi::Tool::kCheck;
  Sites sites(tool);
  const DenseSet<const Function*> recursive = recursive_functions(module);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (!checks) count_instructions(function, sites);
    const bool recurses = recursive.contains(&function);
    const Locals locals = find_locals(function, !checks || recurses);
    // A loop that stays rolled may keep any of the arrays in memory.
    if (checks && !function.hasLocalLinkage())
      announce_registers(function, has_rolled_loop ? Locals{} : locals, sites);
    if (checks) announce_spins(function, sites);
    const FollowedLoads loads = announce_accesses(function, locals, recurses, sites);
    announce_matrix_accesses(function, sites);
    if (checks) track_stray_values(function, locals, loads, sites);
    announce_waits(function, sites);
    if (checks) guard_local_arrays(locals, sites);
    announce_lent_arrays(function, locals, sites);
  }
  sites.write_table(module);
}

}  // namespace anywarp::instrument
