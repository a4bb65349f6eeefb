// anywarp run: builds and runs source files, or runs any command with anywarp found first.
#pragma once

#include "cc/words.h"

namespace anywarp::cli {

/// `arguments` are those after "run". This process becomes the program, or this throws.
[[noreturn]] void run(const cc::Words& arguments);

}  // namespace anywarp::cli
