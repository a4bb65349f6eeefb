// Where the values that cross cuts are kept: each gang has a record in the block's state, with a
// slot for each such value. A value is stored once, where it is defined, and loaded where it is
// used, so code grows with the kernel and not with the number of cuts times live values.
#pragma once

#include <llvm/IR/DerivedTypes.h>

#include "simt/plan/plan.h"

namespace anywarp::simt {

/// The types of the parts that hold a value. A varying value is one vector, or the bits of one
/// integer if it is a predicate. Any other is a base for each row, then a headroom for each row if
/// it has a wrap.
llvm::SmallVector<llvm::Type*, 4> part_types(llvm::Type* type, const Shape& shape, unsigned width);

class Slots {
 public:
  Slots(const Plan& plan, Arena& state);

  /// The offsets of the value's parts in a gang's record; none if it has no slot.
  [[nodiscard]] llvm::ArrayRef<std::uint64_t> offsets(const llvm::Value* value) const;
  /// Kept once for the block, in a register.
  [[nodiscard]] bool is_common(const llvm::Value* value) const { return common_.contains(value); }
  /// One slot holds both, so that assigning one to the other is nothing.
  [[nodiscard]] bool coincide(const llvm::Value* left, const llvm::Value* right) const {
    return !offsets(left).empty() && offsets(left) == offsets(right);
  }
  /// Cheaper to compute again where it is needed than to keep.
  [[nodiscard]] bool is_recomputed(const llvm::Value* value) const {
    return costs_.contains(value);
  }

  [[nodiscard]] std::uint64_t start() const { return start_; }
  [[nodiscard]] std::uint64_t record_bytes() const { return record_bytes_; }

 private:
  void consider_recomputing(const llvm::Instruction& value, const Plan& plan);
  void share_with_phis(const Plan& plan);

  llvm::DenseSet<const llvm::Value*> common_;
  llvm::DenseSet<const llvm::Value*> known_by_lane_;
  llvm::DenseMap<const llvm::Value*, llvm::SmallVector<std::uint64_t, 2>> offsets_;
  llvm::DenseMap<const llvm::Value*, unsigned> costs_;
  std::uint64_t start_ = 0;
  std::uint64_t record_bytes_ = 0;
};

}  // namespace anywarp::simt
