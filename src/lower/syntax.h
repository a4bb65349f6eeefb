// The spelling of the supported instructions. The lowering, the manual and the instruction suite
// all read this one table.
#pragma once

#include <string_view>
#include <vector>

#include "ptx/syntax.h"

namespace anywarp::lower {

using ptx::Abbreviation;
using ptx::abbreviations;
using ptx::ModifierGroup;
using ptx::operand_type;
using ptx::split;
using ptx::Syntax;
using ptx::types_among;

std::vector<const Syntax*> supported_instructions();
std::vector<std::string_view> special_registers();

}  // namespace anywarp::lower
