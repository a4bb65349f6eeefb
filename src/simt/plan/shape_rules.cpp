#include "simt/plan/shape_rules.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>
#include <numeric>

#include "simt/ir/operations.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

using MaybeShape = std::optional<Shape>;

LowBits low_bits_of(const Instruction& instruction, const Shape& a, const Shape& b) {
  const LowBits left = a.low_bits();
  const LowBits right = b.low_bits();
  const unsigned both = std::min(left.count, right.count);
  const APInt* constant = b.range.getSingleElement();
  const auto amount =
      static_cast<unsigned>(constant != nullptr ? constant->getLimitedValue(64) : 64);
  switch (instruction.getOpcode()) {
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::Trunc:
      return left;
    case Instruction::Add:
      return LowBits::of(left.value + right.value, both);
    case Instruction::Sub:
      return LowBits::of(left.value - right.value, both);
    case Instruction::Or:
      return LowBits::of(left.value | right.value, both);
    case Instruction::Xor:
      return LowBits::of(left.value ^ right.value, both);
    case Instruction::Mul:
      return LowBits::of(left.value * right.value,
                         std::min(left.count + b.alignment, right.count + a.alignment));
    case Instruction::Shl:
      return amount < a.bits() ? LowBits::of(left.value << amount, left.count + amount) : LowBits{};
    case Instruction::LShr:
    case Instruction::AShr:
      return amount < left.count ? LowBits::of(left.value >> amount, left.count - amount)
                                 : LowBits{};
    default:
      return {};
  }
}

/// What is known of the bases of the result. They come from the operands' bases, whatever the
/// offsets are.
Shape bases_of(const Instruction& instruction, ArrayRef<Shape> operands) {
  const unsigned bits = bits_of(instruction.getType());
  Shape result = Shape::uniform(bits);
  result.rows = operands.front().rows;
  if (!is_index_type(instruction.getType()) || !is_index_type(instruction.getOperand(0)->getType()))
    return result;
  const Shape& a = operands.front();
  const Shape& b = operands.back();
  const APInt* constant = b.range.getSingleElement();
  switch (const unsigned opcode = instruction.getOpcode()) {
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::Trunc:
      result.range = a.range.castOp(static_cast<Instruction::CastOps>(opcode), bits);
      result.alignment = a.alignment;
      break;
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::AddrSpaceCast:
    case Instruction::Freeze:
      result.range = a.range.zextOrTrunc(bits);
      result.alignment = a.alignment;
      break;
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Or:
    case Instruction::Xor:
    case Instruction::URem:
    case Instruction::SRem:
      result.alignment = std::min(a.alignment, b.alignment);
      break;
    case Instruction::Mul:
      result.alignment = a.alignment + b.alignment;
      break;
    case Instruction::And:
      result.alignment = std::max(a.alignment, b.alignment);
      break;
    case Instruction::Shl:
      result.alignment = a.alignment + (constant != nullptr ? constant->getLimitedValue(bits) : 0);
      break;
    case Instruction::LShr:
    case Instruction::AShr:
      if (constant != nullptr)
        result.alignment = a.alignment - constant->getLimitedValue(a.alignment);
      break;
    default:
      break;
  }
  const LowBits low = low_bits_of(instruction, a, b);
  result.residue = LowBits::of(low.value, std::min(low.count, bits));
  // With a variable shift or divisor, an idle row may be out of the operation's domain.
  const bool partial = instruction.isShift() || instruction.isIntDivRem();
  if (const auto* binary = dyn_cast<BinaryOperator>(&instruction);
      binary != nullptr && (!partial || constant != nullptr))
    result.range = a.range.binaryOp(binary->getOpcode(), b.range);
  result.alignment = std::min(result.alignment, bits);
  if (!result.range.isEmptySet() && result.alignment >= result.range.getActiveBits())
    result.alignment = bits;
  if (result.alignment == bits) result.range = APInt::getZero(bits);
  if (result.range.isEmptySet()) result.range = ConstantRange::getFull(bits);
  return result;
}

/// Adding an offset to a base never carries into the bits above `unit`'s.
bool stays_within(const Shape& shape, std::uint64_t unit) {
  return !shape.wrap && shape.min_offset() >= 0 &&
         static_cast<std::uint64_t>(shape.max_offset()) < unit;
}

std::uint64_t alignment_unit(const Shape& shape) {
  return std::uint64_t{1} << std::min({shape.alignment, shape.bits() - 1, 62U});
}

class Rules {
 public:
  /// The operands all have the same number of rows, and some are not flat.
  Rules(const Instruction& instruction, ArrayRef<Shape> operands, unsigned width)
      : instruction_(instruction),
        a_(operands.front()),
        b_(operands.back()),
        width_(width),
        result_(bases_of(instruction, operands)) {}

  MaybeShape exact() {
    const APInt* constant = b_.as_constant();
    const std::uint64_t value = constant != nullptr ? constant->getZExtValue() : 0;
    switch (instruction_.getOpcode()) {
      case Instruction::Add:
        return sum(1);
      case Instruction::Sub:
        return sum(~std::uint64_t{0});
      case Instruction::Mul:
        if (a_.as_constant() != nullptr) return scaled(b_, a_.as_constant()->getZExtValue());
        return constant != nullptr ? scaled(a_, value) : std::nullopt;
      case Instruction::Shl:
        if (constant == nullptr || value >= a_.bits()) return std::nullopt;
        return scaled(a_, std::uint64_t{1} << value);
      case Instruction::ZExt:
      case Instruction::SExt:
        return extends_exactly() ? scaled(a_, 1) : std::nullopt;
      case Instruction::Trunc:
      case Instruction::PtrToInt:
      case Instruction::IntToPtr:
      case Instruction::AddrSpaceCast:
      case Instruction::Freeze:
        return result_.bits() <= a_.bits() ? scaled(a_, 1) : std::nullopt;
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor:
        return constant != nullptr ? bitwise(value) : std::nullopt;
      case Instruction::LShr:
      case Instruction::AShr:
        return constant != nullptr && value < a_.bits() - 1 ? shifted(value) : std::nullopt;
      case Instruction::UDiv:
      case Instruction::URem:
        return value != 0 ? divided(value) : std::nullopt;
      default:
        return std::nullopt;
    }
  }

  MaybeShape wrapping() {
    const std::optional<ConstantRange> range = wrapping_range(instruction_);
    if (!range || a_.wrap) return std::nullopt;
    const std::uint64_t period =
        PowerOf2Ceil((range->getUpper() - range->getLower()).getZExtValue());
    const bool ascends = a_.min_offset() >= 0;
    if (!ascends && a_.max_offset() > 0) return std::nullopt;
    // An `and` may also clear low bits, which the offsets must then leave alone.
    const std::uint64_t grain = instruction_.getOpcode() == Instruction::And
                                    ? std::uint64_t{1} << b_.range.getLower().countr_zero()
                                    : 1;
    Wrap wrap{.jump = static_cast<std::int64_t>(ascends ? -period : period)};
    for (const std::int64_t offset : a_.offsets) {
      const auto distance = ascends ? offset : -static_cast<std::uint64_t>(offset);
      if (distance >= period || distance % grain != 0) return std::nullopt;
      wrap.distance.push_back(static_cast<std::int64_t>(distance));
    }
    result_.offsets = a_.offsets;
    result_.wrap = std::move(wrap);
    return result_;
  }

 private:
  [[nodiscard]] bool extends_exactly() const {
    // A row's base is within the margin of a lane that is on, so neither of them has wrapped.
    if (instruction_.hasMetadata(kNoWrap) && !a_.wrap && a_.max_offset() < kWrapMargin &&
        a_.min_offset() > -kWrapMargin)
      return true;
    return never_overflows(a_, isa<SExtInst>(instruction_));
  }

  Shape with_offsets(function_ref<std::uint64_t(unsigned lane)> offset) {
    LaneOffsets offsets;
    for (unsigned lane = 0; lane < width_; ++lane)
      offsets.push_back(static_cast<std::int64_t>(offset(lane)));
    result_.set_offsets(std::move(offsets));
    return result_;
  }

  void inherit_wrap(const Shape& from, std::uint64_t factor) {
    if (!from.wrap) return;
    const std::int64_t jump = SignExtend64(from.wrap->jump * factor, result_.bits());
    if (jump != 0) result_.wrap = Wrap{from.wrap->distance, jump};
  }

  MaybeShape sum(std::uint64_t sign) {
    if (a_.wrap && b_.wrap) return std::nullopt;
    inherit_wrap(a_, 1);
    inherit_wrap(b_, sign);
    return with_offsets([&](unsigned lane) { return a_.offset(lane) + (sign * b_.offset(lane)); });
  }

  MaybeShape scaled(const Shape& from, std::uint64_t factor) {
    inherit_wrap(from, factor);
    return with_offsets([&](unsigned lane) { return from.offset(lane) * factor; });
  }

  MaybeShape bitwise(std::uint64_t constant) {
    if (a_.wrap) return std::nullopt;
    const unsigned opcode = instruction_.getOpcode();
    const auto apply = [&](std::uint64_t value) {
      if (opcode == Instruction::And) return value & constant;
      return opcode == Instruction::Or ? value | constant : value ^ constant;
    };
    const std::uint64_t unit = alignment_unit(a_);
    // The constant acts on bits that come from the offsets alone, or the base does not reach them.
    if (stays_within(a_, unit) || constant < unit) {
      return with_offsets([&](unsigned lane) { return apply(a_.offset(lane)) - apply(0); });
    }
    if (const LowBits low = a_.low_bits(); constant >> low.count == 0)
      return with_offsets(
          [&](unsigned lane) { return apply(low.value + a_.offset(lane)) - apply(low.value); });
    // `not`, and masks that keep every bit that the values have.
    if (opcode == Instruction::Xor && constant == maxUIntN(a_.bits()))
      return scaled(a_, ~std::uint64_t{0});
    if (opcode == Instruction::And && isMask_64(constant) && never_overflows(a_, false) &&
        (a_.range.getUnsignedMax() + a_.max_offset()).ule(constant))
      return scaled(a_, 1);
    return std::nullopt;
  }

  MaybeShape shifted(std::uint64_t amount) {
    if (!never_overflows(a_, instruction_.getOpcode() == Instruction::AShr)) return std::nullopt;
    const std::uint64_t divisor = std::uint64_t{1} << amount;
    if (const LowBits low = a_.low_bits(); low.count >= amount) {
      const auto rest = static_cast<std::int64_t>(low.value % divisor);
      return with_offsets([&](unsigned lane) { return (rest + a_.offset(lane)) >> amount; });
    }
    const bool offsets_divide =
        all_of(a_.offsets, [&](std::uint64_t offset) { return offset % divisor == 0; });
    if (!offsets_divide && !stays_within(a_, alignment_unit(a_))) return std::nullopt;
    return with_offsets([&](unsigned lane) { return a_.offset(lane) >> amount; });
  }

  MaybeShape divided(std::uint64_t divisor) {
    if (!stays_within(a_, std::gcd(alignment_unit(a_), divisor))) return std::nullopt;
    return instruction_.getOpcode() == Instruction::UDiv ? result_ : scaled(a_, 1);
  }

  const Instruction& instruction_;
  const Shape& a_;
  const Shape& b_;
  unsigned width_;
  Shape result_;
};

/// `threadIdx.x < 32` and the like: the bound never falls between two lanes.
bool compares_uniformly(const ICmpInst& compare, const Shape& left, const Shape& right) {
  if (left.rows != 1 || right.rows != 1 || compare.isEquality()) return false;
  const bool swapped = left.is_uniform();
  const Shape& lanes = swapped ? right : left;
  const Shape& bound = swapped ? left : right;
  if (!bound.is_uniform()) return false;
  const auto predicate = swapped ? compare.getSwappedPredicate() : compare.getPredicate();
  unsigned alignment = bound.alignment;
  if (ICmpInst::isLE(predicate) || ICmpInst::isGT(predicate))
    alignment = bound.as_constant() != nullptr ? (*bound.as_constant() + 1).countr_zero() : 0;
  return stays_within(
      lanes, std::min(alignment_unit(lanes), std::uint64_t{1} << std::min(alignment, 62U)));
}

bool becomes_flat(const Shape& shape, unsigned width) {
  return shape.refined(max_rows(width)).is_flat();
}

}  // namespace

bool never_overflows(const Shape& shape, bool is_signed) {
  if (shape.wrap) return false;
  if (stays_within(shape, alignment_unit(shape))) return true;
  const unsigned wide = shape.bits() + 2;
  const ConstantRange all = ConstantRange::getFull(shape.bits());
  const auto extend = [&](const ConstantRange& range) {
    return is_signed ? range.signExtend(wide) : range.zeroExtend(wide);
  };
  const ConstantRange offsets(APInt(wide, shape.min_offset(), true),
                              APInt(wide, shape.max_offset(), true) + 1);
  return extend(all).contains(extend(shape.range).add(offsets));
}

unsigned bits_of(const Type* type) {
  return type->isPointerTy() ? 64 : type->getScalarSizeInBits();
}

bool is_index_type(const Type* type) {
  return type->isIntOrPtrTy() && bits_of(type) >= 8 && bits_of(type) <= 64;
}

std::optional<ConstantRange> wrapping_range(const Instruction& instruction) {
  // Narrower values wrap too often for the slow path that a wrap takes.
  constexpr unsigned kMinBits = 16;
  constexpr unsigned kMaxBits = 48;
  if (isa<ZExtInst, SExtInst>(instruction)) {
    const unsigned bits = bits_of(instruction.getOperand(0)->getType());
    if (bits < kMinBits || bits > kMaxBits) return std::nullopt;
    return ConstantRange::getFull(bits).castOp(cast<CastInst>(instruction).getOpcode(),
                                               bits_of(instruction.getType()));
  }
  if (instruction.getOpcode() != Instruction::And) return std::nullopt;
  const auto* mask = dyn_cast<ConstantInt>(instruction.getOperand(1));
  if (mask == nullptr) return std::nullopt;
  const APInt& ones = mask->getValue();
  if (!ones.isShiftedMask() || ones.popcount() < kMinBits || ones.isNegative() ||
      ones.getActiveBits() > kMaxBits)
    return std::nullopt;
  return ConstantRange(APInt::getZero(ones.getBitWidth()), ones + 1);
}

Shape shape_of_pure(const Instruction& instruction, ArrayRef<Shape> operands, unsigned width) {
  if (any_of(operands, std::mem_fn(&Shape::is_varying))) return Shape::varying();
  if (isa<SelectInst>(instruction)) {
    return operands[0].is_uniform() ? meet(operands[1], operands[2], width) : Shape::varying();
  }
  if (all_of(operands, std::mem_fn(&Shape::is_uniform))) return bases_of(instruction, operands);
  if (const auto* compare = dyn_cast<ICmpInst>(&instruction)) {
    return compares_uniformly(*compare, operands[0], operands[1]) ? Shape::uniform(1)
                                                                  : Shape::varying();
  }
  if (!is_index_type(instruction.getType()) || short_float_op(instruction)) return Shape::varying();

  unsigned rows = 1;
  for (const Shape& operand : operands) rows = std::max(rows, operand.rows);
  for (; rows <= max_rows(width); rows *= 2) {
    SmallVector<Shape, 3> refined;
    for (const Shape& operand : operands) refined.push_back(operand.refined(rows));
    if (any_of(refined, std::mem_fn(&Shape::is_varying))) break;
    if (all_of(refined, std::mem_fn(&Shape::is_flat))) return bases_of(instruction, refined);
    Rules rules(instruction, refined, width);
    if (MaybeShape shape = rules.exact()) return *shape;
    if (becomes_flat(refined.front(), width)) continue;
    if (MaybeShape shape = rules.wrapping()) return *shape;
  }
  return Shape::varying();
}

}  // namespace anywarp::simt
