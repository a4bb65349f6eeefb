// Turns PTX's registers, which lowering has made variables, into values.
//
// LLVM's own pass walks, for each variable, over all the blocks in which it is live. A kernel that
// loads a thousand values under bounds checks and uses them later has a thousand of both, and the
// time grows with their product. Here a variable costs only as much as its accesses and its phis.
//
// The blocks where a variable's definitions may meet are the iterated dominance frontier of those
// that store it. Together those are its *sites*. A load gets its value from the nearest site that
// dominates it, and a phi is made at a meeting only when some load asks for it.
#include <llvm/Analysis/DominanceFrontier.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

bool is_register(const AllocaInst& variable) {
  return all_of(variable.uses(), [&](const Use& use) {
    const auto* access = cast<Instruction>(use.getUser());
    const unsigned address = isa<StoreInst>(access) ? 1 : 0;
    return isa<LoadInst, StoreInst>(access) && !access->isVolatile() && !access->isAtomic() &&
           use.getOperandNo() == address && getLoadStoreType(access) == variable.getAllocatedType();
  });
}

/// Finds the values of one register, which has been forwarded within each block.
class RegisterValues {
 public:
  RegisterValues(AllocaInst& variable, const DominatorTree& dominators,
                 const DominanceFrontier& frontiers)
      : variable_(variable), dominators_(dominators) {
    for (User* user : variable.users()) {
      if (auto* store = dyn_cast<StoreInst>(user)) sites_[store->getParent()].store = store;
    }
    for (std::size_t next = 0; next < sites_.size(); ++next) {
      for (BasicBlock* meeting : frontiers.find((sites_.begin() + next)->first)->second)
        sites_[meeting].is_meeting = true;
    }
    list_nearest_sites();
  }

  void replace_loads() {
    for (User* user : make_early_inc_range(variable_.users())) {
      auto* load = dyn_cast<LoadInst>(user);
      if (load == nullptr) continue;
      load->replaceAllUsesWith(at_start(load->getParent()));
      load->eraseFromParent();
    }
    while (!unfilled_.empty()) {
      PHINode* phi = unfilled_.pop_back_val();
      for (BasicBlock* from : predecessors(phi->getParent())) phi->addIncoming(at_end(from), from);
    }
  }

 private:
  struct Site {
    StoreInst* store = nullptr;
    bool is_meeting = false;
    PHINode* phi = nullptr;
  };

  /// A walk of the dominator tree enters and leaves each site once. Between two such moments, one
  /// site is the nearest.
  void list_nearest_sites() {
    for (BasicBlock* site : make_first_range(sites_)) {
      nearest_.emplace_back(dominators_.getNode(site)->getDFSNumIn(), site);
      nearest_.emplace_back(dominators_.getNode(site)->getDFSNumOut(), nullptr);
    }
    sort(nearest_, less_first());
    SmallVector<BasicBlock*> entered{nullptr};
    for (BasicBlock*& site : make_second_range(nearest_)) {
      if (site != nullptr) {
        entered.push_back(site);
      } else {
        entered.pop_back();
        site = entered.back();
      }
    }
  }

  Value* at_end(const BasicBlock* block) {
    const unsigned moment = dominators_.getNode(block)->getDFSNumIn();
    const auto* later =
        partition_point(nearest_, [&](const auto& from) { return from.first <= moment; });
    BasicBlock* site = later == nearest_.begin() ? nullptr : std::prev(later)->second;
    if (site == nullptr) return UndefValue::get(variable_.getAllocatedType());
    StoreInst* store = sites_[site].store;
    return store != nullptr ? store->getValueOperand() : at_start(site);
  }

  Value* at_start(BasicBlock* block) {
    if (block->isEntryBlock()) return UndefValue::get(variable_.getAllocatedType());
    auto* site = sites_.find(block);
    if (site == sites_.end() || !site->second.is_meeting)
      return at_end(dominators_.getNode(block)->getIDom()->getBlock());
    PHINode*& phi = site->second.phi;
    if (phi == nullptr) {
      phi = PHINode::Create(variable_.getAllocatedType(), 2, variable_.getName(), block->begin());
      unfilled_.push_back(phi);
    }
    return phi;
  }

  AllocaInst& variable_;
  const DominatorTree& dominators_;
  SmallMapVector<BasicBlock*, Site, 4> sites_;
  SmallVector<std::pair<unsigned, BasicBlock*>, 8> nearest_;  ///< from each moment on
  SmallVector<PHINode*> unfilled_;
};

/// Leaves each block with no load of a register after a store to it, and with one store at most.
void forward_within(BasicBlock& block, const SmallSetVector<AllocaInst*, 8>& registers) {
  SmallDenseMap<const Value*, StoreInst*, 16> stores;
  for (Instruction& access : make_early_inc_range(block)) {
    auto* variable = dyn_cast_or_null<AllocaInst>(getLoadStorePointerOperand(&access));
    if (!registers.contains(variable)) continue;
    StoreInst*& last = stores[variable];
    if (auto* store = dyn_cast<StoreInst>(&access)) {
      if (last != nullptr) last->eraseFromParent();
      last = store;
    } else if (last != nullptr) {
      access.replaceAllUsesWith(last->getValueOperand());
      access.eraseFromParent();
    }
  }
}

}  // namespace

void promote_registers(Function& function) {
  EliminateUnreachableBlocks(function);
  SmallSetVector<AllocaInst*, 8> registers;
  for (Instruction& instruction : function.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (variable != nullptr && is_register(*variable)) registers.insert(variable);
  }
  for (BasicBlock& block : function) forward_within(block, registers);

  DominatorTree dominators(function);
  dominators.updateDFSNumbers();
  DominanceFrontier frontiers;
  frontiers.analyze(dominators);
  for (AllocaInst* variable : registers) {
    RegisterValues(*variable, dominators, frontiers).replace_loads();
    while (!variable->use_empty()) variable->user_back()->eraseFromParent();
    variable->eraseFromParent();
  }
}

}  // namespace anywarp::simt
