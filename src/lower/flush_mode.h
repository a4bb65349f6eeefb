// Decides whether a kernel may run with the CPU flushing every subnormal, which makes .ftz free.
#pragma once

#include "ptx/module.h"

namespace anywarp::lower {

struct FlushVerdict {
  bool has_ftz = false;
  /// The first instruction whose result the mode could change, if any.
  const ptx::Function* function = nullptr;
  const ptx::Instruction* obstacle = nullptr;

  [[nodiscard]] bool uses_mode() const { return has_ftz && obstacle == nullptr; }
};

/// Of the kernel and every function that it may call.
FlushVerdict judge_flush_mode(const ptx::Module& module, const ptx::Function& kernel);

}  // namespace anywarp::lower
