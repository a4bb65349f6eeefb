// What the CPU device's compiler makes of each source line of a module's kernels.
#pragma once

#include <optional>
#include <string>

#include "abi/block.h"
#include "ptx/module.h"

namespace anywarp::explain {

/// Compiles the kernel as a launch would, and runs nothing. Without a `block`, it takes the
/// kernel's launch bounds, or else 256 threads. Throws ptx::Error.
std::string explain_kernel(const ptx::Module& module, const ptx::Function& kernel,
                           const std::optional<abi::BlockShape>& block);

}  // namespace anywarp::explain
