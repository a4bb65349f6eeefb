// The options of nvvmCompileProgram.
#pragma once

#include <nvvm.h>

#include <stdexcept>

#include "cc/architecture.h"
#include "cc/words.h"

namespace anywarp::nvvm {

struct Failure : std::runtime_error {
  Failure(nvvmResult code, const std::string& message) : runtime_error(message), code(code) {}
  nvvmResult code;
};

struct Settings {
  cc::Architecture architecture{.number = 75};
  bool optimize = true;
  bool debug = false;
  bool flush_denormals = false;
  bool precise_division = true;
  bool precise_square_root = true;
  bool contract = true;
  bool for_check = false;
};

/// Throws Failure.
Settings parse_settings(const cc::Words& options);

}  // namespace anywarp::nvvm
