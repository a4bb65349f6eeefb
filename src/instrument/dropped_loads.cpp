// Tells which threads have no use for what a load gives them.
//
// The problem. An optimiser may make every thread load what the source loads under a condition.
// Such a load can race, or find no value, in a program that is correct.
//
// An example. `if (lane == 0) value = kept;` becomes a load of `kept` by all threads, and then
// `value = lane == 0 ? loaded : value`. Thread 1 seems to race with thread 0's write of `kept`.
//
// The method. We follow the value through selects, phis and a little arithmetic, and collect the
// conditions of the selects and branches on the way to each use. Those that can be computed before
// the load are, and the others count as true. The checker then tests only the address in a thread
// where no use's condition holds.
#include "instrument/sites.h"
#include "simt/ir/data_flow.h"
#include "simt/ir/operations.h"

namespace anywarp::instrument {

using namespace llvm;

namespace {

class UseConditions {
 public:
  UseConditions(Instruction& load, const LoopInfo& loops, const DominatorTree& dominators)
      : load_(load), loops_(loops), dominators_(dominators) {}

  /// False if the value may be used whatever holds. Otherwise its uses have joined `ways_`.
  bool add_uses_of(const Instruction& value, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 6;
    constexpr std::size_t kMaxWays = 8;
    for (const Use& use : value.uses()) {
      const std::size_t outer_tests = way_.size();
      const auto& user = *cast<Instruction>(use.getUser());
      add_tests(value, use);
      // Past a loop's header the conditions would be those of another round.
      const bool passes_on =
          simt::is_pure(user) || (isa<PHINode>(user) && !loops_.isLoopHeader(user.getParent()));
      const std::size_t known_ways = ways_.size();
      if (!passes_on || depth == kMaxDepth || budget_-- <= 0 || !add_uses_of(user, depth + 1)) {
        ways_.truncate(known_ways);
        if (way_.empty() || ways_.size() == kMaxWays) {
          way_.truncate(outer_tests);
          return false;
        }
        ways_.push_back(way_);
      }
      way_.truncate(outer_tests);
    }
    return true;
  }

  Value* any_way() {
    IRBuilder<> builder(&load_);
    Value* any = builder.getFalse();
    for (const Way& way : ways_) {
      Value* all = builder.getTrue();
      for (const auto [condition, outcome] : way) {
        Value* early = compute_early(condition);
        all = builder.CreateAnd(all, outcome ? early : builder.CreateNot(early));
      }
      any = builder.CreateOr(any, all);
    }
    return any;
  }

 private:
  /// The conditions that lead to one use, each with the outcome that does.
  using Way = SmallVector<std::pair<Value*, bool>, 4>;

  void add_tests(const Instruction& value, const Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    if (isa<SelectInst>(user) && use.getOperandNo() != 0)
      add_test(user->getOperand(0), use.getOperandNo() == 1);
    BasicBlock* block = user->getParent();
    if (auto* phi = dyn_cast<PHINode>(user)) {
      block = phi->getIncomingBlock(use);
      add_edge(*block, *phi->getParent());
    }
    if (!dominators_.isReachableFromEntry(block)) return;
    for (; block != value.getParent(); block = dominators_[block]->getIDom()->getBlock()) {
      if (BasicBlock* before = block->getSinglePredecessor()) add_edge(*before, *block);
    }
  }

  void add_edge(BasicBlock& from, const BasicBlock& to) {
    auto* branch = dyn_cast<BranchInst>(from.getTerminator());
    if (branch != nullptr && branch->isConditional() &&
        branch->getSuccessor(0) != branch->getSuccessor(1))
      add_test(branch->getCondition(), branch->getSuccessor(0) == &to);
  }

  void add_test(Value* condition, bool outcome) {
    constexpr std::size_t kMaxSources = 24;
    const auto is_later = [&](const Instruction& source) {
      return !dominators_.dominates(&source, &load_);
    };
    const auto can_be_had = [&](const Instruction* source) {
      const auto* call = dyn_cast<CallInst>(source);
      return !is_later(*source) || simt::is_pure(*source) || simt::is_block_constant(*source) ||
             (call != nullptr && call->hasFnAttr(Attribute::Speculatable));
    };
    const simt::InstructionSet sources = simt::sources_of(*condition, is_later, kMaxSources);
    if (sources.size() <= kMaxSources && all_of(sources, can_be_had))
      way_.emplace_back(condition, outcome);
  }

  Value* compute_early(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || dominators_.dominates(instruction, &load_)) return value;
    if (Value* known = copies_.lookup(value)) return known;
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands()) operand.set(compute_early(operand));
    copy->insertBefore(load_.getIterator());
    return copies_[value] = copy;
  }

  Instruction& load_;
  const LoopInfo& loops_;
  const DominatorTree& dominators_;
  Way way_;
  SmallVector<Way> ways_;
  int budget_ = 32;  ///< of instructions to look through
  DenseMap<Value*, Value*> copies_;
};

}  // namespace

bool is_used_at_once(Instruction& load, const Locals& locals) {
  const auto is_here = [&](const Instruction& user) {
    return user.getParent() == load.getParent() && !isa<PHINode>(user);
  };
  const auto only_converts = [&](const Instruction& user) {
    return is_here(user) && simt::is_pure(user) &&
           count_if(user.operand_values(), IsaPred<Instruction, Argument>) == 1;
  };
  return simt::flows_to(load, only_converts, [&](const Use& use) {
    auto& user = *cast<Instruction>(use.getUser());
    return is_here(user) && !only_converts(user) && !isa<SelectInst>(user) &&
           !locals.is_followed(user);
  });
}

Value* condition_of_use(ArrayRef<Instruction*> loads, const LoopInfo& loops,
                        const DominatorTree& dominators) {
  UseConditions conditions(*loads.front(), loops, dominators);
  const auto has_conditions = [&](const Instruction* load) {
    return conditions.add_uses_of(*load);
  };
  return all_of(loads, has_conditions) ? conditions.any_way() : nullptr;
}

}  // namespace anywarp::instrument
