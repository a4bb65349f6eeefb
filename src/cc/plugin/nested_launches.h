// Launches from kernels, in the form that nvcc gives them.
#pragma once

namespace llvm {
class Module;
}

namespace anywarp::cc {

/// Clang asks for a parameter buffer and then launches with the configuration. On a GPU only the
/// newer pair of functions, which takes the configuration first, knows tail and fire-and-forget
/// launches. So the arguments gather in a local buffer, and that pair is called at the end.
void modernize_nested_launches(llvm::Module& module);

}  // namespace anywarp::cc
