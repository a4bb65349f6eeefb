// What decides the low bits of an integer.
//
// Modulo 16, the address `p + 16 * i + 4 * (row * width)` is just `p + 4 * (row * width)`, and if
// the width is known to be a multiple of 4 it is `p`. That holds through extensions and wrapping,
// which leave low bits alone, and through a loop that only adds multiples of 16.
#pragma once

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include "abi/launch_facts.h"

namespace anywarp::simt {

/// A sum that is congruent to a value. Its terms dominate that value.
struct Remainder {
  struct Term {
    llvm::Value* value;
    unsigned factor;  ///< never zero

    bool operator==(const Term&) const = default;
  };

  llvm::SmallVector<Term, 2> terms;
  unsigned constant = 0;

  [[nodiscard]] bool is_zero() const { return terms.empty() && constant == 0; }
  bool operator==(const Remainder& other) const;
  /// Adds `factor` times `other`, modulo 2 to the power of `bits`.
  void add(const Remainder& other, unsigned factor, unsigned bits);
};

/// Remembers its answers, so no value that it has seen may be erased while it is in use.
class Remainders {
 public:
  Remainders(const llvm::DominatorTree& dominators, const abi::LaunchFacts& facts)
      : dominators_(dominators), facts_(facts) {}

  /// Modulo 2 to the power of `bits`, which is at most abi::kMostAlignment.
  Remainder of(llvm::Value* value, unsigned bits);

 private:
  std::optional<Remainder> derive(llvm::Instruction& value, unsigned bits);
  std::optional<Remainder> of_product(llvm::Value* left, llvm::Value* right, unsigned bits);
  std::optional<Remainder> of_phi(llvm::PHINode& phi, unsigned bits);
  Remainder scaled(llvm::Value* value, std::uint64_t factor, unsigned bits);
  [[nodiscard]] unsigned promised_alignment(const llvm::Instruction& value) const;

  const llvm::DominatorTree& dominators_;
  const abi::LaunchFacts& facts_;
  llvm::DenseMap<std::pair<llvm::Value*, unsigned>, Remainder> known_;
  unsigned depth_ = 0;
};

}  // namespace anywarp::simt
