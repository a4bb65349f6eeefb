// The constructor with which host code registers its file's kernels.
#pragma once

namespace llvm {
class Module;
}

namespace anywarp::cc {

/// Makes it run before the program's own constructors, which may launch those kernels.
void register_early(llvm::Module& module);

/// Under -rdc, Clang leaves the work to a function that nvcc's device linker would write, and names
/// that after the source's path. This calls the one in anywarp/relocatable.h instead.
void register_without_device_linker(llvm::Module& module);

}  // namespace anywarp::cc
