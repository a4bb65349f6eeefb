// The keys under which machine code is kept on disk. Whatever can change the code must be in them,
// or a run would be handed the code of another.
#pragma once

#include <string_view>

#include "jit/options.h"
#include "ptx/module.h"
#include "support/hash.h"

namespace anywarp::jit {

/// Covers the module, the options, the CPU and the compiler.
support::Hash module_key(const ptx::Module& module, const Options& options);

/// Extends a module's key to one kernel's code.
support::Hash kernel_key(const support::Hash& module, std::string_view kernel,
                         const Specialization& specialization);

}  // namespace anywarp::jit
