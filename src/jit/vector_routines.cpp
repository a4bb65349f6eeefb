// LLVM has a fast instruction selector, but it gives up on a basic block at the first vector that
// is wider than a register, and at most vectors that are not. The full selector then spends over
// 100 us on each vector instruction, ten times what a call costs. Yet a kernel of thousands of such
// instructions has only about a hundred kinds. So each kind is compiled once, as a routine:
//
//   %n = splat i32 %scalar
//   %sum = add <32 x i32> %a, %n        =>    call @add(%sum.slot, %a.slot, %scalar)
//   %less = icmp <32 x i32> %sum, %b          %bits = call i32 @icmp(%sum.slot, %b.slot)
//
// A vector lives in a *slot* on the stack, and a vector of predicates is an integer with a bit for
// each lane. One call does the work of a *tree* of instructions: a root, and those of its operands
// that are *absorbed*, as the splat is above. The tree's *leaves* are the call's arguments. Trees
// of the same form share a routine.
#include "jit/vector_routines.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Local.h>

#include <bit>
#include <map>

#include "simt/ir/cpu_costs.h"
#include "support/internal_error.h"

namespace anywarp::jit {

using namespace llvm;

namespace {

bool is_vector(const Value* value) { return value->getType()->isVectorTy(); }
bool is_predicates(const Value* value) {
  return is_vector(value) && value->getType()->isIntOrIntVectorTy(1);
}
bool works_on_vectors(const Instruction& instruction) {
  return is_vector(&instruction) || any_of(instruction.operand_values(), is_vector);
}

/// The widener gives an alignment only to its own memory, whose addresses are always good.
bool is_safe_access(const Value* value) {
  return isa<LoadInst, StoreInst>(value) && getLoadStoreAlignment(value) > 1;
}

AllocaInst* new_slot(Function& function, Type* type) {
  return new AllocaInst(type, 0, nullptr, Align(simt::kCacheLine), "slot",
                        function.getEntryBlock().begin());
}

/// The integer that these predicates were made from, if any.
Value* source_bits(Value* predicates) {
  const auto* made = dyn_cast<BitCastInst>(predicates);
  return made != nullptr && made->getSrcTy()->isIntegerTy() ? made->getOperand(0) : nullptr;
}

/// Spares a vector of predicates its slot, by putting bits between it and its users.
void pass_as_bits(Instruction& predicates) {
  // A mask is shuffled to match a span of any length, and LLVM 22 gets a cast from 63 bits wrong.
  const unsigned lanes = cast<FixedVectorType>(predicates.getType())->getNumElements();
  if (source_bits(&predicates) != nullptr || !std::has_single_bit(lanes)) return;
  IRBuilder<> builder(predicates.getNextNode());
  const auto bits_of = [&](Value* vector) {
    Value* known = source_bits(vector);
    return known != nullptr ? known : builder.CreateBitCast(vector, builder.getIntNTy(lanes));
  };
  Value* bits = predicates.isBitwiseLogicOp()
                    ? builder.CreateBinOp(cast<BinaryOperator>(predicates).getOpcode(),
                                          bits_of(predicates.getOperand(0)),
                                          bits_of(predicates.getOperand(1)))
                    : bits_of(&predicates);
  predicates.replaceUsesWithIf(builder.CreateBitCast(bits, predicates.getType()),
                               [&](const Use& use) { return use.getUser() != bits; });
  if (predicates.use_empty()) predicates.eraseFromParent();
}

void pass_predicates_as_bits(Function& function) {
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      Value* bits =
          isa<BitCastInst>(instruction) ? source_bits(instruction.getOperand(0)) : nullptr;
      if (bits != nullptr && bits->getType() == instruction.getType()) {
        instruction.replaceAllUsesWith(bits);
        instruction.eraseFromParent();
      } else if (is_predicates(&instruction) && !isa<ShuffleVectorInst>(instruction)) {
        pass_as_bits(instruction);
      }
    }
  }
}

/// Whether a constant operand is written into the routine, which is then good for no other.
bool is_built_in(const Use& operand) {
  const auto* constant = dyn_cast<Constant>(operand);
  if (constant == nullptr) return isa<MetadataAsValue, InlineAsm>(operand);
  const auto& user = cast<Instruction>(*operand.getUser());
  if (isa<UndefValue>(constant) || is_predicates(constant) || user.isIntDivRem()) return true;
  if (is_vector(constant)) return isa<CallInst>(user) && constant->isNullValue();
  return isa<CallInst, GetElementPtrInst>(user) ||
         (isa<InsertElementInst, ExtractElementInst>(user) &&
          operand.getOperandNo() + 1 == user.getNumOperands());
}

/// The kind of step from an instruction to its only user.
using Link = std::tuple<Type*, unsigned, unsigned, unsigned>;
Link link_of(const Instruction& instruction) {
  const Use& use = *instruction.use_begin();
  return {instruction.getType(), instruction.getOpcode(),
          cast<Instruction>(use.getUser())->getOpcode(), use.getOperandNo()};
}

/// The work of one call.
struct Tree {
  Instruction* root = nullptr;
  SmallVector<Instruction*, 4> nodes;  ///< each after its operands; empty for a copy
  SmallVector<Value*, 4> leaves;
  /// The last node, or the leaf that is copied. If it is a vector, the first argument says where
  /// it goes.
  Value* result = nullptr;
};

/// A module's routines, and the constants that they read.
class Routines {
 public:
  explicit Routines(Module& module) : module_(module) {}

  Function* routine(const Tree& tree) {
    Function*& known = routines_[form_of(tree)];
    if (known == nullptr) known = write(tree);
    return known;
  }

  Constant* address_of(Constant* vector) {
    GlobalVariable*& known = constants_[vector];
    if (known == nullptr) {
      known = new GlobalVariable(module_, vector->getType(), true, GlobalValue::PrivateLinkage,
                                 vector, "lanes");
    }
    return known;
  }

 private:
  using Form = std::vector<std::uintptr_t>;

  static Form form_of(const Tree& tree) {
    Form form;
    const auto add = [&](const void* identity) {
      form.push_back(reinterpret_cast<std::uintptr_t>(identity));
    };
    form.push_back(tree.leaves.size());
    for (const Value* leaf : tree.leaves) add(leaf->getType());
    for (const Instruction* node : tree.nodes) {
      form.insert(form.end(),
                  {node->getOpcode(), node->getNumOperands(), node->getRawSubclassOptionalData()});
      add(node->getType());
      if (const auto* compare = dyn_cast<CmpInst>(node)) form.push_back(compare->getPredicate());
      if (const auto* step = dyn_cast<GetElementPtrInst>(node)) add(step->getSourceElementType());
      if (const auto* call = dyn_cast<CallInst>(node)) add(call->getAttributes().getRawPointer());
      if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(node))
        add(shuffle->getShuffleMaskForBitcode());
      // No constant lies at an address as low as these positions.
      for (const Use& use : node->operands()) {
        const Value* operand = use.get();
        if (is_built_in(use)) {
          add(operand);
        } else if (const auto* leaf = find(tree.leaves, operand); leaf != tree.leaves.end()) {
          form.push_back(leaf - tree.leaves.begin());
        } else {
          form.push_back(tree.leaves.size() + (find(tree.nodes, operand) - tree.nodes.begin()));
        }
      }
    }
    return form;
  }

  Function* declare(const Tree& tree) {
    IRBuilder<> builder(module_.getContext());
    SmallVector<Type*> parameters;
    if (is_vector(tree.result)) parameters.push_back(builder.getPtrTy());
    for (const Value* leaf : tree.leaves)
      parameters.push_back(is_vector(leaf) ? builder.getPtrTy() : leaf->getType());
    Type* result = is_vector(tree.result) ? builder.getVoidTy() : tree.result->getType();
    Function* function = Function::Create(FunctionType::get(result, parameters, false),
                                          GlobalValue::InternalLinkage, "vector", module_);
    // Among these is the treatment of subnormals.
    function->addFnAttrs(
        AttrBuilder(module_.getContext(), tree.root->getFunction()->getAttributes().getFnAttrs()));
    // A bad access is then traced to the line of the call.
    function->addFnAttr("frame-pointer", "all");
    return function;
  }

  Function* write(const Tree& tree) {
    Function* function = declare(tree);
    IRBuilder<> builder(BasicBlock::Create(module_.getContext(), "", function));
    SmallDenseMap<const Value*, Value*, 8> copies;
    Argument* argument = function->arg_begin() + (is_vector(tree.result) ? 1 : 0);
    for (Value* leaf : tree.leaves) {
      Value* value = argument++;
      copies[leaf] =
          is_vector(leaf) ? builder.CreateAlignedLoad(leaf->getType(), value, Align(1)) : value;
    }
    for (const Instruction* node : tree.nodes) {
      Instruction* copy = node->clone();
      copy->dropUnknownNonDebugMetadata();
      for (Use& operand : copy->operands()) {
        if (!is_built_in(operand)) operand.set(copies.at(operand));
      }
      if (auto* load = dyn_cast<LoadInst>(copy)) load->setAlignment(Align(1));
      copies[node] = builder.Insert(copy);
      copy->setDebugLoc({});
    }
    Value* result = copies.at(tree.result);
    if (is_vector(result)) builder.CreateAlignedStore(result, function->getArg(0), Align(1));
    builder.CreateRet(function->getReturnType()->isVoidTy() ? nullptr : result);
    return function;
  }

  Module& module_;
  std::map<Form, Function*> routines_;
  DenseMap<Constant*, GlobalVariable*> constants_;
};

/// Replaces the vector instructions of one function.
class Outliner {
 public:
  Outliner(Function& function, Routines& routines) : function_(function), routines_(routines) {}

  void run() {
    demote_phis();
    pass_predicates_as_bits(function_);
    demote_arguments();
    number_instructions();
    for (const Instruction* instruction : vector_work_) {
      if (instruction->hasOneUse()) ++repeats_[link_of(*instruction)];
    }
    for (Instruction* instruction : vector_work_) classify(*instruction);
    std::vector<Tree> trees;
    for (Instruction* instruction : vector_work_) {
      if (absorbed_.contains(instruction) || read_in_place_.contains(instruction)) continue;
      for (const Value* leaf : trees.emplace_back(tree_of(*instruction)).leaves)
        note_reader(leaf, *instruction);
    }
    SmallVector<std::pair<Instruction*, CallInst*>> calls;
    for (const Tree& tree : trees) calls.emplace_back(tree.root, write_call(tree));
    for (const auto [root, call] : calls) {
      if (!call->getType()->isVoidTy()) root->replaceAllUsesWith(call);
    }
    for (Instruction* instruction : vector_work_) instruction->dropAllReferences();
    for (Instruction* instruction : vector_work_) {
      support::ensure(instruction->use_empty(), "only routines are left to use vectors");
      instruction->eraseFromParent();
    }
  }

 private:
  /// Each phi gets a slot that its predecessors write. Unless one of them comes later, as in a
  /// loop, none does so while the phi is in use.
  void demote_phis() {
    DenseSet<const BasicBlock*> earlier;
    for (BasicBlock* block : ReversePostOrderTraversal(&function_)) {
      const bool is_stable = all_of(predecessors(block), [&](const BasicBlock* predecessor) {
        return earlier.contains(predecessor);
      });
      earlier.insert(block);
      for (PHINode& phi : make_early_inc_range(block->phis())) {
        if (!is_vector(&phi)) continue;
        AllocaInst* slot = new_slot(function_, phi.getType());
        for (const auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
          if (!isa<UndefValue>(value))
            IRBuilder<>(from->getTerminator()).CreateAlignedStore(value, slot, slot->getAlign());
        }
        LoadInst* load = IRBuilder<>(block, block->getFirstInsertionPt())
                             .CreateAlignedLoad(phi.getType(), slot, slot->getAlign());
        if (is_stable) read_in_place_.insert(load);
        phi.replaceAllUsesWith(load);
        phi.eraseFromParent();
      }
    }
  }

  /// A function still takes and returns its vectors as values.
  void demote_arguments() {
    const auto through_slot = [&](Value* vector, Instruction& before) {
      AllocaInst* slot = new_slot(function_, vector->getType());
      IRBuilder<> builder(&before);
      StoreInst* store = builder.CreateAlignedStore(vector, slot, slot->getAlign());
      return std::pair(store, builder.CreateAlignedLoad(vector->getType(), slot, slot->getAlign()));
    };
    for (Argument& argument : function_.args()) {
      if (!is_vector(&argument)) continue;
      const auto [store, load] = through_slot(&argument, function_.front().front());
      argument.replaceUsesWithIf(load, [&](const Use& use) { return use.getUser() != store; });
      left_alone_.insert(store);
      read_in_place_.insert(load);
    }
    for (BasicBlock& block : function_) {
      auto* exit = dyn_cast<ReturnInst>(block.getTerminator());
      if (exit == nullptr || !works_on_vectors(*exit)) continue;
      LoadInst* load = through_slot(exit->getReturnValue(), *exit).second;
      exit->setOperand(0, load);
      left_alone_.insert(load);
      left_alone_.insert(exit);
    }
  }

  /// Within an *epoch* no memory changes, so a load may be put off until its end.
  void number_instructions() {
    unsigned epoch = 0;
    for (BasicBlock* block : ReversePostOrderTraversal(&function_)) {
      for (Instruction& instruction : *block) {
        if (works_on_vectors(instruction) && !left_alone_.contains(&instruction)) {
          vector_work_.push_back(&instruction);
          epochs_[&instruction] = epoch;
        }
        if (instruction.mayWriteToMemory() || instruction.isTerminator()) ++epoch;
      }
    }
  }

  /// It costs next to nothing as a part of each of its users, wherever they are.
  static bool is_repeated_in_users(const Instruction& instruction) {
    if (!is_vector(&instruction)) return false;
    if (isa<InsertElementInst>(instruction)) return isa<UndefValue>(instruction.getOperand(0));
    if (isa<ShuffleVectorInst>(instruction) && is_predicates(&instruction)) return true;
    return isa<BitCastInst, GetElementPtrInst, IntToPtrInst>(instruction) ||
           getSplatValue(&instruction) != nullptr;
  }

  void classify(Instruction& instruction) {
    if (read_in_place_.contains(&instruction) || !is_vector(&instruction)) return;
    if (is_repeated_in_users(instruction)) {
      absorbed_.insert(&instruction);
      return;
    }
    const auto is_near = [&](const User* user) {
      const auto& use = cast<Instruction>(*user);
      return epochs_.at(&use) == epochs_.at(&instruction) && !is_repeated_in_users(use);
    };
    if (!all_of(instruction.users(), is_near)) return;
    if (is_safe_access(&instruction)) {
      read_in_place_.insert(&instruction);
    } else if (instruction.hasOneUse()) {
      const User* user = instruction.user_back();
      if (is_predicates(&instruction) || isa<FreezeInst>(user) || is_safe_access(user) ||
          joins_its_user(instruction))
        absorbed_.insert(&instruction);
    }
  }

  /// One call for two or three operations runs faster, but takes a routine of its own. That pays
  /// where the same ones follow each other again and again, as in an unrolled loop.
  bool joins_its_user(const Instruction& instruction) {
    constexpr unsigned kFewestRepeats = 12;
    constexpr unsigned kMostJoined = 2;
    const User* user = instruction.user_back();
    const unsigned joined = joined_.lookup(user) + joined_.lookup(&instruction) + 1;
    if (instruction.mayReadOrWriteMemory() || joined > kMostJoined ||
        repeats_[link_of(instruction)] < kFewestRepeats)
      return false;
    joined_[user] = joined;
    return true;
  }

  void add_operand(Tree& tree, Value* operand) const {
    if (absorbed_.contains(operand)) {
      add_node(tree, *cast<Instruction>(operand));
    } else if (!is_contained(tree.leaves, operand)) {
      tree.leaves.push_back(operand);
    }
  }

  void add_node(Tree& tree, Instruction& node) const {
    if (is_contained(tree.nodes, &node)) return;
    for (const Use& operand : node.operands()) {
      if (!is_built_in(operand)) add_operand(tree, operand);
    }
    tree.nodes.push_back(&node);
  }

  [[nodiscard]] Tree tree_of(Instruction& root) const {
    Tree tree{.root = &root, .result = &root};
    if (auto* store = dyn_cast<StoreInst>(&root)) {
      add_operand(tree, tree.result = store->getValueOperand());
    } else {
      add_node(tree, root);
    }
    return tree;
  }

  void note_reader(const Value* leaf, const Instruction& reader) {
    const auto* vector = dyn_cast<Instruction>(leaf);
    if (vector == nullptr || !is_vector(vector) || read_in_place_.contains(vector)) return;
    // Blocks are visited after those that dominate them, so a reader elsewhere comes last.
    last_readers_[vector] = &reader;
  }

  /// A slot that only one basic block reads is free again after its last reader, which keeps the
  /// stack short and in the cache.
  Value* argument_for(Value* leaf, const Instruction& reader) {
    if (!is_vector(leaf)) return leaf;
    if (auto* constant = dyn_cast<Constant>(leaf)) return routines_.address_of(constant);
    if (read_in_place_.contains(leaf)) return cast<LoadInst>(leaf)->getPointerOperand();
    AllocaInst* slot = slots_.at(leaf);
    if (last_readers_.at(leaf) == &reader &&
        cast<Instruction>(leaf)->getParent() == reader.getParent())
      free_slots_[leaf->getType()].push_back(slot);
    return slot;
  }

  Value* place_of_result(Instruction& root) {
    support::ensure(!is_predicates(&root), "predicates need no slot");
    if (auto* store = dyn_cast<StoreInst>(&root)) return store->getPointerOperand();
    const Instruction* reader = last_readers_.lookup(&root);
    auto& free = free_slots_[root.getType()];
    const bool reuses =
        !free.empty() && reader != nullptr && reader->getParent() == root.getParent();
    return slots_[&root] = reuses ? free.pop_back_val() : new_slot(function_, root.getType());
  }

  CallInst* write_call(const Tree& tree) {
    SmallVector<Value*> arguments;
    for (Value* leaf : tree.leaves) arguments.push_back(argument_for(leaf, *tree.root));
    // A routine reads all its operands before it writes, so the result may take one's slot.
    if (is_vector(tree.result)) arguments.insert(arguments.begin(), place_of_result(*tree.root));
    return IRBuilder<>(tree.root).CreateCall(routines_.routine(tree), arguments);
  }

  Function& function_;
  Routines& routines_;
  std::vector<Instruction*> vector_work_;  ///< each after its operands
  DenseSet<const Value*> left_alone_;
  DenseSet<const Value*> absorbed_;
  DenseSet<const Value*> read_in_place_;  ///< loads whose users are given the address instead
  DenseMap<const Value*, unsigned> epochs_;
  DenseMap<Link, unsigned> repeats_;
  DenseMap<const Value*, unsigned> joined_;  ///< how many operations have joined this one
  DenseMap<const Value*, const Instruction*> last_readers_;
  DenseMap<const Value*, AllocaInst*> slots_;
  DenseMap<Type*, SmallVector<AllocaInst*>> free_slots_;
};

}  // namespace

void call_vector_routines(Module& module) {
  SmallVector<Function*> functions;
  for (Function& function : module) {
    if (!function.isDeclaration()) functions.push_back(&function);
  }
  Routines routines(module);
  for (Function* function : functions) {
    removeUnreachableBlocks(*function);
    Outliner(*function, routines).run();
  }
}

}  // namespace anywarp::jit
