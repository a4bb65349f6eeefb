// anywarp run: builds and runs source files, or runs any command with anywarp found first.
#pragma once

#include <optional>

#include "cc/words.h"

namespace anywarp::cli {

/// Whether a first argument asks for compilation, and does not name a command.
bool is_compiler_argument(const std::string& word);

/// Ready to be started.
struct PreparedProgram {
  std::optional<std::string> image;  ///< of one that was built from source
  cc::Words command;
};

/// Builds it if need be, with `flags` for the compiler, and sets the environment that it needs.
PreparedProgram prepare_program(const cc::Words& arguments, const cc::Words& flags = {});

/// `arguments` are those after "run". This process becomes the program, or this throws.
[[noreturn]] void run(const cc::Words& arguments);

}  // namespace anywarp::cli
