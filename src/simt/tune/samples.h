// Guesses how often a test of a gang's indices will pass, by working it out for a few dozen gangs
// from all over the grid. A loop's variable counts with its first value.
#pragma once

#include <llvm/IR/Constants.h>

#include <bitset>
#include <optional>
#include <vector>

#include "simt/ir/target.h"

namespace anywarp::simt {

class Samples {
 public:
  static constexpr unsigned kGangs = 64;
  using Set = std::bitset<kGangs>;

  explicit Samples(const Target& target);

  /// The gangs in which the value is in the range for all lanes. Nothing if it depends on memory,
  /// or on an argument that is not known.
  std::optional<Set> within(llvm::Value* integer, const llvm::ConstantRange& range);

 private:
  struct Thread {
    unsigned gang, index;
    llvm::DenseMap<const llvm::Value*, llvm::Constant*> values{};
  };

  llvm::Constant* evaluate(llvm::Value* value, Thread& thread, unsigned depth);
  llvm::Constant* work_out(llvm::Instruction& value, Thread& thread, unsigned depth);

  /// The ends of each row of a gang, which stand for the lanes between them.
  std::vector<std::vector<Thread>> gangs_;
};

}  // namespace anywarp::simt
