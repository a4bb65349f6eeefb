// `long double` in device code.
//
// It has the host's size and bits, so that types have one layout and values can cross. As with
// nvcc, arithmetic on it has a double's precision. The front end gives it LLVM's type fp128, which
// NVPTX can move but not compute with.
#pragma once

namespace llvm {
class Module;
}

namespace anywarp::cc {

/// Must run before any optimisation: afterwards an fp128 only holds bits, in the host's format.
void lower_long_double(llvm::Module& module);

}  // namespace anywarp::cc
