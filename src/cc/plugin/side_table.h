// Writes what abi/side_table.h says of a device module.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
}

namespace anywarp::cc {

/// Call it when nothing but code generation is left, so that the table has the PTX's symbols. It
/// removes the variables of abi::kAddressSection.
void write_side_table(llvm::Module& module, llvm::StringRef path);

}  // namespace anywarp::cc
