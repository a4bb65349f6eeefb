// A PTX module's kernels as machine code: the one cache of them, in memory and on disk.
//
// Each specialisation of a kernel is one task. The first thread that needs it carries it out, with
// no lock held, and those that need the same code wait for its result. No other thread waits.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "abi/block.h"
#include "jit/options.h"

namespace anywarp::ptx {
struct Function;
struct Module;
}  // namespace anywarp::ptx

namespace anywarp::jit {

/// The device's services (see abi/block.h), by name without the prefix.
using Services = std::map<std::string, void*, std::less<>>;

struct KernelCode {
  abi::BlockFunction run = nullptr;
  std::size_t state_bytes = 0;  ///< of BlockContext::state
  bool may_yield = false;
  bool is_quick = false;
  bool can_be_tuned = false;
  unsigned instructions = 0;  ///< this and the rest are as in CodeFacts
  unsigned rival_widths = 0;
  std::vector<abi::ParameterWord> words;
};

struct SourceLine {
  std::string file;
  unsigned line = 0;
};

/// Safe to use from several threads.
class KernelCache {
 public:
  KernelCache(std::shared_ptr<const ptx::Module> module, Services services, Options options);
  ~KernelCache();

  /// The code for one of the module's kernels, which lives as long as the cache. Throws
  /// ptx::Error for PTX that is malformed or unsupported, or that calls a function that is neither
  /// defined nor a service. Every thread that waited gets the error, and the next call tries again.
  const KernelCode& kernel(const ptx::Function& kernel, const Specialization& specialization);
  /// The same if it is ready, and otherwise null. This never waits for a compile, nor enters LLVM.
  const KernelCode* finished_kernel(const ptx::Function& kernel,
                                    const Specialization& specialization);

  /// The same if it is ready or on disk, and otherwise null. This compiles nothing.
  const KernelCode* stored_kernel(const ptx::Function& kernel,
                                  const Specialization& specialization);
  /// How long earlier processes have run launches that this code, which is not there, was meant
  /// for.
  std::chrono::nanoseconds time_without(const ptx::Function& kernel,
                                        const Specialization& specialization);
  /// False if the disk cache cannot be written.
  bool store_time_without(const ptx::Function& kernel, const Specialization& specialization,
                          std::chrono::nanoseconds time);
  /// Whether anyone has asked for code of this kernel, of any kind.
  bool was_asked_for(const ptx::Function& kernel);
  [[nodiscard]] const ptx::Module& module() const;
  [[nodiscard]] const Options& options() const;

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
