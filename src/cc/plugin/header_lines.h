// PTX gives an instruction one line, so code from a library's header takes that of its caller.
#pragma once

#include <llvm/IR/Module.h>

namespace anywarp::cc {

/// The headers are those below `folders`, and the system's.
void attribute_headers_to_callers(llvm::Module& module, llvm::ArrayRef<std::string> folders);

}  // namespace anywarp::cc
