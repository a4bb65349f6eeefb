// The passes over one thread's code, in the order in which they run. Each has a file.
#pragma once

#include <llvm/IR/Module.h>

#include "abi/launch_facts.h"
#include "simt/ir/target.h"

namespace anywarp::simt {

/// Makes values of the variables that are only loaded and stored whole, in linear time.
void promote_registers(llvm::Function& function);

/// Makes the block's size a constant, and threadIdx arithmetic on the linear thread index. May
/// add idle threads to the target's block.
void specialize_block_shape(llvm::Function& kernel, Target& target);

/// Turns each group of mutually recursive functions into loops over a stack in `frame`. Returns
/// whether it did so with all large functions in which threads wait; see shared_callees.h.
bool replace_recursion(llvm::Function& kernel, const Target& target, Arena& frame);

/// Makes a load with abi::kUncached a relaxed atomic one, if a loop may poll with it.
void order_polling_loads(llvm::Function& function);

/// Inlines every function in which a thread may wait, and as many others as is worth it.
void inline_calls(llvm::Function& kernel);

struct Widths {
  unsigned usual;   ///< at which the kernel is likely to run fastest
  unsigned rivals;  ///< the sum of the others that are worth measuring, if it is hot
};
Widths choose_width(llvm::Function& kernel, const CpuCosts& cpu);

/// Gives every remaining alloca an address in the block's `state`. `frame` is what each thread
/// has been promised so far.
void place_locals(llvm::Module& module, const Target& target, Arena frame, Arena& state);

/// Makes each access fault that goes to plain host memory.
void guard_addresses(llvm::Function& function);

/// Leaves few kinds of instruction and one return. Loops are made canonical after this.
void normalize(llvm::Function& function);

/// Drops each test of alignment that must pass, or that repeats an earlier one.
void drop_alignment_tests(llvm::Function& function, const abi::LaunchFacts& facts);
/// Also makes the others test as little as they can, and outside loops. Needs canonical loops.
void reduce_alignment_tests(llvm::Function& function, const abi::LaunchFacts& facts);

/// Lets halves stay floats from one operation to the next, also around loops.
void keep_halves_expanded(llvm::Function& function);

/// Makes an index a constant behind a test such as `threadIdx.x == 0`.
void pin_indices(llvm::Function& kernel);

/// Separates what the threads have in common from the indices that step through barrier loops.
void split_counters(llvm::Function& kernel);

/// Asks for the global memory that later blocks or steps will use.
void add_prefetches(llvm::Function& kernel, const Target& target);

/// Joins the stores to neighbouring fields of one struct.
void group_fields(llvm::Function& function);

/// Starts a basic block at each operation that may begin a region.
void isolate_waits(llvm::Function& function, const Target& target);

}  // namespace anywarp::simt
