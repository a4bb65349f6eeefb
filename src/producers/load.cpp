#include "producers/load.h"

#include "producers/cub.h"
#include "producers/gcc.h"
#include "producers/read_marks.h"
#include "ptx/parser.h"

namespace anywarp::producers {
namespace {

/// nvcc writes no marks, but its line tables name the function that inlined code was written in.
void find_inlined_cub(ptx::Module& module) {
  if (module.debug_strings.empty()) return;
  CubFunctions cub;
  for (const auto& [label, name] : module.debug_strings) cub.notice(name);
  for (ptx::Function& function : module.functions) {
    for (ptx::Instruction& instruction : function.instructions) {
      if (instruction.location == ptx::Location::kNone) continue;
      const ptx::Location& location = function.locations[instruction.location];
      const auto inlined = module.debug_strings.find(location.function_label);
      if (cub.contain(inlined == module.debug_strings.end() ? function.name
                                                            : std::string_view(inlined->second)))
        instruction.reads_ahead = true;
    }
  }
}

}  // namespace

std::optional<std::string> with_marks(std::string_view text, const std::string& name) {
  if (gcc::is_declared_by(text)) return gcc::with_marks(ptx::parse(text, name));
  return std::nullopt;
}

ptx::Module load(std::string_view text, const std::string& name) {
  const std::optional<std::string> marked = with_marks(text, name);
  ptx::Module module = ptx::parse(marked ? *marked : text, name);
  read_marks(module);
  find_inlined_cub(module);
  return module;
}

}  // namespace anywarp::producers
