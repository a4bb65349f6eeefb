// What the CPU device runs must also build, so the two tables have to agree.
#include "ptx/grammar.h"

#include <gtest/gtest.h>

#include "lower/syntax.h"
#include "ptx/targets.h"

namespace anywarp::lower {
namespace {

TEST(Grammar, HasEveryFormThatTheDeviceRuns) {
  constexpr std::size_t kTurns = 24;
  for (const Syntax* syntax : supported_instructions()) {
    // Only sm_1x has this one, and nothing is built for that.
    if (syntax->pattern == "mad{.ftz}{.sat}.f32") continue;
    for (std::size_t turn = 0; turn < kTurns; ++turn) {
      std::string opcode = syntax->name;
      for (const ModifierGroup& group : syntax->groups) {
        const std::size_t choice = turn % (group.choices.size() + (group.is_optional ? 1 : 0));
        if (choice < group.choices.size()) opcode += "." + group.choices[choice];
      }
      EXPECT_EQ(ptx::look_up(opcode).mistake, "") << opcode;
      EXPECT_EQ(ptx::unmet_target(opcode, {.number = 80}).value_or(""), "") << opcode;
    }
  }
}

}  // namespace
}  // namespace anywarp::lower
