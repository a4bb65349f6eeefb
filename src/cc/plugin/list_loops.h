// Keeps LLVM from unrolling a loop whose length each thread reads for itself, as over a row of a
// sparse matrix or a vertex's edges.
//
// Unrolling would add a second loop for the steps that are left over. A CPU cannot predict the end
// of either, and in a gang the lanes that idle in one loop idle in the other too. A GPU's assembler
// is still free to unroll the loop.
#pragma once

namespace llvm {
class Function;
class LoopInfo;
}  // namespace llvm

namespace anywarp::cc {

void keep_list_loops_rolled(llvm::Function& function, const llvm::LoopInfo& loops);

}  // namespace anywarp::cc
