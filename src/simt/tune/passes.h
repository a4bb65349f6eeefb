// The passes that only a hot kernel gets, in the order in which they run. Each has a file.
//
// They start from what the device has seen of the kernel's launches. With sizes as constants, most
// indices have known ranges, and with those, most of what makes vector code slow can be ruled out.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "abi/launch_facts.h"
#include "simt/ir/target.h"

namespace anywarp::simt {

/// What the kernel's code could be tuned to, in order. This changes nothing.
std::vector<abi::ParameterWord> find_integer_parameters(const llvm::Module& module,
                                                        std::size_t most);

/// Makes the arguments and the grid's size constants, or gives them ranges.
void bind_arguments(llvm::Module& module, const abi::LaunchFacts& facts);

/// Asks LLVM to unroll the loops that double or halve a stride a known number of times.
void mark_loops_to_unroll(llvm::Function& kernel);

// The rest need normal form, with canonical loops.

/// Replaces the comparisons that the ranges of their operands decide.
void decide_comparisons(llvm::Function& kernel);

/// Adds copies of code for the gangs that no bounds check, clamp or row's end divides.
void copy_for_whole_gangs(llvm::Function& kernel, const Target& target);

/// Computes in 16 bits what starts and ends as bytes.
void narrow_arithmetic(llvm::Function& kernel, const Target& target);

/// Marks the indices that cannot wrap, and gives neighbouring addresses one base.
void simplify_addresses(llvm::Function& kernel, const Target& target);

/// Marks the stores that fill a large array, which need not be read into the cache first.
void mark_streaming_stores(llvm::Function& kernel, const Target& target,
                           const abi::LaunchFacts& facts);

/// Marks the atomics that a worker may collect from many blocks, and carry out later.
void mark_deferred_atomics(llvm::Function& kernel, bool flushes_subnormals);

/// Brings together a thread's accesses to neighbouring memory.
void assemble_records(llvm::Function& kernel, const Target& target, const abi::LaunchFacts& facts);

}  // namespace anywarp::simt
