// What a module's header has to promise, so that NVIDIA's assembler takes its instructions.
#pragma once

#include <string_view>

namespace anywarp::ptx {

struct Requirements {
  unsigned version = 80;    ///< of the PTX ISA, times ten; nothing older is told apart
  bool needs_sm80 = false;  ///< or later: some instruction is beyond sm_75
  /// Before sm_90, the headers and the code generator do all bfloat16 arithmetic with `fma`. So the
  /// same source may need other instructions from sm_90 on.
  bool has_bfloat16_fma = false;
};

/// Works on tokens, so it also takes PTX for GPUs whose syntax the parser does not know. Text that
/// has no valid tokens gets the requirements of what comes before it. This reads the whole
/// text, so keep the result.
Requirements requirements_of(std::string_view text);

}  // namespace anywarp::ptx
