// Parts of a kernel that can have a second copy, between which each gang chooses for itself.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

#include "simt/ir/target.h"

namespace anywarp::simt {

/// Code with one way in and one way out, in which no thread waits for another gang.
struct Piece {
  /// A call of kWholeGang with no tests yet. It ends a block that chooses the copy if it passes.
  llvm::CallInst* gate = nullptr;
  std::vector<llvm::BasicBlock*> copy;  ///< in the order of Flow
  bool may_be_masked = false;           ///< some gangs come here with lanes off

  /// Makes the value available at the gate, by computing it there; null if that cannot be done.
  llvm::Value* hoisted(llvm::Value* value, unsigned depth = 0);

  /// For the instructions of the copy: what `hoisted` gave, or nothing yet.
  llvm::DenseMap<const llvm::Value*, std::optional<llvm::Value*>> at_gate{};
};

/// Copies the longest pieces in which lanes may differ over a test of their indices.
std::vector<Piece> copy_pieces(llvm::Function& kernel, const Target& target);

}  // namespace anywarp::simt
