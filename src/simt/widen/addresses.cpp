#include "simt/widen/addresses.h"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/PatternMatch.h>

#include "simt/ir/operations.h"
#include "simt/widen/remarks.h"

namespace anywarp::simt {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

/// A span may be this many times as long as its row: a float4 for each lane.
constexpr std::uint64_t kMaxSpread = 4;

/// `uniform + index * scale`, taken apart from the outside in.
struct Terms {
  SmallVector<std::pair<const Value*, std::uint64_t>, 4> uniform;
  const Value* index = nullptr;
  std::uint64_t scale = 1;

  /// Whether it took one more instruction apart.
  bool peel(Gang& gang) {
    const Value* left = nullptr;
    const Value* right = nullptr;
    std::uint64_t constant = 0;
    if (match(index, m_IntToPtr(m_Value(left))) && left->getType()->isIntegerTy(64)) {
      index = left;
    } else if (match(index, m_Add(m_Value(left), m_Value(right)))) {
      if (!gang.shape(right).is_uniform()) std::swap(left, right);
      if (!gang.shape(right).is_uniform()) return false;
      uniform.emplace_back(right, scale);
      index = left;
    } else if (match(index, m_Shl(m_Value(left), m_ConstantInt(constant))) && constant < 16) {
      scale <<= constant;
      index = left;
    } else if (match(index, m_Mul(m_Value(left), m_ConstantInt(constant))) &&
               isUInt<16>(constant)) {
      scale *= constant;
      index = left;
    } else {
      return false;
    }
    return true;
  }
};

std::optional<ScatteredAddresses> with_narrow_indices(Gang& gang, const Value* address) {
  Terms terms{.index = address};
  while (gang.is_defined_here(terms.index) && isUInt<16>(terms.scale) && terms.peel(gang)) {
  }
  const auto* extension = dyn_cast<CastInst>(terms.index);
  if (!isa_and_present<SExtInst, ZExtInst>(extension) || !gang.is_defined_here(extension) ||
      extension->getSrcTy()->getIntegerBitWidth() > 32)
    return std::nullopt;

  IRBuilder<>& builder = gang.builder();
  Value* indices =
      builder.CreateIntCast(gang.vector(extension->getOperand(0)),
                            gang.vector_type(builder.getInt32Ty()), isa<SExtInst>(extension));
  Value* base = builder.getInt64(0);
  if (isa<ZExtInst>(extension) && extension->getSrcTy()->isIntegerTy(32) &&
      !extension->hasNonNeg()) {
    constexpr std::uint64_t kBias = std::uint64_t{1} << 31;
    indices = builder.CreateXor(indices, kBias);
    base = builder.getInt64(kBias * terms.scale);
  }
  for (const auto& [term, factor] : terms.uniform)
    base = builder.CreateAdd(builder.CreateMul(gang.scalar(term), builder.getInt64(factor)), base);
  return ScatteredAddresses{builder.CreateIntToPtr(base, builder.getPtrTy()), indices, terms.scale};
}

std::optional<Span> span_of(const Shape& shape, unsigned first, unsigned length,
                            std::int64_t size) {
  Span span;
  std::int64_t last = 0;
  for (unsigned lane = first; lane < first + length; ++lane) {
    if (shape.offset(lane) % size != 0 || !isInt<32>(shape.offset(lane))) return std::nullopt;
    span.start = std::min(span.start, shape.offset(lane));
    last = std::max(last, shape.offset(lane));
  }
  span.elements = ((last - span.start) / size) + 1;
  if (span.elements > kMaxSpread * length) return std::nullopt;
  SmallBitVector touched(span.elements);
  for (unsigned lane = first; lane < first + length; ++lane) {
    span.element_of_lane.push_back(static_cast<int>((shape.offset(lane) - span.start) / size));
    touched.set(span.element_of_lane.back());
  }
  span.has_gaps = !touched.all();
  return span;
}

}  // namespace

ScatteredAddresses ScatteredAddresses::of(Gang& gang, const Instruction& access) {
  IRBuilder<>& builder = gang.builder();
  const Value* address = address_of(access);
  const Shape shape = gang.shape(address);
  const auto pointer = [&](Value* integer) {
    return builder.CreateIntToPtr(integer, builder.getPtrTy());
  };
  if (shape.rows == 1 && !shape.wrap && !shape.offsets.empty() && isInt<32>(shape.min_offset()) &&
      isInt<32>(shape.max_offset()))
    return {pointer(gang.scalar(address)), Gang::constants(builder.getInt32Ty(), shape.offsets)};
  if (auto narrow = with_narrow_indices(gang, address)) return *narrow;
  if (memory_of(access) == Memory::kShared) {
    Value* shared = gang.base_address(abi::kShared);
    Value* offsets = builder.CreateSub(gang.vector(address), gang.splat(shared));
    return {pointer(shared), builder.CreateTrunc(offsets, gang.vector_type(builder.getInt32Ty()))};
  }
  return {nullptr, gang.vector(address)};
}

Value* ScatteredAddresses::at(IRBuilderBase& builder, Value* index) const {
  if (base == nullptr)
    return builder.CreateIntToPtr(index, index->getType()->getWithNewType(builder.getPtrTy()));
  return builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale), base, index);
}

Value* stays_unwrapped(Gang& gang, const Shape& shape, const Parts& parts) {
  IRBuilder<>& builder = gang.builder();
  Value* unwrapped = builder.getTrue();
  if (!shape.wrap) return unwrapped;
  Value* farthest = builder.getInt64(std::ranges::max(shape.wrap->distance));
  for (Value* headroom : drop_begin(parts, shape.rows))
    unwrapped = builder.CreateAnd(builder.CreateICmpUGE(headroom, farthest), unwrapped);
  return unwrapped;
}

void for_each_address(Gang& gang, const Instruction& access, const ScatteredAddresses& addresses,
                      function_ref<void(Value*, Value*)> body) {
  remark(gang, access, Form::kLaneLoop);
  LaneArray indices(gang, addresses.indices);
  const auto one = [&](Value* lane) {
    body(lane, addresses.at(gang.builder(), indices.get(lane)));
  };
  if (access.isAtomic() && memory_of(access) != Memory::kShared) {
    gang.for_each_lane(gang.mask(), one);
  } else {
    gang.for_each_lane_unrolled(one);
  }
}

std::optional<Spans> Spans::of(const Shape& address, std::uint64_t size, unsigned width,
                               function_ref<bool(const Span&)> accept) {
  for (unsigned rows = address.rows; rows != 0 && rows <= max_rows(width); rows *= 2) {
    Spans spans{.shape = address.refined(rows)};
    if (spans.shape.is_varying()) break;
    for (unsigned row = 0; row < rows; ++row) {
      const auto span =
          span_of(spans.shape, row * width / rows, width / rows, static_cast<std::int64_t>(size));
      if (!span || !accept(*span)) break;
      spans.rows.push_back(*span);
    }
    if (spans.rows.size() == rows) return spans;
  }
  return std::nullopt;
}

}  // namespace anywarp::simt
