// Where a module's variables, a kernel's parameters and its shared memory lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "abi/block.h"
#include "ptx/module.h"

namespace anywarp::ptx {

struct Extent {
  std::size_t offset = 0;
  std::size_t size = 0;
};

struct KernelLayout {
  std::vector<Extent> parameters;  ///< from BlockContext::parameters
  std::size_t parameter_bytes = 0;

  /// From BlockContext::shared, by index in Module::variables, for those the kernel can reach.
  std::map<std::uint32_t, std::size_t> shared_offsets;
  std::size_t static_shared_bytes = 0;
  std::size_t dynamic_shared_offset = 0;  ///< at least static_shared_bytes

  /// The .local variables of every function it can reach, each counted once.
  std::size_t local_bytes = 0;
  std::vector<std::uint32_t> indirect_callees;   ///< by index in Module::functions
  unsigned max_threads = abi::kMaxBlockThreads;  ///< less under .maxntid or .reqntid
  std::optional<abi::BlockShape> required_shape;
};

/// Takes time in proportion to the code that the kernel can reach.
KernelLayout kernel_layout(const Module& module, const Function& kernel);

/// The most .local memory that one chain of direct calls needs, with no function in it twice.
std::size_t deepest_local_bytes(const Module& module, const Function& kernel);

/// The kernel, and all that it may call.
std::vector<const Function*> reachable_functions(const Module& module, const Function& kernel);

struct ModuleLayout {
  /// By index in Module::variables: a defined .global variable's offset from BlockContext::globals,
  /// or a .const one's from BlockContext::constants. Its size is Variable::size.
  std::vector<std::size_t> offsets;
  std::size_t global_bytes = 0;
  std::size_t constant_bytes = 0;
  std::size_t constant_gaps = 0;  ///< the part of `constant_bytes` that is Module::variable_gap
};

ModuleLayout module_layout(const Module& module);

/// Writes initial values into arenas that are already zero, at the addresses that kernels will use.
/// Throws Error if a value holds the address of a variable that the module does not define.
void write_initial_values(const Module& module, const ModuleLayout& layout, std::byte* globals,
                          std::byte* constants);

/// A function's address is a small token: never zero, and even, as C++ member pointers need.
constexpr std::uint64_t function_address(std::uint32_t index) {
  return (std::uint64_t{index} + 1) * 16;
}
/// Null if `address` is not that of a function or kernel.
const Function* function_at(const Module& module, std::uint64_t address);

}  // namespace anywarp::ptx
