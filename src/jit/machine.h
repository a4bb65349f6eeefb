// The CPU that this process runs on, as LLVM sees it.
#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace anywarp::jit {

struct Machine {
  std::string cpu;
  std::string features;
  unsigned lanes = 0;  ///< of 32 bits, in one register
  bool mask_registers = false;

  static const Machine& host();

  /// One for each compilation, as it is not thread-safe.
  [[nodiscard]] std::unique_ptr<llvm::TargetMachine> code_generator() const;
};

}  // namespace anywarp::jit
