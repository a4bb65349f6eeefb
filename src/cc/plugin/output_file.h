// The files in which a pass of Clang tells anywarp-cc what it has found.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

namespace anywarp::cc {

/// A failure is an error of the compilation.
inline void write_output_file(llvm::Module& module, llvm::StringRef path, llvm::StringRef text) {
  std::error_code error;
  llvm::raw_fd_ostream file(path, error);
  if (error) {
    module.getContext().emitError("cannot write " + path + ": " + error.message());
  } else {
    file << text;
  }
}

}  // namespace anywarp::cc
