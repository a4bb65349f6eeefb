// The table of a kernel's sites, and the passes that add to it.
#pragma once

#include <llvm/ADT/DenseSet.h>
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
  /// bits.
  static void raise(llvm::Instruction& place, std::uint32_t site,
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

/// The accesses that certainly go to one of the function's local arrays, with that array.
using LocalAccesses = llvm::MapVector<llvm::Instruction*, llvm::AllocaInst*>;
LocalAccesses find_local_accesses(llvm::Function& function);

/// An instruction that the optimiser has merged has no line, and gets that of one before it.
const llvm::DILocation* place_of(const llvm::Instruction& source);
abi::Order order_of(llvm::AtomicOrdering ordering);

// These run in this order.
void count_instructions(llvm::Function& function, Sites& sites);
void announce_accesses(llvm::Function& function, const LocalAccesses& locals, Sites& sites);
void announce_matrix_accesses(llvm::Function& function, Sites& sites);
void track_stray_values(llvm::Function& function, const LocalAccesses& locals, Sites& sites);
void announce_waits(llvm::Function& function, Sites& sites);
void guard_local_arrays(const LocalAccesses& locals, Sites& sites);

/// Metadata of the shuffles that `track_stray_values` adds.
constexpr const char* kShadowShuffle = "instrument.shadow";

}  // namespace anywarp::instrument
