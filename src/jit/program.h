// A PTX module's kernels as machine code, compiled on first use and cached on disk.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "abi/block.h"
#include "jit/options.h"

namespace anywarp::ptx {
struct Module;
}

namespace anywarp::jit {

/// The device's services (see abi/block.h), by name without the prefix.
using Services = std::map<std::string, void*, std::less<>>;

struct Kernel {
  abi::BlockFunction run = nullptr;
  std::size_t state_bytes = 0;  ///< of BlockContext::state
  bool may_yield = false;
};

struct SourceLine {
  std::string file;
  unsigned line = 0;
};

/// Safe to use from several threads.
class Program {
 public:
  /// `text` is what `module` was made from; the disk cache is keyed by it. Throws
  /// std::invalid_argument for a bad option in the environment.
  Program(std::shared_ptr<const ptx::Module> module, std::string_view text, Services services);
  Program(std::shared_ptr<const ptx::Module> module, std::string_view text, Services services,
          Options options);
  ~Program();

  /// Lives as long as the program. Throws ptx::Error for PTX that is malformed or unsupported, or
  /// that calls a function that is neither defined nor a service.
  const Kernel& kernel(const std::string& name, const Specialization& specialization);

  /// The source line of an instruction in one of the kernels. Not for use in a signal handler.
  std::optional<SourceLine> source_line(const void* instruction);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Host {
  std::string cpu;
  std::string llvm_version;
  unsigned simd_lanes = 0;  ///< of 32 bits, in one register
};
const Host& host();

}  // namespace anywarp::jit
