// Each operation has a slot in the area for its result. In SSA a value is the latest instance of
// its definition, so an operand that is wholly another operation's result is read from that slot.
// An unrolled loop of loads and products thus becomes a list of calls, with no copies between them.
#include "simt/widen/matrices.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "simt/ir/operations.h"
#include "simt/widen/gang.h"

namespace anywarp::simt {

using namespace llvm;
using abi::MatrixOperand;
using abi::MatrixPlace;

namespace {

/// void (i64 address, value) and value (i64 address): lane i has element i of the array there.
constexpr StringLiteral kPut = "simt.matrix_put";
constexpr StringLiteral kGet = "simt.matrix_get";
constexpr unsigned kLargestOperand = 1024;

bool is_matrix_call(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call != nullptr && call->hasFnAttr(abi::kMatrixAttribute);
}

bool syncs_whole_warp(const Instruction& instruction) {
  return warp_op(instruction) == abi::WarpOp::kSync &&
         PatternMatch::match(instruction.getOperand(1), PatternMatch::m_AllOnes());
}

/// A warp that is one gang stays together until its next wait.
void drop_repeated_syncs(BasicBlock& block) {
  bool together = false;
  for (Instruction& instruction : make_early_inc_range(block)) {
    if (together && syncs_whole_warp(instruction) && instruction.use_empty()) {
      instruction.eraseFromParent();
    } else if (warp_op(instruction) || barrier_op(instruction)) {
      together = syncs_whole_warp(instruction);
    }
  }
}

std::uint64_t register_index(const User& result) {
  return cast<ConstantInt>(result.getOperand(1))->getZExtValue();
}

/// The operation whose result these registers are, in their order; or null.
CallInst* producer_of(ArrayRef<Value*> registers) {
  Value* producer = nullptr;
  for (const auto [index, value] : enumerate(registers)) {
    const auto* result = dyn_cast<CallInst>(value);
    if (result == nullptr || !result->getCalledOperand()->getName().starts_with(abi::kMatrixResult))
      return nullptr;
    if (index == 0) producer = result->getOperand(0);
    if (result->getOperand(0) != producer || register_index(*result) != index) return nullptr;
  }
  return cast<CallInst>(producer);
}

/// One call, with its arguments sorted by operand.
struct Site {
  struct Input {
    SmallVector<Value*, 8> registers;
    CallInst* producer = nullptr;
    Value* address = nullptr;  ///< of a strided operand
  };

  Site(CallInst& call, const abi::MatrixOp& op) : call(&call), op(op) {
    const auto* next = call.arg_begin();
    const auto take = [&](const MatrixOperand& operand) {
      Input& input = inputs.emplace_back();
      if (operand.place == MatrixPlace::kStrided) {
        input.address = *next++;
        stride = *next++;
      } else if (operand.place == MatrixPlace::kRows) {
        input.registers.push_back(*next++);
      } else {
        for (unsigned i = 0; i < operand.registers(); ++i) input.registers.push_back(*next++);
        input.producer = producer_of(input.registers);
      }
    };
    if (op.result.place == MatrixPlace::kStrided) take(op.result);
    take(op.a);
    if (op.kind == abi::MatrixKind::kMove) return;
    take(op.b);
    take(op.c);
  }

  [[nodiscard]] SmallSetVector<const CallInst*, 3> producers() const {
    SmallSetVector<const CallInst*, 3> found;
    for (const Input& input : inputs) {
      if (input.producer != nullptr) found.insert(input.producer);
    }
    return found;
  }

  CallInst* call;
  abi::MatrixOp op;
  SmallVector<Input, 3> inputs;
  Value* stride = nullptr;
};

class Placement {
 public:
  Placement(Function& function, const Target& target, Arena& state)
      : module_(*function.getParent()), target_(target), builder_(function.getContext()) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      if (call == nullptr) continue;
      if (const auto op = matrix_op(*call->getCalledFunction())) sites_.emplace_back(*call, *op);
    }
    assign_slots();
    const std::uint64_t warps = divideCeil(target.block.threads(), abi::kWarpSize);
    const std::uint64_t start = state.allocate(area_.size() * warps, kCacheLine);
    builder_.SetInsertPoint(function.getEntryBlock().getFirstInsertionPt());
    Type* i64 = builder_.getInt64Ty();
    Value* warp = builder_.CreateZExt(builder_.CreateLShr(thread(), Log2_32(abi::kWarpSize)), i64);
    base_ = builder_.CreateAdd(call_getter(builder_, kState, i64),
                               builder_.CreateMul(warp, builder_.getInt64(area_.size())));
    start_ = start;
  }

  void rewrite() {
    for (const Site& site : sites_) write_steps(site);
    // Only now, as sites hold the old results.
    for (const auto& [result, got] : results_) {
      result->replaceAllUsesWith(got);
      result->eraseFromParent();
    }
    for (const Site& site : sites_) site.call->eraseFromParent();
    for (Instruction* got : make_second_range(results_)) {
      if (got->use_empty()) got->eraseFromParent();
    }
  }

 private:
  /// The area starts with room for three operands. A slot that only its own basic block reads is
  /// free again after its last reader, which keeps the area in the cache.
  void assign_slots() {
    area_.allocate(std::uint64_t{3} * kLargestOperand, kCacheLine);
    DenseMap<const CallInst*, const CallInst*> last_readers;
    DenseSet<const CallInst*> read_elsewhere;
    for (const Site& site : sites_) {
      for (const CallInst* producer : site.producers()) {
        last_readers[producer] = site.call;
        if (producer->getParent() != site.call->getParent()) read_elsewhere.insert(producer);
      }
    }
    DenseMap<const CallInst*, unsigned> sizes;
    DenseMap<unsigned, SmallVector<std::uint64_t>> free_by_size;
    for (const Site& site : sites_) {
      const auto release = [&](const CallInst* call) {
        if (!read_elsewhere.contains(call)) free_by_size[sizes.at(call)].push_back(slots_.at(call));
      };
      if (site.op.result.place == MatrixPlace::kRegisters) {
        const unsigned size = sizes[site.call] = site.op.result.bytes();
        auto& free = free_by_size[size];
        slots_[site.call] = free.empty() || read_elsewhere.contains(site.call)
                                ? area_.allocate(size, kCacheLine)
                                : free.pop_back_val();
        if (!last_readers.contains(site.call)) release(site.call);
      }
      for (const CallInst* producer : site.producers()) {
        if (last_readers.at(producer) == site.call) release(producer);
      }
    }
  }

  Value* thread() { return call_getter(builder_, abi::kThread, builder_.getInt32Ty()); }
  Value* address(std::uint64_t offset) {
    return builder_.CreateAdd(base_, builder_.getInt64(start_ + offset));
  }
  Value* register_address(std::uint64_t slot, std::uint64_t index, Type* type) {
    return address(slot + (index * abi::kWarpSize * type->getIntegerBitWidth() / 8));
  }

  CallInst* call(const Twine& name, Type* result, ArrayRef<Value*> arguments) {
    SmallVector<Type*> types;
    for (const Value* argument : arguments) types.push_back(argument->getType());
    return builder_.CreateCall(
        module_.getOrInsertFunction(name.str(), FunctionType::get(result, types, false)),
        arguments);
  }

  void sync() {
    Value* zero = builder_.getInt32(0);
    call(abi::kWarp, zero->getType(),
         {builder_.getInt32(static_cast<unsigned>(abi::WarpOp::kSync)), builder_.getInt32(~0U),
          zero, zero});
  }

  Value* address_of_input(const Site::Input& input, std::uint64_t room) {
    if (input.address != nullptr) return input.address;
    if (input.producer != nullptr) return address(slots_.at(input.producer));
    for (const auto [index, value] : enumerate(input.registers)) {
      Type* type = value->getType();
      call(kPut + Twine(type->getIntegerBitWidth()), builder_.getVoidTy(),
           {register_address(room, index, type), value});
    }
    return address(room);
  }

  void write_steps(const Site& site) {
    builder_.SetInsertPoint(site.call);
    SmallVector<Value*> arguments;
    if (slots_.contains(site.call)) arguments.push_back(address(slots_.at(site.call)));
    for (const auto [index, input] : enumerate(site.inputs))
      arguments.push_back(address_of_input(input, index * kLargestOperand));
    if (site.stride != nullptr) arguments.push_back(site.stride);

    const bool is_split = target_.width < abi::kWarpSize;
    if (is_split) {
      sync();
      Value* is_first = builder_.CreateIsNull(builder_.CreateAnd(thread(), abi::kWarpSize - 1));
      builder_.SetInsertPoint(SplitBlockAndInsertIfThen(is_first, site.call, false));
    }
    const Function& operation = *site.call->getCalledFunction();
    call(operation.getName() + ".routine", builder_.getVoidTy(), arguments)
        ->getCalledFunction()
        ->addFnAttr(operation.getFnAttribute(abi::kMatrixAttribute));
    builder_.SetInsertPoint(site.call);
    if (is_split) sync();

    for (User* result : site.call->users()) {
      Type* type = result->getType();
      results_.emplace_back(
          cast<Instruction>(result),
          call(kGet + Twine(type->getIntegerBitWidth()), type,
               register_address(slots_.at(site.call), register_index(*result), type)));
    }
  }

  Module& module_;
  const Target& target_;
  IRBuilder<> builder_;
  std::vector<Site> sites_;
  Arena area_;
  DenseMap<const CallInst*, std::uint64_t> slots_;
  std::vector<std::pair<Instruction*, Instruction*>> results_;
  Value* base_ = nullptr;
  std::uint64_t start_ = 0;
};

}  // namespace

void place_matrices(Module& module, const Target& target, Arena& state) {
  for (Function& function : module) {
    if (none_of(instructions(function), is_matrix_call)) continue;
    if (target.width == abi::kWarpSize) for_each(function, drop_repeated_syncs);
    Placement(function, target, state).rewrite();
  }
}

bool is_matrix_step(const CallInst& call) {
  const StringRef name = call.getCalledOperand()->getName();
  return name.starts_with(kPut) || name.starts_with(kGet) || is_matrix_call(call);
}

// The warp has just met, so idle lanes are no threads at all, and may as well be written.
void widen_matrix_step(Gang& gang, const CallInst& call) {
  IRBuilder<>& builder = gang.builder();
  const auto once = [&](const Value* value) {
    if (gang.shape(value).is_uniform()) return gang.scalar(value);
    return builder.CreateExtractElement(gang.vector(value), gang.first_lane(gang.mask()));
  };
  if (is_matrix_call(call)) {
    Parts arguments;
    for (const Value* argument : call.args()) arguments.push_back(once(argument));
    builder.CreateCall(call.getCalledFunction(), arguments);
    return;
  }
  const bool puts = call.arg_size() == 2;
  Type* type = puts ? call.getArgOperand(1)->getType() : call.getType();
  Value* lane = builder.CreateAnd(builder.CreateMul(gang.index(), builder.getInt32(gang.width())),
                                  abi::kWarpSize - 1);
  Value* place = builder.CreateGEP(
      type, builder.CreateIntToPtr(once(call.getArgOperand(0)), builder.getPtrTy()), lane);
  if (puts) {
    gang.store(gang.vector(call.getArgOperand(1)), place, Memory::kLocal);
  } else {
    gang.define_whole(&call, gang.load(gang.vector_type(type), place, Memory::kLocal));
  }
}

}  // namespace anywarp::simt
