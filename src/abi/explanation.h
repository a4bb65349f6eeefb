// How `anywarp explain` reaches the compiler, which only the CPU driver holds.
#pragma once

#include "abi/block.h"

/// Writes to standard output. `name` is for messages, and `block` may be null. False, after a
/// message, if any kernel does not compile.
extern "C" [[gnu::visibility("default")]] bool anywarp_cpu_explain(
    const char* ptx_text, const char* name, const anywarp::abi::BlockShape* block);
