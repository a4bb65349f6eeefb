// The values of one gang while its code is written, and the small idioms that such code is made of.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "simt/ir/operations.h"
#include "simt/plan/plan.h"
#include "simt/plan/slots.h"

namespace anywarp::simt {

/// See part_types.
using Parts = llvm::SmallVector<llvm::Value*, 4>;

enum class Odds : std::uint8_t { kUnknown, kLikely, kUnlikely };

/// What widening has made of the functions that are not inlined.
using WideFunctions = llvm::DenseMap<const llvm::Function*, llvm::Function*>;

/// The tag by which LLVM knows that accesses to different kinds of memory do not overlap.
llvm::MDNode* memory_tag(llvm::LLVMContext& context, Memory memory);

class Gang {
 public:
  /// `function` is empty, and its first argument is the BlockContext.
  Gang(llvm::Function& function, const Plan& plan, const Slots& slots,
       const WideFunctions& callees);

  [[nodiscard]] llvm::IRBuilder<>& builder() { return builder_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Slots& slots() const { return slots_; }
  [[nodiscard]] const Target& target() const { return plan_.target(); }
  [[nodiscard]] unsigned width() const { return plan_.target().width; }
  [[nodiscard]] Shape shape(const llvm::Value* value) const { return plan_.shape(value); }
  [[nodiscard]] llvm::Function* callee(const llvm::Function* one) const {
    return callees_.lookup(one);
  }

  // ---- Where the code runs ----

  /// `index` is the gang's, an i32. Forgets the values of other regions. Values common to the block
  /// are read at `before_gangs`, as the first gang may change them.
  void start_region(llvm::Value* index, llvm::Instruction* before_gangs = nullptr);
  /// `mask` has a bit for each lane that runs the block, and is never zero.
  void start_block(llvm::Value* mask);
  [[nodiscard]] llvm::Value* index() const { return index_; }
  [[nodiscard]] llvm::Value* mask() const { return mask_; }
  [[nodiscard]] bool all_lanes() const { return mask_ == full_mask(); }
  [[nodiscard]] llvm::ConstantInt* full_mask() const;
  /// Tests when the code runs whether all lanes are on.
  llvm::Value* is_full() { return builder_.CreateICmpEQ(mask_, full_mask()); }
  /// The lanes that are threads: all but the end of a ragged block's last gang.
  llvm::Value* existing_lanes();

  // ---- Values of the one-thread function ----

  void define(const llvm::Value* value, Parts parts);
  /// From a vector, or from a scalar that every lane has.
  void define_whole(const llvm::Value* value, llvm::Value* whole);
  [[nodiscard]] bool is_defined_here(const llvm::Value* value) const;
  Parts parts(const llvm::Value* value);
  /// As a value of a less specific shape.
  Parts parts(const llvm::Value* value, const Shape& as);
  llvm::Value* scalar(const llvm::Value* value) { return parts(value).front(); }
  llvm::Value* vector(const llvm::Value* value);
  /// Of a predicate. Idle lanes' bits are arbitrary.
  llvm::Value* bits(const llvm::Value* value) { return parts(value, Shape::varying()).front(); }
  /// Whether the predicate is at hand as a vector, without expanding its bits.
  [[nodiscard]] bool has_vector(const llvm::Value* value) const { return vectors_.contains(value); }

  // ---- Memory ----

  /// One of the addresses that thread IR gets from an operation such as `simt.shared`, as an i64.
  llvm::Value* base_address(llvm::StringRef operation);
  llvm::Value* load_block_constant(llvm::Type* type, llvm::StringRef base, std::int64_t offset);
  /// `offset + index * stride` bytes into the block's state.
  llvm::Value* state(std::uint64_t offset, llvm::Value* index = nullptr, std::uint64_t stride = 0);
  Parts slot(const llvm::Value* value);
  llvm::AllocaInst* variable(llvm::Type* type);
  /// Room for one vector, until the next instruction of the one-thread function.
  llvm::Value* scratch();
  /// Room for an abi::Operands, or for four vectors of 8-byte lanes, during one call.
  llvm::Value* wide_scratch();
  void release_scratch() { scratch_used_ = 0; }
  llvm::LoadInst* load(llvm::Type* type, llvm::Value* pointer,
                       Memory memory = Memory::kBookkeeping);
  llvm::StoreInst* store(llvm::Value* value, llvm::Value* pointer,
                         Memory memory = Memory::kBookkeeping);
  /// Changes only the lanes in `mask` of a vector or of a predicate's bits.
  void blend(llvm::Value* value, llvm::Value* pointer, llvm::Value* mask,
             Memory memory = Memory::kBookkeeping);
  void describe(llvm::Instruction& access, Memory memory);

  // ---- Idioms ----

  llvm::BasicBlock* new_block(const llvm::Twine& name);
  void branch(llvm::Value* condition, llvm::BasicBlock* yes, llvm::BasicBlock* no,
              Odds odds = Odds::kUnknown);
  void when(llvm::Value* condition, Odds odds, llvm::function_ref<void()> then);
  /// The arms give values of one type, or both null.
  llvm::Value* either(llvm::Value* condition, Odds odds, llvm::function_ref<llvm::Value*()> yes,
                      llvm::function_ref<llvm::Value*()> no);
  /// Runs `body` for each bit of a mask that is not zero, lowest first. The lane is an i64.
  void for_each_lane(llvm::Value* mask, llvm::function_ref<void(llvm::Value* lane)> body);
  /// The same for a body of a few instructions, which is worth unrolling when all lanes are on.
  void for_each_lane_unrolled(llvm::function_ref<void(llvm::Value* lane)> body);
  /// Whether to write one more optional fast path. A function gets a limited number, since each
  /// costs compile time.
  bool affords_fast_path() { return fast_paths_++ < kMaxFastPaths; }
  /// The same for records.h, whose accesses are written out for each lane.
  bool affords_records() { return (record_lanes_ += width()) <= kMaxRecordLanes; }
  llvm::Value* first_lane(llvm::Value* mask);
  llvm::Value* splat(llvm::Value* scalar) { return builder_.CreateVectorSplat(width(), scalar); }
  [[nodiscard]] llvm::VectorType* vector_type(llvm::Type* type) const;
  /// A vector of i1 from a mask, of any number of lanes; and back.
  llvm::Value* expand(llvm::Value* mask);
  llvm::Value* compress(llvm::Value* predicates);
  /// The bits of `mask` for one of `rows` rows.
  llvm::Value* row_mask(llvm::Value* mask, unsigned row, unsigned rows);
  llvm::Value* concatenate(llvm::ArrayRef<llvm::Value*> vectors);
  static llvm::Constant* constants(llvm::Type* type, llvm::ArrayRef<std::int64_t> lanes);

 private:
  static constexpr unsigned kMaxFastPaths = 96;
  static constexpr unsigned kMaxRecordLanes = 4096;

  void for_all_lanes(unsigned step, llvm::function_ref<void(llvm::Value* lane)> body);
  llvm::Value* spread_rows(llvm::ArrayRef<llvm::Value*> scalars);
  llvm::Value* build_vector(const llvm::Value* value);
  void remember_vector(const llvm::Value* value, llvm::Value* vector);
  /// Runs `write` and forgets what it loaded or computed, as the code after may not run it.
  llvm::Value* in_scope(llvm::function_ref<llvm::Value*()> write);

  llvm::Function& function_;
  const Plan& plan_;
  const Slots& slots_;
  const WideFunctions& callees_;
  llvm::IRBuilder<> builder_;
  llvm::IRBuilder<> prologue_;
  llvm::Value* index_ = nullptr;
  llvm::Value* mask_ = nullptr;
  llvm::Instruction* before_gangs_ = nullptr;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> common_variables_;
  llvm::DenseMap<const llvm::Value*, Parts> defined_;   ///< in this region
  llvm::MapVector<const llvm::Value*, Parts> fetched_;  ///< from other regions, in this block
  llvm::MapVector<const llvm::Value*, llvm::Value*> vectors_;  ///< in this block
  llvm::StringMap<llvm::Value*> base_addresses_;
  std::vector<llvm::Value*> scratch_;
  llvm::Value* wide_scratch_ = nullptr;
  unsigned scratch_used_ = 0;
  unsigned recomputing_ = 0;
  unsigned wholly_unrolled_ = 0;
  unsigned fast_paths_ = 0;
  unsigned record_lanes_ = 0;
};

/// One value's lanes, readable by a run-time lane number.
class LaneArray {
 public:
  /// Of a value of the one-thread function.
  static LaneArray of(Gang& gang, const llvm::Value* value);
  /// Of a vector, or of a scalar that every lane has.
  LaneArray(Gang& gang, llvm::Value* whole);
  /// To be filled by `set`.
  LaneArray(Gang& gang, llvm::Type* type);

  llvm::Value* get(llvm::Value* lane);
  void set(llvm::Value* lane, llvm::Value* value);
  llvm::Value* vector();
  [[nodiscard]] llvm::Value* memory() const { return memory_; }

 private:
  [[nodiscard]] llvm::Type* stored_type() const;

  Gang* gang_;
  llvm::Type* type_;
  llvm::Value* same_ = nullptr;
  llvm::Value* memory_ = nullptr;
};

}  // namespace anywarp::simt
