// Describes a block's finished code to a debugger; see thread/debugging.h.
#pragma once

#include "simt/thread/debugging.h"

namespace anywarp::simt {

/// The last pass on code for -G. It derives source lines from the statements, and says where the
/// variables are.
void write_debug_info(llvm::Module& module, const DebugRecords& records);

}  // namespace anywarp::simt
