// Describes a device module's source lines and variables, as abi/debug_marks.h lays down.
#pragma once

namespace llvm {
class Module;
}

namespace anywarp::cc {

/// For code that has debug information and has not been optimised.
void add_debug_marks(llvm::Module& module);

/// Until a kernel is loaded, gdb puts its breakpoints in the host code nearby, and refuses a
/// condition that means nothing there. So the host gets a threadIdx and a blockIdx that are no
/// thread's.
void add_host_indices(llvm::Module& module);

}  // namespace anywarp::cc
