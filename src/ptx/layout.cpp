// Lays variables out in order of declaration, each at its alignment. Programs that read a `float`
// array as `float4` count on more than that, so two habits of a GPU are kept as well: each .global
// variable is aligned to 256 bytes, and a kernel's own shared variables come before its callees'.
#include "ptx/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "support/internal_error.h"

namespace anywarp::ptx {
namespace {

constexpr std::size_t kGlobalAlignment = 256;

std::size_t align_up(std::size_t offset, std::size_t alignment) {
  support::ensure(alignment != 0, "every variable has an alignment");
  return (offset + alignment - 1) / alignment * alignment;
}

/// Appends the variable to an arena of `end` bytes, and gives its offset.
std::size_t place(const Variable& variable, std::size_t& end, std::size_t gap = 0) {
  const std::size_t offset = align_up(end + gap, variable.alignment);
  end = offset + variable.size;
  return offset;
}

struct Reach {
  std::vector<const Function*> functions;
  std::set<std::uint32_t> variables;
};

Reach reach_of(const Module& module, const Function& kernel) {
  Reach reach{.functions = {&kernel}};
  std::set<const Function*> seen;
  const auto add = [&](const Function& function) {
    // A kernel that is named is launched, and has a layout of its own.
    if (!function.is_kernel && seen.insert(&function).second) reach.functions.push_back(&function);
  };
  bool added_indirect = false;
  for (std::size_t next = 0; next < reach.functions.size(); ++next) {
    const Function& function = *reach.functions[next];
    for (const Symbol& symbol : function.references) {
      if (symbol.is_function) {
        add(module.functions[symbol.index]);
      } else {
        reach.variables.insert(symbol.index);
      }
    }
    if (function.calls_indirectly && !added_indirect) {
      added_indirect = true;
      for (const Function& candidate : module.functions) {
        if (candidate.address_taken && !candidate.has_private_address) add(candidate);
      }
    }
  }
  return reach;
}

void lay_out_shared(const Module& module, const Reach& reach, KernelLayout& layout) {
  const Function& kernel = *reach.functions.front();
  std::vector<std::uint32_t> in_order(reach.variables.begin(), reach.variables.end());
  std::ranges::sort(in_order, {}, [&](std::uint32_t index) {
    const std::uint32_t line = module.variables[index].line;
    const bool is_own = !kernel.instructions.empty() && line >= kernel.line &&
                        line <= kernel.instructions.back().line;
    return std::pair(!is_own, index);
  });
  std::size_t dynamic_alignment = 16;
  std::vector<std::uint32_t> dynamic;
  std::size_t end = 0;
  for (const std::uint32_t index : in_order) {
    const Variable& variable = module.variables[index];
    if (variable.is_dynamic_shared()) {
      dynamic.push_back(index);
      dynamic_alignment = std::max(dynamic_alignment, variable.alignment);
    } else if (variable.space == Space::kShared) {
      place(variable, layout.static_shared_bytes);
      layout.shared_offsets[index] = place(variable, end, module.variable_gap);
    }
  }
  layout.dynamic_shared_offset = align_up(end + module.variable_gap, dynamic_alignment);
  for (const std::uint32_t index : dynamic) {
    layout.shared_offsets[index] = layout.dynamic_shared_offset;
  }
}

unsigned threads_in(const Function::Shape& shape) {
  unsigned threads = 1;
  for (const std::uint32_t extent : shape) {
    threads = std::min(threads * std::min(extent, abi::kMaxBlockThreads), abi::kMaxBlockThreads);
  }
  return threads;
}

std::size_t deepest_from(const Module& module, const Function& function,
                         std::map<const Function*, std::size_t>& known) {
  if (const auto [entry, is_new] = known.try_emplace(&function, 0); !is_new) return entry->second;
  std::size_t bytes = 0;
  for (const Symbol& symbol : function.references) {
    if (symbol.is_function && !module.functions[symbol.index].is_kernel)
      bytes = std::max(bytes, deepest_from(module, module.functions[symbol.index], known));
  }
  for (const Variable& variable : function.variables) {
    if (variable.space == Space::kLocal) place(variable, bytes);
  }
  return known[&function] = bytes;
}

}  // namespace

std::size_t deepest_local_bytes(const Module& module, const Function& kernel) {
  std::map<const Function*, std::size_t> known;
  return deepest_from(module, kernel, known);
}

std::vector<const Function*> reachable_functions(const Module& module, const Function& kernel) {
  return reach_of(module, kernel).functions;
}

KernelLayout kernel_layout(const Module& module, const Function& kernel) {
  KernelLayout layout;
  for (const Variable& parameter : kernel.parameters()) {
    layout.parameters.push_back({place(parameter, layout.parameter_bytes), parameter.size});
  }
  const Reach reach = reach_of(module, kernel);
  lay_out_shared(module, reach, layout);
  for (const Function* function : reach.functions) {
    if (function->address_taken && function->is_defined && !function->is_kernel)
      layout.indirect_callees.push_back(module.index_of(*function));
    for (const Variable& variable : function->variables) {
      if (variable.space == Space::kLocal) place(variable, layout.local_bytes);
    }
  }
  std::ranges::sort(layout.indirect_callees);
  if (kernel.max_shape) layout.max_threads = threads_in(*kernel.max_shape);
  if (const auto& shape = kernel.required_shape) {
    layout.max_threads = threads_in(*shape);
    layout.required_shape = {(*shape)[0], (*shape)[1], (*shape)[2]};
  }
  return layout;
}

ModuleLayout module_layout(const Module& module) {
  ModuleLayout layout;
  for (const Variable& variable : module.variables) {
    const bool in_arena = variable.linkage != Linkage::kExtern && variable.space != Space::kShared;
    std::size_t& end =
        variable.space == Space::kConst ? layout.constant_bytes : layout.global_bytes;
    if (in_arena && variable.space == Space::kGlobal) end = align_up(end, kGlobalAlignment);
    layout.offsets.push_back(in_arena ? place(variable, end, module.variable_gap) : 0);
    if (in_arena && variable.space == Space::kConst) layout.constant_gaps += module.variable_gap;
  }
  return layout;
}

void write_initial_values(const Module& module, const ModuleLayout& layout, std::byte* globals,
                          std::byte* constants) {
  support::ensure(layout.offsets.size() == module.variables.size(),
                  "a layout is that of the module which it is used with");
  const auto start_of = [&](const Variable& variable) {
    return (variable.space == Space::kConst ? constants : globals) +
           layout.offsets[module.index_of(variable)];
  };
  const auto address_of = [&](Symbol symbol, const Variable& holder) -> std::uint64_t {
    if (symbol.is_function) return function_address(symbol.index);
    const Variable& target = module.variables[symbol.index];
    if (target.linkage == Linkage::kExtern || target.space == Space::kShared) {
      module.fail(holder.line, fmt::format("'{}' holds the address of '{}', which is not a defined "
                                           ".global or .const variable",
                                           holder.name, target.name));
    }
    return reinterpret_cast<std::uintptr_t>(start_of(target));
  };
  for (const Variable& variable : module.variables) {
    if (variable.initial_bytes.empty()) continue;
    support::ensure(variable.initial_bytes.size() <= variable.size,
                    "an initial value fits in its variable");
    std::byte* start = start_of(variable);
    std::ranges::copy(variable.initial_bytes, start);
    for (const Relocation& relocation : variable.relocations) {
      const std::uint64_t address = address_of(relocation.target, variable) + relocation.addend;
      const std::uint64_t part = address >> (8 * relocation.first_byte);
      std::memcpy(start + relocation.offset, &part, relocation.size);
    }
  }
}

const Function* function_at(const Module& module, std::uint64_t address) {
  const auto index = static_cast<std::uint32_t>(address / function_address(0) - 1);
  if (index >= module.functions.size() || function_address(index) != address) return nullptr;
  return &module.functions[index];
}

}  // namespace anywarp::ptx
