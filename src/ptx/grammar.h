// The instructions that PTX has for any GPU, whether or not the CPU device runs them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptx/syntax.h"

namespace anywarp::ptx {

struct Spelling {
  std::string mistake;  ///< empty if PTX has the opcode
  /// Null if it has not, or if the table does not know the instruction's operands.
  const Syntax* syntax = nullptr;
  std::vector<Type> types;
};

Spelling look_up(std::string_view opcode);

}  // namespace anywarp::ptx
