// Lookups in a module, and the wording of its errors.
#include "ptx/module.h"

#include <fmt/format.h>

#include "abi/ptx_lines.h"
#include "ptx/text_error.h"

namespace anywarp::ptx {
namespace {

[[noreturn]] void fail_at(const Module& module, std::uint32_t line, std::string_view message,
                          const std::string& source, bool is_mistake = true) {
  TextError error(fmt::format("{}, PTX line {}: {}{}", module.name, line, message,
                              source.empty() ? "" : " (at " + source + ")"));
  error.line = line;
  error.reason = message;
  error.is_mistake = is_mistake;
  throw TextError(std::move(error));
}

}  // namespace

void fail_as_unsupported(const Module& module, std::uint32_t line, std::string_view message) {
  fail_at(module, line, message, abi::source_of_ptx_line(*module.text, line), false);
}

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
  fail_at(*this, line, message, text ? abi::source_of_ptx_line(*text, line) : "");
}

void Module::fail(const Function& function, const Instruction& instruction,
                  std::string_view message) const {
  std::string source;
  for (std::uint32_t at = instruction.location; at != Location::kNone;) {
    const Location& location = function.locations[at];
    const auto file = files.find(location.file);
    if (file != files.end() && location.line != 0) {
      source += fmt::format("{}{}:{}", source.empty() ? "" : ", inlined at ", file->second,
                            location.line);
    }
    at = location.inlined_at;
  }
  fail_at(*this, instruction.line, fmt::format("'{}': {}", instruction.opcode, message), source);
}

}  // namespace anywarp::ptx
