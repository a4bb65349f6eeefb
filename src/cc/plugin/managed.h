// __managed__ variables, which Clang's CUDA mode lacks.
#pragma once

namespace llvm {
class Module;
}

namespace anywarp::cc {

/// They arrive as __device__ variables in a section of their own, and leave as abi/managed.h lays
/// down. `relocatable` says that the device code will be linked with other files'.
void lower_managed_variables(llvm::Module& module, bool relocatable);

/// For code that no runtime loads: leaves them to the driver, as PTX's `.attribute(.managed)`.
void mark_managed_variables(llvm::Module& module);

}  // namespace anywarp::cc
