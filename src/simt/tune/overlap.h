// Whether two accesses of one thread could touch the same bytes.
//
// Few kernels say `__restrict__`, so `out[j]` might be `in[j + 1]`. But the difference of those two
// addresses is that of the two arguments, and a little more, and the device has seen how far apart
// the arguments are. Nothing is assumed about where a pointer may lead.
#pragma once

#include "abi/launch_facts.h"
#include "simt/tune/ranges.h"

namespace anywarp::simt {

struct PointerArgument {
  const llvm::SCEV* value;
  abi::LaunchFacts::Pointer facts;
};

/// Those that occur in the expression.
llvm::SmallVector<PointerArgument, 2> pointers_in(const llvm::SCEV* expression,
                                                  const abi::LaunchFacts& facts);

/// Both are loads or stores in one basic block.
bool may_overlap(const llvm::Instruction& left, const llvm::Instruction& right, Ranges& ranges,
                 const abi::LaunchFacts& facts);

}  // namespace anywarp::simt
