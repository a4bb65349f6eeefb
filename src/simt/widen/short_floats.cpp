// Arithmetic on halves and bfloat16, done in floats. Pairs of halves are converted as they lie,
// without being taken apart.
//
// The result is rounded twice, to a float and then to 16 bits. That is harmless for a sum or a
// product. For `a * b + c` it is wrong if the first rounding lands exactly between two short
// floats. That is rare and easy to see, so only then does a gang work out on which side it was.
#include <fmt/format.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>

#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;
using abi::ShortFloatOp;

namespace {

/// These bits of a float are zero if it is a short float, or lies between two.
constexpr std::uint32_t kBitsBelowTie = 0xfff;

/// Computes on one register of packed short floats.
class ShortFloatWriter {
 public:
  /// If it `is_exact`, it breaks every tie. Otherwise it only notes where there may be one.
  ShortFloatWriter(IRBuilderBase& builder, ShortFloatOp op, bool is_exact)
      : builder_(builder), op_(op), is_exact_(is_exact) {}

  Value* compute(const Parts& packed) {
    return op_ == ShortFloatOp::kFusedBfloat ? on_bfloats(packed) : on_halves(packed);
  }
  /// Words that are not all zero if a result may be wrong; null if none can be.
  Value* doubts() {
    if (largest_ == nullptr) return doubts_;
    Type* shorts = largest_->getType();
    Type* words =
        FixedVectorType::get(builder_.getInt32Ty(), shorts->getPrimitiveSizeInBits() / 32);
    const auto limit = [&](float size, std::uint32_t low_half) {
      return builder_.CreateBitCast(
          ConstantInt::get(words, (std::bit_cast<std::uint32_t>(size) & 0xffff'0000) | low_half),
          shorts);
    };
    return builder_.CreateOr(
        builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, largest_, limit(65504, 0xffff)),
        builder_.CreateBinaryIntrinsic(Intrinsic::usub_sat, limit(0x1p-14, 1), least_));
  }

 private:
  Value* as_bits(Value* floats) {
    return builder_.CreateBitCast(floats, floats->getType()->getWithNewType(builder_.getInt32Ty()));
  }

  void doubt(Value* where, Value* unless_zero) {
    Value* words =
        builder_.CreateAnd(builder_.CreateSExt(where, unless_zero->getType()), unless_zero);
    doubts_ = doubts_ == nullptr ? words : builder_.CreateOr(doubts_, words);
  }

  Value* on_halves(Parts x) {
    const bool is_packed = op_ == ShortFloatOp::kExpand;
    auto* type = cast<FixedVectorType>(x[0]->getType());
    const unsigned bits = type->getScalarSizeInBits();
    Type* floats = FixedVectorType::get(builder_.getFloatTy(),
                                        type->getNumElements() * bits / (is_packed ? 16 : 32));
    Type* halves = floats->getWithNewType(builder_.getHalfTy());
    if (is_packed)
      return builder_.CreateBitCast(
          builder_.CreateFPExt(builder_.CreateBitCast(x[0], halves), floats),
          type->getWithNewBitWidth(2 * bits));
    for (Value*& operand : x) operand = builder_.CreateBitCast(operand, floats);
    if (op_ == ShortFloatOp::kPack)
      return builder_.CreateBitCast(builder_.CreateFPTrunc(x[0], halves),
                                    type->getWithNewBitWidth(bits / 2));

    Value* result = nullptr;
    if (op_ == ShortFloatOp::kFused) {
      result = builder_.CreateFMA(x[0], x[1], x[2]);
      if (!is_exact_) return builder_.CreateBitCast(round_usual_half(result), type);
      result = break_ties(x, result);
    } else if (op_ == ShortFloatOp::kMultiply) {
      result = builder_.CreateFMul(x[0], x[1]);
    } else {
      result = op_ == ShortFloatOp::kAdd ? builder_.CreateFAdd(x[0], x[1])
                                         : builder_.CreateFSub(x[0], x[1]);
    }
    return builder_.CreateBitCast(
        builder_.CreateFPExt(builder_.CreateFPTrunc(result, halves), floats), type);
  }

  /// Right for zero and for the normal range of halves, except at a tie.
  Value* round_usual_half(Value* floats) {
    Value* bits = as_bits(floats);
    const auto constant = [&](std::uint32_t word) {
      return ConstantInt::get(bits->getType(), word);
    };
    Value* raised = builder_.CreateAdd(bits, constant(kBitsBelowTie + 1));
    Value* rounded = builder_.CreateAnd(raised, ~((2 * kBitsBelowTie) + 1));
    // Each word's high half shows the size, and its low half is zero at a tie. So the extremes of
    // 16-bit lanes watch for all three troubles. One less keeps zero from being the least size.
    Value* clues = builder_.CreateAnd(raised, 0x7fff'0000 | ((2 * kBitsBelowTie) + 1));
    Type* shorts =
        FixedVectorType::get(builder_.getInt16Ty(), bits->getType()->getPrimitiveSizeInBits() / 16);
    const auto keep = [&](Value*& extreme, Intrinsic::ID which, Value* words) {
      Value* value = builder_.CreateBitCast(words, shorts);
      extreme = extreme == nullptr ? value : builder_.CreateBinaryIntrinsic(which, extreme, value);
    };
    keep(largest_, Intrinsic::umax, clues);
    keep(least_, Intrinsic::umin, builder_.CreateSub(clues, constant(0x1'0000)));
    return rounded;
  }

  Value* on_bfloats(const Parts& packed) {
    Type* words = packed[0]->getType()->getWithNewType(builder_.getInt32Ty());
    const auto element = [&](bool is_high) {
      Parts x;
      for (Value* operand : packed) {
        operand = builder_.CreateZExt(operand, words);
        x.push_back(builder_.CreateBitCast(
            is_high ? builder_.CreateAnd(operand, 0xffff0000) : builder_.CreateShl(operand, 16),
            words->getWithNewType(builder_.getFloatTy())));
      }
      Value* result = fused_bfloats(x);
      Value* bits = as_bits(result);
      Value* up = builder_.CreateAdd(builder_.CreateAnd(builder_.CreateLShr(bits, 16), 1),
                                     ConstantInt::get(words, 0x7fff));
      return builder_.CreateSelect(builder_.CreateFCmpUNO(result, result),
                                   ConstantInt::get(words, 0x7fff0000),
                                   builder_.CreateAdd(bits, up));
    };
    Value* result = builder_.CreateLShr(element(false), 16);
    if (packed[0]->getType() == words)
      result = builder_.CreateOr(result, builder_.CreateAnd(element(true), 0xffff0000));
    return builder_.CreateTrunc(result, packed[0]->getType());
  }

  Value* fused_bfloats(const Parts& x) {
    using namespace PatternMatch;
    Value* nearest = builder_.CreateFMA(x[0], x[1], x[2]);
    if (is_exact_) return break_ties(x, nearest);
    // Before sm_90, this is also how sums and products are written.
    const auto is_unit = m_CombineOr(m_SpecificFP(1), m_SpecificFP(-1));
    if (match(x[0], is_unit) || match(x[1], is_unit) || match(x[2], m_AnyZeroFP())) return nearest;
    // Exact ties are common here. Taking the larger term away again is exact, and shows those.
    Value* less_product = builder_.CreateFMA(builder_.CreateFNeg(x[0]), x[1], nearest);
    Value* rest = builder_.CreateFMA(x[0], x[1], builder_.CreateFSub(x[2], nearest));
    Value* low_bits = builder_.CreateAnd(as_bits(nearest), 0xffff);
    doubt(
        builder_.CreateICmpEQ(low_bits, ConstantInt::get(low_bits->getType(), 0x8000)),
        builder_.CreateOr(builder_.CreateXor(as_bits(less_product), as_bits(x[2])), as_bits(rest)));
    return nearest;
  }

  /// Moves `nearest` one step towards the true result, where it may be a tie.
  Value* break_ties(const Parts& x, Value* nearest) {
    const auto exact = [&](Value* floats) {
      return builder_.CreateFPExt(floats,
                                  floats->getType()->getWithNewType(builder_.getDoubleTy()));
    };
    // Knuth's sum of two numbers, whose error is exact.
    Value* product = builder_.CreateFMul(exact(x[0]), exact(x[1]));
    Value* sum = builder_.CreateFAdd(product, exact(x[2]));
    Value* addend_taken = builder_.CreateFSub(sum, product);
    Value* error =
        builder_.CreateFAdd(builder_.CreateFSub(product, builder_.CreateFSub(sum, addend_taken)),
                            builder_.CreateFSub(exact(x[2]), addend_taken));
    Value* miss = builder_.CreateFAdd(builder_.CreateFSub(sum, exact(nearest)), error);
    Value* zero = Constant::getNullValue(miss->getType());
    Value* bits = as_bits(nearest);
    Value* moves =
        builder_.CreateAnd(builder_.CreateFCmpONE(miss, zero),
                           builder_.CreateIsNull(builder_.CreateAnd(bits, kBitsBelowTie)));
    Value* grows =
        builder_.CreateICmpEQ(builder_.CreateFCmpOLT(miss, zero), builder_.CreateIsNeg(bits));
    Value* step = builder_.CreateSelect(grows, ConstantInt::get(bits->getType(), 1),
                                        Constant::getAllOnesValue(bits->getType()));
    return builder_.CreateBitCast(
        builder_.CreateSelect(moves, builder_.CreateAdd(bits, step), bits), nearest->getType());
  }

  IRBuilderBase& builder_;
  ShortFloatOp op_;
  bool is_exact_;
  Value* doubts_ = nullptr;
  Value* largest_ = nullptr;
  Value* least_ = nullptr;
};

/// One register after another, so that few values are live at once.
Value* compute_in_registers(ShortFloatWriter& writer, IRBuilderBase& builder, const Parts& operands,
                            unsigned lanes) {
  const unsigned count = cast<FixedVectorType>(operands[0]->getType())->getNumElements();
  lanes = std::min(lanes, count);
  Parts results;
  for (unsigned first = 0; first < count; first += lanes) {
    Parts some;
    for (Value* operand : operands)
      some.push_back(builder.CreateShuffleVector(operand, createSequentialMask(first, lanes, 0)));
    results.push_back(writer.compute(some));
  }
  return results.size() == 1 ? results.front() : concatenateVectors(builder, results);
}

/// void (ptr): replaces the first of three vectors there by the exact result.
Function* exact_routine(Module& module, ShortFloatOp op, Type* type, unsigned lanes) {
  const std::string name =
      fmt::format("short.floats.{}.{}.{}", static_cast<int>(op), type->getScalarSizeInBits(),
                  type->getPrimitiveSizeInBits().getFixedValue());
  if (Function* known = module.getFunction(name)) return known;
  IRBuilder<> builder(module.getContext());
  Function* function =
      Function::Create(FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                       GlobalValue::InternalLinkage, name, module);
  function->setCallingConv(CallingConv::PreserveAll);
  function->addFnAttr(Attribute::NoInline);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  Parts operands;
  for (unsigned which = 0; which < 3; ++which)
    operands.push_back(builder.CreateAlignedLoad(
        type, builder.CreateConstGEP1_32(type, function->getArg(0), which), Align(1)));
  ShortFloatWriter writer(builder, op, true);
  builder.CreateAlignedStore(compute_in_registers(writer, builder, operands, lanes),
                             function->getArg(0), Align(1));
  builder.CreateRetVoid();
  return function;
}

}  // namespace

void widen_short_float(Gang& gang, const CallInst& call) {
  IRBuilder<>& builder = gang.builder();
  const auto op =
      static_cast<ShortFloatOp>(cast<ConstantInt>(call.getArgOperand(0))->getZExtValue());
  const bool is_uniform = gang.shape(&call).is_uniform();
  Parts operands;
  for (const Value* operand : drop_begin(call.args()))
    operands.push_back(is_uniform ? builder.CreateVectorSplat(1, gang.scalar(operand))
                                  : gang.vector(operand));
  const bool has_pairs_of_halves =
      call.getType()->isIntegerTy(64) || call.getArgOperand(1)->getType()->isIntegerTy(64);
  const unsigned lanes = gang.target().cpu.lanes / (has_pairs_of_halves ? 2 : 1);

  ShortFloatWriter writer(builder, op, false);
  Value* result = compute_in_registers(writer, builder, operands, lanes);
  const auto exactly = [&]() -> Value* {
    Type* type = result->getType();
    Value* room = gang.wide_scratch();
    for (const auto [which, operand] : enumerate(operands))
      builder.CreateAlignedStore(operand, builder.CreateConstGEP1_32(type, room, which), Align(1));
    Function* routine = exact_routine(*builder.GetInsertBlock()->getModule(), op, type, lanes);
    builder.CreateCall(routine, room)->setCallingConv(routine->getCallingConv());
    return builder.CreateAlignedLoad(type, room, Align(1));
  };
  if (Value* doubts = writer.doubts()) {
    result = gang.either(
        builder.CreateIsNull(builder.CreateOrReduce(doubts)), Odds::kLikely, [&] { return result; },
        exactly);
  }
  gang.define_whole(&call,
                    is_uniform ? builder.CreateExtractElement(result, std::uint64_t{0}) : result);
}

}  // namespace anywarp::simt
