// What NVIDIA's assembler would refuse in a module. No assembler runs when anywarp builds a
// program, so without these checks the CPU device would run code that no GPU can load.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ptx/module.h"
#include "ptx/targets.h"

namespace anywarp::ptx {

struct Refusal {
  std::string message;
  /// As in "main.cu:3", then the calls that it was inlined at. Empty if the PTX does not say.
  std::vector<std::string> places;
  std::string symbol;  ///< the kernel or variable at fault, if no instruction is
};

/// In order, and with each message once for a place. Memory is held to the limits of `machine`, if
/// there is one. Valid PTX that the parser does not support is not refused.
std::vector<Refusal> refusals_of(std::string_view text, std::optional<Target> machine);

/// Throws Error at the first instruction that the module's own target lacks.
///
/// A program for later GPUs also has PTX for the CPU device, which may hold their instructions in
/// kernels that it never launches there. Such PTX always has line tables. So in a module that has
/// them, what `device` lacks too is left to fail when its kernel is launched.
void check_target(const Module& module, Target device);

}  // namespace anywarp::ptx
