// OpenMP's named critical sections, in code that shares libgomp with what g++ compiled.
#pragma once

namespace llvm {
class Module;
}

namespace anywarp::cc {

/// A name's lock is a common symbol, which the linker merges. This gives it GCC's name for it.
void share_critical_locks(llvm::Module& module);

}  // namespace anywarp::cc
