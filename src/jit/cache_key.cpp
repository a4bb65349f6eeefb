// The structs are taken apart by structured bindings, so that a new member does not compile until
// someone has decided whether it belongs in the key.
#include "jit/cache_key.h"

#include <fmt/format.h>
#include <llvm-c/Core.h>
#include <llvm/TargetParser/Host.h>

#include "abi/device_model.h"
#include "jit/machine.h"
#include "jit/pipeline.h"

namespace anywarp::jit {

namespace {

std::string describe_compiler() {
  // The library that is loaded may be newer than the headers that anywarp was built with.
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  LLVMGetVersion(&major, &minor, &patch);
  return fmt::format("{} {}.{}.{}", compiler_fingerprint(), major, minor, patch);
}

std::string describe_machine() {
  // The costs behind a name are in the compiler's sources.
  const auto& [cpu, features, costs, has_flush_mode] = Machine::host();
  return fmt::format("{} {} {} {} {}", llvm::sys::getProcessTriple(), cpu, features, costs.name,
                     has_flush_mode);
}

std::string describe_options(const Options& options) {
  // Dumps and remarks only listen. So does `verify`, but code that has not been verified must not
  // pass for code that has. The tier is in each kernel's own key.
  const auto& [width, analyses, verify, dump_folder, remarks, only_tier, merges_launches, tool,
               seed] = options;
  return fmt::format("{} {} {} {} {}", width, analyses, verify, static_cast<int>(tool), seed);
}

std::string describe_textures(const abi::TextureKinds& kinds) {
  const auto& [in_parameters, elsewhere] = kinds;
  std::string text;
  for (const auto& [offset, kind] : in_parameters) text += fmt::format("{}={} ", offset, kind.id());
  for (const abi::TextureKind kind : elsewhere) text += fmt::format("{} ", kind.id());
  return text;
}

std::string describe_facts(const abi::LaunchFacts& facts) {
  const auto& [grid, integers, pointers] = facts;
  std::string text;
  for (const auto& [low, high] : grid) text += fmt::format("{}..{} ", low, high);
  for (const auto& [word, values] : integers)
    text += fmt::format("{}+{}={}..{} ", word.offset, word.size, values.low, values.high);
  for (const auto& [offset, clearance, alignment] : pointers)
    text += fmt::format("{}>{}%{} ", offset, clearance, alignment);
  return text;
}

}  // namespace

support::Hash module_key(const ptx::Module& module, const Options& options) {
  // The gap is not in the text, and it moves every variable.
  return support::hash(*module.text)
      .with(std::to_string(module.variable_gap))
      .with(std::to_string(abi::device_model().architecture))
      .with(describe_options(options))
      .with(describe_machine())
      .with(describe_compiler());
}

support::Hash kernel_key(const support::Hash& module, std::string_view kernel,
                         const Specialization& specialization) {
  const auto& [block, stack_bytes, textures, has_host_pointer, tier, facts, width] = specialization;
  return module.with(kernel)
      .with(fmt::format("{} {} {} {} {}", block.x, block.y, block.z, stack_bytes, has_host_pointer))
      .with(describe_textures(textures))
      .with(fmt::format("{} {} {}", static_cast<int>(tier), width, describe_facts(facts)));
}

}  // namespace anywarp::jit
