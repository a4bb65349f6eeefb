// Lookups in a module, and the wording of its errors.
#include "ptx/module.h"

#include <fmt/format.h>

#include "ptx/error.h"

namespace anywarp::ptx {

const Function* Module::find_kernel(std::string_view kernel) const {
  const auto found = symbols.find(kernel);
  if (found == symbols.end() || !found->second.is_function) return nullptr;
  const Function& function = functions[found->second.index];
  return function.is_kernel && function.is_defined ? &function : nullptr;
}

const Variable* Module::find_variable(std::string_view variable) const {
  const auto found = symbols.find(variable);
  if (found == symbols.end() || found->second.is_function) return nullptr;
  const Variable& result = variables[found->second.index];
  return result.linkage == Linkage::kExtern ? nullptr : &result;
}

void Module::fail(std::uint32_t line, std::string_view message) const {
  throw Error(fmt::format("{}, PTX line {}: {}", name, line, message));
}

void Module::fail(const Function& function, const Instruction& instruction,
                  std::string_view message) const {
  std::string source;
  for (std::uint32_t at = instruction.location; at != Location::kNone;) {
    const Location& location = function.locations[at];
    const auto file = files.find(location.file);
    if (file != files.end() && location.line != 0) {
      source += fmt::format("{} {}:{}", source.empty() ? "at" : ", inlined at", file->second,
                            location.line);
    }
    at = location.inlined_at;
  }
  fail(instruction.line, fmt::format("'{}': {}{}", instruction.opcode, message,
                                     source.empty() ? "" : " (" + source + ")"));
}

}  // namespace anywarp::ptx
