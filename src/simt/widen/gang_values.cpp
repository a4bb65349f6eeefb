// A gang's values: finding them, and converting between their forms.
#include <llvm/Analysis/VectorUtils.h>

#include "simt/widen/gang.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

namespace {

Constant* lane_constant(const Constant* constant) {
  Type* type = lane_type(constant->getType());
  // Poison in one idle lane would spread to a whole mask.
  if (isa<UndefValue>(constant)) return Constant::getNullValue(type);
  auto* same = const_cast<Constant*>(constant);  // NOLINT(*-const-cast): constants never change
  return constant->getType()->isPointerTy() ? ConstantExpr::getPtrToInt(same, type) : same;
}

}  // namespace

void Gang::start_region(Value* index, Instruction* before_gangs) {
  before_gangs_ = before_gangs;
  index_ = index;
  defined_.clear();
}

void Gang::start_block(Value* mask) {
  mask_ = mask;
  fetched_.clear();
  vectors_.clear();
}

void Gang::define(const Value* value, Parts parts) {
  if (recomputing_ != 0) {
    fetched_[value] = std::move(parts);
  } else {
    defined_[value] = std::move(parts);
  }
}

void Gang::define_whole(const Value* value, Value* whole) {
  if (!shape(value).is_varying()) {
    support::ensure(shape(value).is_uniform() && !whole->getType()->isVectorTy(),
                    "a value that is given whole, and does not vary, is one scalar");
    define(value, {whole});
    return;
  }
  if (!whole->getType()->isVectorTy()) whole = splat(whole);
  const bool is_predicate = whole->getType()->isIntOrIntVectorTy(1);
  if (is_predicate) remember_vector(value, whole);
  define(value, {is_predicate ? compress(whole) : whole});
}

bool Gang::is_defined_here(const Value* value) const { return defined_.contains(value); }

Parts Gang::parts(const Value* value) {
  if (const auto* constant = dyn_cast<Constant>(value)) return {lane_constant(constant)};
  if (const auto found = defined_.find(value); found != defined_.end()) return found->second;
  if (fetched_.contains(value)) return fetched_[value];
  if (slots_.is_recomputed(value)) {
    ++recomputing_;
    widen(*this, *cast<Instruction>(value));
    --recomputing_;
  } else if (slots_.is_common(value)) {
    support::ensure(before_gangs_ != nullptr, "only the kernel has values common to the block");
    fetched_[value] = {
        IRBuilder<>(before_gangs_).CreateLoad(lane_type(value->getType()), slot(value).front())};
  } else {
    support::ensure(!slots_.offsets(value).empty(), "a value from another region has a slot");
    Parts loaded;
    for (const auto& [type, pointer] :
         zip_equal(part_types(value->getType(), shape(value), width()), slot(value)))
      loaded.push_back(load(type, pointer));
    fetched_[value] = std::move(loaded);
  }
  return fetched_[value];
}

Parts Gang::parts(const Value* value, const Shape& as) {
  const Shape from = shape(value);
  if (from.is_varying()) return parts(value);
  if (as.is_varying()) {
    if (!value->getType()->isIntegerTy(1)) return {vector(value)};
    return {builder_.CreateSExt(scalar(value), full_mask()->getType())};
  }
  support::ensure(as.rows >= from.rows && (as.wrap || !from.wrap),
                  "a value is only taken as one of a less specific shape");
  const Parts own = parts(value);
  Parts result;
  for (unsigned row = 0; row < as.rows; ++row) {
    Value* base = own[row * from.rows / as.rows];
    if (const std::int64_t offset = from.offset(row * width() / as.rows))
      base = builder_.CreateAdd(base, ConstantInt::getSigned(base->getType(), offset));
    result.push_back(base);
  }
  for (unsigned row = 0; as.wrap && row < as.rows; ++row) {
    result.push_back(from.wrap ? own[from.rows + (row * from.rows / as.rows)]
                               : builder_.getInt64(~std::uint64_t{0}));
  }
  return result;
}

Value* Gang::vector(const Value* value) {
  if (Value* known = vectors_.lookup(value)) return known;
  Value* built = build_vector(value);
  remember_vector(value, built);
  return built;
}

void Gang::remember_vector(const Value* value, Value* vector) { vectors_[value] = vector; }

Value* Gang::build_vector(const Value* value) {
  const Shape from = shape(value);
  const Parts own = parts(value);
  if (from.is_varying()) {
    if (Value* recomputed = vectors_.lookup(value)) return recomputed;
    return value->getType()->isIntegerTy(1) ? expand(own.front()) : own.front();
  }
  Type* type = own.front()->getType();
  Value* result = spread_rows(ArrayRef(own).take_front(from.rows));
  if (!from.offsets.empty()) result = builder_.CreateAdd(result, constants(type, from.offsets));
  if (from.wrap) {
    Value* wrapped = builder_.CreateICmpUGT(constants(builder_.getInt64Ty(), from.wrap->distance),
                                            spread_rows(ArrayRef(own).drop_front(from.rows)));
    Value* jump = ConstantInt::getSigned(result->getType(), from.wrap->jump);
    result = builder_.CreateSelect(wrapped, builder_.CreateAdd(result, jump), result);
  }
  return result;
}

Value* Gang::spread_rows(ArrayRef<Value*> scalars) {
  Parts rows;
  for (Value* scalar : scalars)
    rows.push_back(builder_.CreateVectorSplat(width() / scalars.size(), scalar));
  return concatenate(rows);
}

Value* Gang::concatenate(ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : concatenateVectors(builder_, vectors);
}

Value* Gang::in_scope(function_ref<Value*()> write) {
  const std::size_t fetched = fetched_.size();
  const std::size_t vectors = vectors_.size();
  Value* result = write();
  while (fetched_.size() > fetched) fetched_.pop_back();
  while (vectors_.size() > vectors) vectors_.pop_back();
  return result;
}

LaneArray LaneArray::of(Gang& gang, const Value* value) {
  return {gang, gang.shape(value).is_uniform() ? gang.scalar(value) : gang.vector(value)};
}

LaneArray::LaneArray(Gang& gang, Value* whole)
    : gang_(&gang), type_(whole->getType()->getScalarType()) {
  if (!whole->getType()->isVectorTy()) {
    same_ = whole;
    return;
  }
  memory_ = gang.scratch();
  gang.store(gang.builder().CreateZExt(whole, gang.vector_type(stored_type())), memory_);
}

LaneArray::LaneArray(Gang& gang, Type* type)
    : gang_(&gang), type_(lane_type(type)), memory_(gang.scratch()) {}

Type* LaneArray::stored_type() const {
  return type_->isIntegerTy(1) ? Type::getInt8Ty(type_->getContext()) : type_;
}

Value* LaneArray::get(Value* lane) {
  if (same_ != nullptr) return same_;
  IRBuilder<>& builder = gang_->builder();
  return builder.CreateTrunc(
      gang_->load(stored_type(), builder.CreateGEP(stored_type(), memory_, lane)), type_);
}

void LaneArray::set(Value* lane, Value* value) {
  IRBuilder<>& builder = gang_->builder();
  gang_->store(builder.CreateZExt(value, stored_type()),
               builder.CreateGEP(stored_type(), memory_, lane));
}

Value* LaneArray::vector() {
  return gang_->builder().CreateTrunc(gang_->load(gang_->vector_type(stored_type()), memory_),
                                      gang_->vector_type(type_));
}

}  // namespace anywarp::simt
