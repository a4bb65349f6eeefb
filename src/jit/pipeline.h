// From a PTX kernel to an object file.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "jit/options.h"
#include "ptx/module.h"

namespace anywarp::jit {

/// The symbol of the abi::BlockFunction in every object.
constexpr const char* kBlockSymbol = "anywarp_block";

/// What the device must know about a kernel's code.
struct CodeFacts {
  std::uint64_t state_bytes = 0;
  std::uint32_t may_yield = 0;
  std::uint32_t width = 0;
  std::uint32_t debuggable = 0;
  std::uint32_t is_quick = 0;
  std::uint32_t can_be_tuned = 0;
  /// Of one thread's code, from which the time to compile it again can be told.
  std::uint32_t instructions = 0;
  /// The sum of the other widths at which tuned code might be faster.
  std::uint32_t rival_widths = 0;
  /// The parameters that tuned code could be told about. Any past this many stay unknown to it.
  std::array<abi::ParameterWord, 64> words{};
};

struct Code {
  CodeFacts facts;
  std::string object;
};

Code compile(const ptx::Module& module, const std::string& kernel,
             const Specialization& specialization, const Options& options);

/// Changes whenever `compile` may.
const char* compiler_fingerprint();

}  // namespace anywarp::jit
