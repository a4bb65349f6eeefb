// The code that a kernel's first launch waits for.
#pragma once

#include <memory>

#include "jit/kernel_cache.h"

namespace anywarp::cpu {

/// The best general code that is ready or on disk, or else the quickest to compile. While that is
/// compiled, idle cores start on the module's other kernels. Throws as the cache does.
const jit::KernelCode& first_code(const std::shared_ptr<jit::KernelCache>& cache,
                                  const ptx::Function& kernel, const std::string& readable_name,
                                  jit::Specialization specialization);

}  // namespace anywarp::cpu
