// From a PTX kernel to an object file.
#pragma once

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
  std::uint64_t debuggable = 0;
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
