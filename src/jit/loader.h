// Links kernels' object files into the process.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "jit/kernel_cache.h"

namespace llvm::orc {
class JITDylib;
}

namespace anywarp::jit {

class LoadedObject {
 public:
  /// Throws ptx::Error, naming `kernel`, if the object calls a service that is not in `services`.
  /// A `debuggable` object is announced to debuggers.
  LoadedObject(std::string object, const std::string& kernel, const Services& services,
               bool debuggable);
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;
  ~LoadedObject();

  [[nodiscard]] abi::BlockFunction block_function() const { return block_function_; }
  [[nodiscard]] std::optional<SourceLine> source_line(const void* instruction) const;

 private:
  std::string object_;
  llvm::orc::JITDylib* library_ = nullptr;
  abi::BlockFunction block_function_ = nullptr;
};

}  // namespace anywarp::jit
