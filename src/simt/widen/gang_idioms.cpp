// A gang's memory, masks and local control flow.
#include <llvm/IR/MDBuilder.h>

#include "abi/events.h"
#include "simt/ir/operations.h"
#include "simt/widen/gang.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

constexpr unsigned kLargestLaneBytes = 16;

/// Slots and scratch are aligned to their size, up to a cache line.
Align alignment_of(Type* type, Memory memory, const DataLayout& layout) {
  if (memory != Memory::kBookkeeping) return Align(1);
  return Align(std::min<std::uint64_t>(layout.getTypeAllocSize(type), kCacheLine));
}

}  // namespace

Gang::Gang(Function& function, const Plan& plan, const Slots& slots, const WideFunctions& callees)
    : function_(function),
      plan_(plan),
      slots_(slots),
      callees_(callees),
      builder_(function.getContext()),
      prologue_(new_block("prologue")) {
  builder_.SetInsertPoint(new_block("start"));
  prologue_.SetInsertPoint(prologue_.CreateBr(builder_.GetInsertBlock()));
  if (DISubprogram* scope = function.getSubprogram())
    builder_.SetCurrentDebugLocation(DILocation::get(function.getContext(), 0, 0, scope));
}

ConstantInt* Gang::full_mask() const {
  return ConstantInt::get(function_.getContext(), APInt::getAllOnes(width()));
}

Value* Gang::existing_lanes() {
  const unsigned ragged = target().block.threads() % width();
  if (ragged == 0) return full_mask();
  return builder_.CreateSelect(
      builder_.CreateICmpEQ(index_, builder_.getInt32(target().gangs() - 1)),
      builder_.getInt(APInt::getLowBitsSet(width(), ragged)), full_mask());
}

Value* Gang::base_address(StringRef operation) {
  if (Value* known = base_addresses_.lookup(operation)) return known;
  Value* address = nullptr;
  if (operation == abi::kContext) {
    address = prologue_.CreatePtrToInt(function_.getArg(0), prologue_.getInt64Ty());
  } else {
    const StringMap<std::int64_t> fields{
        {abi::kParameters, offsetof(abi::BlockContext, parameters)},
        {abi::kGlobals, offsetof(abi::BlockContext, globals)},
        {abi::kConstants, offsetof(abi::BlockContext, constants)},
        {abi::kShared, offsetof(abi::BlockContext, shared)},
        {kState, offsetof(abi::BlockContext, state)}};
    address = load_block_constant(prologue_.getInt64Ty(), abi::kContext, fields.at(operation));
  }
  return base_addresses_[operation] = address;
}

Value* Gang::load_block_constant(Type* type, StringRef base, std::int64_t offset) {
  Value* start = base == abi::kContext
                     ? function_.getArg(0)
                     : prologue_.CreateIntToPtr(base_address(base), prologue_.getPtrTy());
  LoadInst* value = prologue_.CreateAlignedLoad(
      lane_type(type), prologue_.CreatePtrAdd(start, prologue_.getInt64(offset)), Align(1));
  value->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(function_.getContext(), {}));
  return value;
}

Value* Gang::state(std::uint64_t offset, Value* index, std::uint64_t stride) {
  Value*& start = base_addresses_["state pointer"];
  if (start == nullptr) {
    start = load_block_constant(prologue_.getInt64Ty(), abi::kContext,
                                offsetof(abi::BlockContext, state));
    start = prologue_.CreateIntToPtr(start, prologue_.getPtrTy());
  }
  Value* pointer = start;
  if (index != nullptr) {
    Value* wide = builder_.CreateZExt(index, builder_.getInt64Ty());
    pointer = builder_.CreatePtrAdd(pointer, builder_.CreateMul(wide, builder_.getInt64(stride)));
  }
  return builder_.CreatePtrAdd(pointer, builder_.getInt64(offset));
}

Parts Gang::slot(const Value* value) {
  if (slots_.is_common(value)) {
    Value*& common = common_variables_[value];
    if (common == nullptr) common = variable(lane_type(value->getType()));
    return {common};
  }
  Parts pointers;
  for (const std::uint64_t offset : slots_.offsets(value))
    pointers.push_back(state(slots_.start() + offset, index_, slots_.record_bytes()));
  return pointers;
}

AllocaInst* Gang::variable(Type* type) {
  AllocaInst* variable = prologue_.CreateAlloca(type);
  variable->setAlignment(alignment_of(type, Memory::kBookkeeping, function_.getDataLayout()));
  return variable;
}

Value* Gang::wide_scratch() {
  constexpr unsigned kVectors = 4;
  static_assert(std::tuple_size_v<abi::Operands> <= kVectors);
  if (wide_scratch_ == nullptr)
    wide_scratch_ = variable(ArrayType::get(vector_type(builder_.getInt64Ty()), kVectors));
  return wide_scratch_;
}

Value* Gang::scratch() {
  if (scratch_used_ == scratch_.size())
    scratch_.push_back(variable(vector_type(builder_.getIntNTy(8 * kLargestLaneBytes))));
  return scratch_[scratch_used_++];
}

MDNode* memory_tag(LLVMContext& context, Memory memory) {
  MDBuilder metadata(context);
  MDNode* type = metadata.createTBAARoot("block");
  if (memory != Memory::kBookkeeping) type = metadata.createTBAAScalarTypeNode("generic", type);
  if (memory != Memory::kGeneric) {
    constexpr std::array kNames{"bookkeeping", "global", "shared", "local"};
    type = metadata.createTBAAScalarTypeNode(kNames.at(static_cast<std::size_t>(memory)), type);
  }
  return metadata.createTBAAStructTagNode(type, type, 0);
}

void Gang::describe(Instruction& access, Memory memory) {
  access.setMetadata(LLVMContext::MD_tbaa, memory_tag(function_.getContext(), memory));
}

LoadInst* Gang::load(Type* type, Value* pointer, Memory memory) {
  LoadInst* access = builder_.CreateAlignedLoad(
      type, pointer, alignment_of(type, memory, function_.getDataLayout()));
  describe(*access, memory);
  return access;
}

StoreInst* Gang::store(Value* value, Value* pointer, Memory memory) {
  StoreInst* access = builder_.CreateAlignedStore(
      value, pointer, alignment_of(value->getType(), memory, function_.getDataLayout()));
  describe(*access, memory);
  return access;
}

void Gang::blend(Value* value, Value* pointer, Value* mask, Memory memory) {
  if (const auto* constant = dyn_cast<Constant>(mask);
      constant == nullptr || !constant->isAllOnesValue()) {
    Value* old = load(value->getType(), pointer, memory);
    value = value->getType()->isVectorTy()
                ? builder_.CreateSelect(expand(mask), value, old)
                : builder_.CreateXor(old, builder_.CreateAnd(builder_.CreateXor(old, value), mask));
  }
  store(value, pointer, memory);
}

BasicBlock* Gang::new_block(const Twine& name) {
  return BasicBlock::Create(function_.getContext(), name, &function_);
}

void Gang::branch(Value* condition, BasicBlock* yes, BasicBlock* no, Odds odds) {
  MDBuilder metadata(function_.getContext());
  MDNode* weights = nullptr;
  if (odds == Odds::kLikely) weights = metadata.createLikelyBranchWeights();
  if (odds == Odds::kUnlikely) weights = metadata.createUnlikelyBranchWeights();
  builder_.CreateCondBr(condition, yes, no, weights);
}

void Gang::when(Value* condition, Odds odds, function_ref<void()> then) {
  const auto yes = [&]() -> Value* {
    then();
    return nullptr;
  };
  either(condition, odds, yes, []() -> Value* { return nullptr; });
}

Value* Gang::either(Value* condition, Odds odds, function_ref<Value*()> yes,
                    function_ref<Value*()> no) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? yes() : no();
  std::array arms{new_block("yes"), new_block("no")};
  BasicBlock* after = new_block("after");
  branch(condition, arms[0], arms[1], odds);
  std::array<Value*, 2> values{};
  for (auto [arm, value, write] : zip(arms, values, std::array{yes, no})) {
    builder_.SetInsertPoint(arm);
    value = in_scope(write);
    arm = builder_.GetInsertBlock();
    builder_.CreateBr(after);
  }
  builder_.SetInsertPoint(after);
  support::ensure((values[0] == nullptr) == (values[1] == nullptr),
                  "both arms give a value, or neither");
  if (values[0] == nullptr) return nullptr;
  PHINode* result = builder_.CreatePHI(values[0]->getType(), 2);
  for (const auto [arm, value] : zip(arms, values)) result->addIncoming(value, arm);
  return result;
}

Value* Gang::first_lane(Value* mask) {
  return builder_.CreateBinaryIntrinsic(
      Intrinsic::cttz, builder_.CreateZExt(mask, builder_.getInt64Ty()), builder_.getTrue());
}

void Gang::for_each_lane(Value* mask, function_ref<void(Value*)> body) {
  if (width() == 1) {
    body(builder_.getInt64(0));
    return;
  }
  mask = builder_.CreateZExt(mask, builder_.getInt64Ty());
  BasicBlock* before = builder_.GetInsertBlock();
  BasicBlock* loop = new_block("lane");
  builder_.CreateBr(loop);
  builder_.SetInsertPoint(loop);
  PHINode* left = builder_.CreatePHI(mask->getType(), 2);
  left->addIncoming(mask, before);
  body(first_lane(left));
  Value* rest = builder_.CreateAnd(left, builder_.CreateSub(left, builder_.getInt64(1)));
  left->addIncoming(rest, builder_.GetInsertBlock());
  BasicBlock* after = new_block("lanes.done");
  branch(builder_.CreateIsNotNull(rest), loop, after);
  builder_.SetInsertPoint(after);
}

void Gang::for_all_lanes(unsigned step, function_ref<void(Value*)> body) {
  if (step >= width()) {
    for (unsigned lane = 0; lane < width(); ++lane) body(builder_.getInt64(lane));
    return;
  }
  BasicBlock* before = builder_.GetInsertBlock();
  BasicBlock* loop = new_block("lanes");
  builder_.CreateBr(loop);
  builder_.SetInsertPoint(loop);
  PHINode* first = builder_.CreatePHI(builder_.getInt64Ty(), 2);
  first->addIncoming(builder_.getInt64(0), before);
  for (unsigned lane = 0; lane < step; ++lane)
    body(builder_.CreateNUWAdd(first, builder_.getInt64(lane)));
  Value* next = builder_.CreateNUWAdd(first, builder_.getInt64(step));
  first->addIncoming(next, builder_.GetInsertBlock());
  BasicBlock* after = new_block("lanes.done");
  branch(builder_.CreateICmpNE(next, builder_.getInt64(width())), loop, after);
  builder_.SetInsertPoint(after);
}

void Gang::for_each_lane_unrolled(function_ref<void(Value*)> body) {
  // The code generator's time grows with the square of the accesses in a basic block.
  constexpr unsigned kMaxWhollyUnrolled = 4;
  constexpr unsigned kStep = 4;
  const auto unrolled = [&]() -> Value* {
    for_all_lanes(wholly_unrolled_++ < kMaxWhollyUnrolled ? width() : kStep, body);
    return nullptr;
  };
  const auto rolled = [&]() -> Value* {
    for_each_lane(mask_, body);
    return nullptr;
  };
  const bool unrolls = target().analyses && affords_fast_path();
  either(unrolls ? is_full() : builder_.getFalse(), Odds::kUnknown, unrolled, rolled);
}

VectorType* Gang::vector_type(Type* type) const {
  return FixedVectorType::get(lane_type(type), width());
}

Value* Gang::expand(Value* mask) {
  const unsigned lanes = mask->getType()->getIntegerBitWidth();
  // Quick code passes masks to its routines as bits.
  if (target().cpu.has_mask_registers || target().is_quick || lanes == 1)
    return builder_.CreateBitCast(mask, FixedVectorType::get(builder_.getInt1Ty(), lanes));
  // Blends and masked accesses look at sign bits only.
  LaneOffsets shifts;
  for (unsigned lane = 0; lane < lanes; ++lane) shifts.push_back(31 - std::int64_t{lane});
  Value* all = builder_.CreateVectorSplat(lanes, builder_.CreateZExt(mask, builder_.getInt32Ty()));
  return builder_.CreateIsNeg(builder_.CreateShl(all, constants(builder_.getInt32Ty(), shifts)));
}

Value* Gang::compress(Value* predicates) {
  return builder_.CreateBitCast(predicates, full_mask()->getType());
}

Value* Gang::row_mask(Value* mask, unsigned row, unsigned rows) {
  support::ensure(row < rows && width() % rows == 0, "rows divide a gang evenly");
  const unsigned length = width() / rows;
  return builder_.CreateTrunc(builder_.CreateLShr(mask, std::uint64_t{row} * length),
                              builder_.getIntNTy(length));
}

Constant* Gang::constants(Type* type, ArrayRef<std::int64_t> lanes) {
  SmallVector<Constant*, abi::kWarpSize> elements;
  for (const std::int64_t lane : lanes) elements.push_back(ConstantInt::getSigned(type, lane));
  return ConstantVector::get(elements);
}

}  // namespace anywarp::simt
