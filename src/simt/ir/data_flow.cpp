#include "simt/ir/data_flow.h"

namespace anywarp::simt {

using namespace llvm;

InstructionSet sources_of(const Value& value, InstructionTest looks_through, std::size_t limit) {
  InstructionSet sources;
  const auto add = [&](const Value* source) {
    if (const auto* instruction = dyn_cast<Instruction>(source)) sources.insert(instruction);
  };
  add(&value);
  for (std::size_t next = 0; next < sources.size() && sources.size() <= limit; ++next) {
    if (looks_through(*sources[next])) for_each(sources[next]->operand_values(), add);
  }
  return sources;
}

bool flows_to(const Value& value, InstructionTest passes_on,
              function_ref<bool(const Use&)> wanted) {
  constexpr std::size_t kMaxValues = 64;
  SmallSetVector<const Value*, 16> values;
  values.insert(&value);
  for (std::size_t next = 0; next < std::min(values.size(), kMaxValues); ++next) {
    for (const Use& use : values[next]->uses()) {
      if (wanted(use)) return true;
      if (passes_on(*cast<Instruction>(use.getUser()))) values.insert(use.getUser());
    }
  }
  return false;
}

}  // namespace anywarp::simt
