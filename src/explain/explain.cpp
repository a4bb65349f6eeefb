#include "explain/explain.h"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>

#include "explain/listener.h"
#include "jit/machine.h"
#include "jit/pipeline.h"
#include "lower/flush_mode.h"
#include "lower/texture_uses.h"
#include "ptx/layout.h"

namespace anywarp::explain {

namespace {

constexpr unsigned kDefaultThreads = 256;
constexpr std::string_view kTierNote =
    "Tier    plain; a hot kernel gets tuned code, which removes some of the costs below\n";

struct BlockChoice {
  abi::BlockShape shape;
  std::string_view source;
};

BlockChoice choose_block(const ptx::Function& kernel, const ptx::KernelLayout& layout,
                         const std::optional<abi::BlockShape>& asked) {
  if (asked) return {*asked, "from --block"};
  if (layout.required_shape) return {*layout.required_shape, "which it requires"};
  if (kernel.max_shape) {
    return {{.x = std::min<unsigned>(layout.max_threads, abi::kMaxBlockThreads)},
            "from its launch bounds"};
  }
  return {{.x = kDefaultThreads}, "assumed; see --block"};
}

/// Empty for a kernel that does not flush subnormals.
std::string describe_flushing(const ptx::Module& module, const ptx::Function& kernel) {
  const lower::FlushVerdict verdict = lower::judge_flush_mode(module, kernel);
  if (!verdict.has_ftz) return "";
  if (!jit::Machine::host().has_flush_mode) return "Flush   slow: this CPU has no mode for it\n";
  if (verdict.uses_mode()) return "Flush   free: the CPU flushes subnormals\n";
  std::string where = "in " + llvm::demangle(verdict.function->name);
  if (verdict.obstacle->location != ptx::Location::kNone) {
    const ptx::Location& location = verdict.function->locations[verdict.obstacle->location];
    const auto file = module.files.find(location.file);
    if (location.line != 0 && file != module.files.end())
      where = "at " + Place{file->second, location.line}.seen_from({});
  }
  return fmt::format("Flush   slow: {} {} must keep subnormals\n", verdict.obstacle->opcode, where);
}

}  // namespace

std::string explain_kernel(const ptx::Module& module, const ptx::Function& kernel,
                           const std::optional<abi::BlockShape>& block) {
  const ptx::KernelLayout layout = ptx::kernel_layout(module, kernel);
  const auto [shape, source] = choose_block(kernel, layout, block);
  const std::string heading =
      fmt::format("Kernel  {}\nBlock   {} x {} x {} ({})\n", llvm::demangle(kernel.name), shape.x,
                  shape.y, shape.z, source);
  if (shape.threads() > layout.max_threads || shape != layout.required_shape.value_or(shape))
    return heading + "Its launch bounds do not allow this block.\n";

  Report report;
  Estimate estimate;
  Listener listener(report, estimate);
  jit::Options options = jit::Options::from_environment();
  options.remarks = &listener;
  const jit::CodeFacts facts =
      jit::compile(module, std::string(kernel.name),
                   {.block = shape,
                    .textures = lower::typical_kinds(lower::find_texture_uses(module, kernel))},
                   options)
          .facts;
  const bool can_be_tuned = facts.can_be_tuned != 0;
  return fmt::format(
      "{}Width   {} lanes\nCuts    {}, with {} bytes of state for a block\n{}{}\n{}{}", heading,
      facts.width, listener.cuts(), facts.state_bytes, describe_flushing(module, kernel),
      can_be_tuned ? kTierNote : "", estimate.text(can_be_tuned), report.text());
}

}  // namespace anywarp::explain
