// What NVIDIA's assembler demands of an instruction's operands.
#pragma once

#include <string>

#include "ptx/grammar.h"
#include "ptx/module.h"

namespace anywarp::ptx {

/// Empty if nothing is wrong with them. `spelling` is that of the instruction's opcode.
std::string mistake_in_operands(const Function& function, const Instruction& instruction,
                                const Spelling& spelling);

}  // namespace anywarp::ptx
