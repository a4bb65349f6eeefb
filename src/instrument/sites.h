// The table of a kernel's sites, and the passes that add to it.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/StringSaver.h>

#include <vector>

#include "abi/events.h"

namespace anywarp::instrument {

class Sites {
 public:
  explicit Sites(abi::Tool tool) : tool_(tool) {}

  [[nodiscard]] abi::Tool tool() const { return tool_; }

  /// Gives the site the source line of `source`, and returns its index.
  std::uint32_t add(abi::Site site, const llvm::Instruction& source);
  /// Raises an event just before `place`. Operands are integers, pointers or floats of up to 64
  /// bits. Gives the lane's bit of the answer.
  static llvm::Value* raise(llvm::Instruction& place, std::uint32_t site,
                            llvm::ArrayRef<llvm::Value*> operands = {});
  /// The same, in the threads where `condition` holds.
  static void raise_if(llvm::Value* condition, llvm::Instruction& place, std::uint32_t site,
                       llvm::ArrayRef<llvm::Value*> operands);

  void write_table(llvm::Module& module) const;

 private:
  abi::Tool tool_;
  std::vector<abi::Site> sites_;
  llvm::BumpPtrAllocator allocator_;
  llvm::UniqueStringSaver texts_{allocator_};
};

/// A function's local arrays. Those that are neither followed nor lent only have their bounds
/// checked.
struct Locals {
  /// The accesses that certainly go to one of them, with that array.
  llvm::MapVector<llvm::Instruction*, llvm::AllocaInst*> accesses;
  /// All their accesses are known, so the code itself keeps track of which elements have a value.
  llvm::SetVector<llvm::AllocaInst*> followed;
  /// Their addresses go elsewhere, as to a callee, so the checker hears of them and their accesses.
  llvm::SetVector<llvm::AllocaInst*> lent;

  [[nodiscard]] bool is_followed(llvm::Instruction& access) const {
    return followed.contains(accesses.lookup(&access));
  }
};
/// With `only_bounds`, no array is followed or lent.
Locals find_locals(llvm::Function& function, bool only_bounds);
std::uint64_t size_of(const llvm::AllocaInst& array);

/// A load that may find no value, and whose result is followed to see whether that matters.
struct FollowedLoad {
  std::uint32_t site = 0;
  llvm::Value* found_nothing = nullptr;  ///< its event's answer; null in a followed array
};
using FollowedLoads = llvm::DenseMap<const llvm::Instruction*, FollowedLoad>;

/// Whether the load's own basic block does more with the value than pass it on.
bool is_used_at_once(llvm::Instruction& load, const Locals& locals);
/// An i1, computed just before the first of these loads, which is false if the thread will drop all
/// their values. Null if that cannot be told there.
llvm::Value* condition_of_use(llvm::ArrayRef<llvm::Instruction*> loads, const llvm::LoopInfo& loops,
                              const llvm::DominatorTree& dominators);

/// An instruction that the optimiser has merged has no line, and gets that of one before it.
const llvm::DILocation* place_of(const llvm::Instruction& source);
abi::Order order_of(llvm::AtomicOrdering ordering);

// These run in this order.
void count_instructions(llvm::Function& function, Sites& sites);
void announce_registers(llvm::Function& kernel, const Locals& locals, Sites& sites);
void announce_spins(llvm::Function& function, Sites& sites);
/// A function that recurses has no room to follow loads.
FollowedLoads announce_accesses(llvm::Function& function, const Locals& locals, bool recurses,
                                Sites& sites);
void announce_matrix_accesses(llvm::Function& function, Sites& sites);
void track_stray_values(llvm::Function& function, const Locals& locals, const FollowedLoads& loads,
                        Sites& sites);
void announce_waits(llvm::Function& function, Sites& sites);
void guard_local_arrays(const Locals& locals, Sites& sites);
void announce_lent_arrays(llvm::Function& function, const Locals& locals, Sites& sites);

/// Metadata of the shuffles that `track_stray_values` adds.
constexpr const char* kShadowShuffle = "instrument.shadow";
/// Metadata of the meeting before a matrix operation, which unlike `__syncwarp` orders no writes.
constexpr const char* kMatrixMeeting = "instrument.matrix_meeting";

}  // namespace anywarp::instrument
