// The kernels and variables that host and device share, as front/shared_declarations.h marked them.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
}

namespace anywarp::cc {

/// Gives each the name that both passes agree on, and every device symbol one that PTX can spell.
/// Unless `path` is empty, writes the file of abi/interface_file.h there.
void settle_shared_names(llvm::Module& module, llvm::StringRef path);

/// For device code. Under -rdc, Clang renames a static symbol once host code uses it, but device
/// code that comes earlier in the file keeps the old name, which nothing defines. This gives it the
/// new one.
void join_renamed_statics(llvm::Module& module);

/// Host code reaches a device variable through a stand-in, which Clang leaves undefined. With nvcc,
/// that of a const variable holds its initial value, and any other zeros.
void initialize_stand_ins(llvm::Module& module);

/// Gives each kernel the limit of its __maxnreg__, or else `limit` if that is not 0.
void limit_registers(llvm::Module& module, unsigned limit);

}  // namespace anywarp::cc
