// anywarp check and anywarp profile: run a program under a tool, and report when it has ended.
#pragma once

#include "abi/events.h"
#include "cc/words.h"

namespace anywarp::cli {

/// `arguments` are those after the command's name. Gives the exit status.
int watch(abi::Tool tool, cc::Words arguments);

}  // namespace anywarp::cli
