// Writes the control flow of one region for one gang: masks, branches and phis.
#pragma once

#include "simt/widen/gang.h"

namespace anywarp::simt {

/// What happens at the edges of a region.
class RegionEdges {
 public:
  virtual ~RegionEdges() = default;
  /// The result of the wait that starts the region; null if its first instruction is ordinary.
  virtual llvm::Value* resume(Node region) = 0;
  /// Some lanes, those in `mask`, go from `from` to the entry of a region.
  virtual void leave(Node from, Node region, llvm::Value* mask) = 0;
};

/// `nodes` are the region's, in order, and `mask` is not zero. The builder is left after the
/// region. `edges` is null for a function that is not the kernel.
void write_region(Gang& gang, llvm::ArrayRef<Node> nodes, llvm::Value* mask, RegionEdges* edges);

}  // namespace anywarp::simt
