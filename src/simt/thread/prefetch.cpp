// A GPU hides the latency of memory behind other warps, so kernels touch it in pieces too short for
// a CPU's prefetcher: a row of a tile, one step of a grid-stride loop. This asks ahead for the
// piece that a later block or step will want, which is where the address is when blockIdx.x or the
// loop's counter has moved on.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "simt/ir/operations.h"
#include "simt/thread/passes.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr std::uint64_t kMaxLeadSteps = 16;
constexpr unsigned kMaxPrefetches = 32;
constexpr unsigned kMaxDepth = 12;

bool is_block_column(const Value* value) {
  return offset_in(abi::kContext, *value) == std::int64_t{offsetof(abi::BlockContext, block_index)};
}

/// Differentiates an address by the iteration of `loop`, or without one by blockIdx.x. It is only a
/// guess: whatever is not linear counts as constant.
class Slope {
 public:
  Slope(IRBuilderBase& builder, const Loop* loop) : builder_(builder), loop_(loop) {}

  /// An i64, or null for zero.
  Value* of(Value* value, unsigned depth = 0) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || depth > kMaxDepth) return nullptr;
    if (loop_ == nullptr && is_block_column(value)) return builder_.getInt64(1);
    if (loop_ != nullptr && !loop_->contains(instruction)) return nullptr;
    const auto operand = [&](unsigned which) {
      return of(instruction->getOperand(which), depth + 1);
    };
    switch (instruction->getOpcode()) {
      case Instruction::PHI:
        return step_of(cast<PHINode>(*instruction));
      case Instruction::IntToPtr:
      case Instruction::SExt:
      case Instruction::ZExt:
      case Instruction::Trunc:
        return operand(0);
      case Instruction::Add: {
        Value* left = operand(0);
        Value* right = operand(1);
        if (left == nullptr) return right;
        return right == nullptr ? left : builder_.CreateAdd(left, right);
      }
      case Instruction::Shl:
        return scaled(Instruction::Shl, operand(0), instruction->getOperand(1));
      case Instruction::Mul:
        if (Value* left = scaled(Instruction::Mul, operand(0), instruction->getOperand(1)))
          return left;
        return scaled(Instruction::Mul, operand(1), instruction->getOperand(0));
      default:
        return nullptr;
    }
  }

 private:
  Value* fixed(Value* value) {
    return is_fixed_for_block(*value) ? builder_.CreateSExtOrTrunc(value, builder_.getInt64Ty())
                                      : nullptr;
  }

  Value* scaled(Instruction::BinaryOps how, Value* slope, Value* factor) {
    factor = slope != nullptr ? fixed(factor) : nullptr;
    return factor != nullptr ? builder_.CreateBinOp(how, slope, factor) : nullptr;
  }

  Value* step_of(PHINode& phi) {
    if (loop_ == nullptr || phi.getParent() != loop_->getHeader()) return nullptr;
    Value* step = nullptr;
    const bool counts = match(phi.getIncomingValueForBlock(loop_->getLoopLatch()),
                              m_c_Add(m_Specific(&phi), m_Value(step)));
    return counts && loop_->isLoopInvariant(step) ? fixed(step) : nullptr;
  }

  IRBuilderBase& builder_;
  const Loop* loop_;
};

/// Equal for accesses that are within a cache line or so of each other.
std::pair<const Value*, std::int64_t> neighbourhood(Value* address) {
  const auto [base, offset] = Displaced::of(address);
  return {base, offset / std::int64_t{kCacheLine}};
}

/// In `in[i] + in[i + blockDim.x]`, each gang would ask for two pieces that lie apart. The CPU's
/// own prefetcher, which reaches further, only follows requests that ascend. So the gangs share out
/// the block's whole range in order: the first asks for its first two pieces, and so on.
void ask_in_order(ArrayRef<CallInst*> requests, const Target& target) {
  const std::uint64_t size = cast<ConstantInt>(requests.front()->getArgOperand(2))->getZExtValue();
  const auto [base, start] = Displaced::of(requests.front()->getArgOperand(0));
  for (const auto [position, request] : enumerate(requests)) {
    const std::uint64_t distance = Displaced::of(request->getArgOperand(0)).offset - start;
    if (distance != position * size * target.block.threads()) return;
  }
  for (const auto [position, request] : enumerate(requests)) {
    IRBuilder<> builder(request);
    Value* thread = call_getter(builder, abi::kThread, builder.getInt32Ty());
    Value* before =
        builder.CreateZExt(builder.CreateAnd(thread, -target.width), builder.getInt64Ty());
    Value* address = builder.CreateAdd(
        base, builder.CreateMul(before, builder.getInt64(size * (requests.size() - 1))));
    request->setArgOperand(
        0, builder.CreateAdd(address, builder.getInt64(start + (position * size * target.width))));
  }
}

}  // namespace

void add_prefetches(Function& kernel, const Target& target) {
  if (!target.analyses) return;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  IRBuilder<> builder(kernel.getContext());
  const FunctionCallee prefetch =
      kernel.getParent()->getOrInsertFunction(kPrefetch, builder.getVoidTy(), builder.getInt64Ty(),
                                              builder.getInt64Ty(), builder.getInt32Ty());
  DenseMap<std::pair<const Value*, std::int64_t>, const Instruction*> asked;
  MapVector<const Value*, SmallVector<CallInst*, 4>> by_base;
  for (Instruction& access : instructions(kernel)) {
    Value* address = nullptr;
    if (!isa<LoadInst, StoreInst>(access) || memory_of(access) != Memory::kGlobal ||
        access.hasMetadata(LLVMContext::MD_nontemporal) ||
        !match(getLoadStorePointerOperand(&access), m_IntToPtr(m_Value(address))) ||
        !address->getType()->isIntegerTy(64))
      continue;
    const Instruction* earlier = asked.lookup(neighbourhood(address));
    if (earlier != nullptr && dominators.dominates(earlier, &access)) continue;
    builder.SetInsertPoint(&access);
    Value* slope = Slope(builder, loops.getLoopFor(access.getParent())).of(address);
    if (slope == nullptr) continue;
    const std::uint64_t size = access_size(access);
    const auto steps = std::clamp<std::uint64_t>(
        target.cpu.prefetch_lead_bytes / (size * target.block.threads()), 1, kMaxLeadSteps);
    CallInst* request = builder.CreateCall(
        prefetch,
        {address, builder.CreateMul(slope, builder.getInt64(steps)), builder.getInt32(size)});
    asked[neighbourhood(address)] = &access;
    by_base[Displaced::of(address).base].push_back(request);
    if (asked.size() == kMaxPrefetches) break;
  }
  for (const auto& requests : make_second_range(by_base)) {
    if (requests.size() > 1) ask_in_order(requests, target);
  }
}

}  // namespace anywarp::simt
