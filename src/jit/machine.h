// The CPU that this process runs on, as LLVM sees it.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

#include "simt/ir/cpu_costs.h"

namespace anywarp::jit {

struct Machine {
  std::string cpu;
  std::string features;
  simt::CpuCosts costs;
  /// It can flush subnormals, and decides what is tiny as a GPU does; see flush_mode.h.
  bool has_flush_mode = false;

  static const Machine& host();

  /// One for each compilation, as it is not thread-safe.
  [[nodiscard]] std::unique_ptr<llvm::TargetMachine> code_generator() const;
};

}  // namespace anywarp::jit
