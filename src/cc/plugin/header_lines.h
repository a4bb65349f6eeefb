// PTX gives an instruction one line, so code from a library's header takes that of its caller.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace anywarp::cc {

/// Line tables lack mangled names. This adds them before functions are inlined, so that each
/// instruction can still tell afterwards which function it was written in.
void record_function_names(llvm::Module& module);

/// The mangled name of the function that this code was written in.
llvm::StringRef function_name_at(const llvm::DILocation& location);

/// Those that are defined neither in the system's headers nor below `folders`.
std::vector<llvm::Function*> functions_outside(llvm::Module& module,
                                               llvm::ArrayRef<std::string> folders);

/// A library's code is that of the system's headers, that of the headers below `folders`, and that
/// of the functions whose mangled names `is_library_function` accepts.
void attribute_headers_to_callers(llvm::Module& module, llvm::ArrayRef<std::string> folders,
                                  llvm::function_ref<bool(std::string_view)> is_library_function);

/// LLVM's PTX does not say where code was inlined. This says it with marks (producers/marks.h), for
/// the instructions that a finding may blame. Calls from a library's code are left out.
void mark_inlined_code(llvm::Module& module, llvm::ArrayRef<std::string> folders,
                       llvm::function_ref<bool(std::string_view)> is_library_function);

}  // namespace anywarp::cc
