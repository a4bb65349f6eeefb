#include "simt/ir/operations.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <cstring>

#include "simt/ir/data_flow.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

template <class Op>
std::optional<Op> leading_constant(const Instruction& instruction, StringRef name) {
  if (!is_call_to(instruction, name)) return std::nullopt;
  return static_cast<Op>(cast<ConstantInt>(instruction.getOperand(0))->getZExtValue());
}

bool is_call_to_family(const Value& value, StringRef prefix) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call != nullptr && call->getCalledOperand()->getName().starts_with(prefix);
}

}  // namespace

bool is_call_to(const Value& value, StringRef name) {
  const auto* call = dyn_cast<CallInst>(&value);
  return call != nullptr && call->getCalledOperand()->getName() == name;
}

bool is_first_lane(const Value& value) { return is_call_to_family(value, kFirstLane); }

std::optional<abi::ShortFloatOp> short_float_op(const Value& value) {
  if (!is_call_to_family(value, abi::kShortFloat)) return std::nullopt;
  return static_cast<abi::ShortFloatOp>(
      cast<ConstantInt>(cast<CallInst>(value).getArgOperand(0))->getZExtValue());
}

Value* call_getter(IRBuilderBase& builder, StringRef name, Type* type) {
  Module& module = *builder.GetInsertBlock()->getModule();
  auto* getter = cast<Function>(module.getOrInsertFunction(name, type).getCallee());
  getter->setDoesNotAccessMemory();
  getter->setSpeculatable();
  getter->setDoesNotThrow();
  getter->setWillReturn();
  return builder.CreateCall(getter);
}

void replace_calls(Module& module, StringRef name,
                   function_ref<Value*(IRBuilderBase&, CallInst&)> replacement) {
  Function* callee = module.getFunction(name);
  if (callee == nullptr) return;
  for (User* user : SmallVector<User*>(callee->users())) {
    auto& call = *cast<CallInst>(user);
    IRBuilder<> builder(&call);
    call.replaceAllUsesWith(replacement(builder, call));
    call.eraseFromParent();
  }
}

std::optional<abi::BarrierOp> barrier_op(const Instruction& instruction) {
  return leading_constant<abi::BarrierOp>(instruction, abi::kBarrier);
}

std::optional<abi::WarpOp> warp_op(const Instruction& instruction) {
  return leading_constant<abi::WarpOp>(instruction, abi::kWarp);
}

std::optional<abi::MatrixOp> matrix_op(const Function& function) {
  if (!function.hasFnAttribute(abi::kMatrixAttribute)) return std::nullopt;
  abi::MatrixOp op{};
  const StringRef bytes = function.getFnAttribute(abi::kMatrixAttribute).getValueAsString();
  std::memcpy(&op, bytes.data(), std::min(bytes.size(), sizeof op));
  return op;
}

std::optional<abi::MatrixOp> matrix_op(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr ? matrix_op(*callee) : std::nullopt;
}

std::optional<unsigned> plain_barrier(const Instruction& barrier, unsigned block_threads) {
  if (barrier_op(barrier) != abi::BarrierOp::kSync) return std::nullopt;
  const auto* id = dyn_cast<ConstantInt>(barrier.getOperand(1));
  const auto* count = dyn_cast<ConstantInt>(barrier.getOperand(2));
  if (id == nullptr || count == nullptr || !(count->isZero() || count->equalsInt(block_threads)))
    return std::nullopt;
  return id->getZExtValue();
}

bool needs_lockstep(const Instruction& instruction) {
  if (is_call_to(instruction, abi::kActiveMask)) return true;
  if (!isa<LoadInst, StoreInst>(instruction) || !instruction.isVolatile()) return false;
  return others_may_write(instruction);
}

bool acts_by_warp(const Instruction& instruction) {
  return warp_op(instruction) || needs_lockstep(instruction) || is_call_to(instruction, kEvent);
}

Displaced Displaced::of(Value* address) {
  using namespace PatternMatch;
  Value* base = nullptr;
  const APInt* offset = nullptr;
  if (!match(address, m_Add(m_Value(base), m_APInt(offset)))) return {address, 0};
  return {base, offset->getSExtValue()};
}

Displaced Displaced::of_pointer(const Value* pointer) {
  const auto* conversion = dyn_cast<IntToPtrInst>(pointer);
  if (conversion == nullptr || !conversion->getSrcTy()->isIntegerTy(64)) return {};
  return of(conversion->getOperand(0));
}

std::optional<std::int64_t> offset_in(StringRef base, const Value& load) {
  if (!isa<LoadInst>(load)) return std::nullopt;
  const Displaced address = Displaced::of_pointer(cast<LoadInst>(load).getPointerOperand());
  if (address.base == nullptr || !is_call_to(*address.base, base)) return std::nullopt;
  return address.offset;
}

bool is_block_constant(const Value& value) {
  if (isa<LoadInst>(value))
    return offset_in(abi::kContext, value) || offset_in(abi::kParameters, value);
  return any_of(std::array{abi::kContext, abi::kParameters, abi::kGlobals, abi::kConstants,
                           abi::kShared, kState},
                [&](const char* name) { return is_call_to(value, name); });
}

bool is_fixed_for_block(const Value& value) {
  constexpr std::size_t kMaxSources = 20;
  const InstructionSet sources = sources_of(value, is_pure, kMaxSources);
  const auto is_fixed = [](const Instruction* source) {
    return is_block_constant(*source) ||
           (is_pure(*source) && none_of(source->operand_values(), IsaPred<Argument>));
  };
  return !isa<Argument>(value) && sources.size() <= kMaxSources && all_of(sources, is_fixed);
}

bool is_pure(const Instruction& instruction) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return isTriviallyVectorizable(intrinsic->getIntrinsicID());
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst>(
             instruction) ||
         short_float_op(instruction);
}

const Value* address_of(const Instruction& instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) || is_call_to(instruction, kStoreFields))
    return instruction.getOperand(0);
  return getLoadStorePointerOperand(&instruction);
}

unsigned space_of(const Instruction& access) {
  return address_of(access)->getType()->getPointerAddressSpace();
}

bool others_may_write(const Instruction& access) {
  return space_of(access) != abi::kLocalSpace && space_of(access) != abi::kReadOnlySpace;
}

Memory memory_of(const Instruction& access) {
  switch (space_of(access)) {
    case abi::kGlobalSpace:
    case abi::kReadOnlySpace:
      return Memory::kGlobal;
    case abi::kSharedSpace:
      return Memory::kShared;
    case abi::kLocalSpace:
      return Memory::kLocal;
    default:
      return Memory::kGeneric;
  }
}

std::uint64_t access_size(const Instruction& access) {
  Type* type = isa<StoreInst>(access) ? access.getOperand(0)->getType() : access.getType();
  return access.getDataLayout().getTypeStoreSize(lane_type(type));
}

Type* lane_type(Type* type) {
  if (type->isStructTy()) type = type->getStructElementType(0);  // cmpxchg: the old value
  return type->isPointerTy() ? Type::getInt64Ty(type->getContext()) : type;
}

}  // namespace anywarp::simt
